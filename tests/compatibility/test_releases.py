"""Every recorded release's data still opens, and its programs still work."""

import copy
import json
import shutil

import pytest

from hermit_local.folder import DATABASE
from hermit_local.openapi import describe
from tests.compatibility import release
from tests.compatibility.schemas import api_breaks, breaks
from tests.support.memories import save, search
from tests.support.users import User

each_release = pytest.mark.parametrize(
    "folder", sorted(release.RELEASES.iterdir()), ids=lambda path: path.name
)


def recorded(folder, name):
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


def within(now, then):
    """`now` without the fields that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: within(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


@each_release
def test_its_data_folder_opens_whole(folder, served, model):
    release.write_root_key(served.data)
    shutil.copy(folder / DATABASE, served.data)
    owner, then = User("owner", "", release.OLD_KEY, served.start(model=True)), recorded(folder, "data")

    assert within(release.readable(owner), then) == then
    assert search(owner, "authentication") == ["JWT middleware guards /admin"]
    assert save(owner, "Rule number 3 holds", "bulk")["source"] == "AGENTS.md"
    assert save(owner, "Written today", "acme/api")["version"] == 1
    if "synced" in then:
        assert release.sync(owner, *release.SYNCED)["sync"]["changes"] == []


@each_release
def test_its_routes_tools_and_commands_still_work(folder, user):
    assert list(api_breaks(recorded(folder, "openapi"), describe())) == []
    tools, commands = release.tools(user), release.commands()
    for name, schema in recorded(folder, "tools").items():
        assert list(breaks(schema, tools[name], ({}, {}), sent=True, at=name)) == []
    for name, command in recorded(folder, "commands").items():
        assert set(command["options"]) <= set(commands[name]["options"]), name
        assert commands[name]["required"] <= command["required"], name


def test_the_published_description_is_current(hermit):
    assert hermit.http().get("/api/v1/openapi.json").json() == describe(), "Run `make openapi`."


@pytest.mark.parametrize(
    "change",
    [
        lambda api: api["paths"].pop("/me"),
        lambda api: api["components"]["schemas"]["Memory"]["properties"].pop("pinned"),
        lambda api: api["components"]["schemas"]["Memory"]["properties"]["version"].update(type="string"),
        lambda api: api["components"]["schemas"]["NewMemory"]["required"].append("kind"),
        lambda api: api["components"]["schemas"]["NewMemory"]["properties"]["kind"]["anyOf"][0]["enum"].pop(),
        lambda api: api["paths"]["/memories"]["get"]["parameters"].pop(),
    ],
)
def test_a_breaking_change_is_noticed(change):
    old = describe()
    change(new := copy.deepcopy(old))
    assert list(api_breaks(old, new))
