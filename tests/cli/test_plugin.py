"""`hermit plugin`, and the parts of the Hermes provider that need no Hermes. tests/hosts runs the rest."""

import ast
import json
import sys
from pathlib import Path

import httpx
import pytest

from hermit_cli.plugins.tools import TOOLS
from integrations import hermes
from integrations.hermes.launcher import Failure
from integrations.hermes.mirror import Mirror
from tests.support.agents import SECRETS, remember, texts
from tests.support.teams import create_team


class InProcess:
    """The provider's launcher, without the process."""

    def __init__(self, cli):
        self._cli = cli

    def ask(self, action, **fields):
        reply = json.loads(self._cli.ok(f"plugin {action}", json.dumps(fields)))
        if "error" in reply:
            raise Failure(reply["error"], reply.get("status"))
        return reply["result"]


@pytest.fixture
def call(cli):
    return lambda name, **arguments: InProcess(cli).ask("call", name=name, arguments=arguments, model="m")


@pytest.fixture
def write(cli, tmp_path):
    def write(action, content="", fragment="", project=None):
        place = InProcess(cli).ask("place")
        mirror = Mirror(InProcess(cli), place["server"], project or place["project"], tmp_path)
        mirror.record(action, "memory", content, fragment)
        mirror.send()

    return write


def test_the_provider_imports_only_the_standard_library_and_hermes():
    imported = set()
    for path in Path(hermes.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"agent", "hermes_cli"}


def test_the_tools_take_what_the_servers_take(demo):
    served = demo.rpc("tools/list").json()["result"]["tools"]
    assert {tool["name"]: set(tool["parameters"]["properties"]) for tool in TOOLS} == {
        tool["name"]: set(tool["inputSchema"]["properties"]) for tool in served
    }


def test_a_save_goes_to_this_repositorys_project_and_a_search_to_all(call, demo):
    remember(demo, "other", "Deploys are manual")
    call("hermit_remember", text="Deploys need a tag", project=None, guard="run git push")
    [saved] = demo.api.get("/projects/acme/api/memories").json()["memories"]
    assert (saved["model"], saved["guards"]) == ("m", ["run git push"])
    assert call("hermit_recall", query="deploys").count("Deploys") == 2


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_is_sent_in_a_search_a_save_or_a_mirrored_entry(call, write, impostor, secret):
    impostor.reply = lambda _: httpx.Response(404, json={"error": {"code": "not_found", "message": "No"}})
    with pytest.raises(Failure, match="credential"):
        call("hermit_remember", text=f"Run {secret}")
    with pytest.raises(Failure):
        call("hermit_recall", query=f"Why does {secret} fail")
    write("add", f"Then {secret}", project="@me")
    sent = "".join(request.content.decode() for request in impostor.requests)
    assert "Why does" in sent and "Then" in sent and "Tr0ub4dor" not in sent and "9f8Kq2" not in sent


@pytest.mark.parametrize(
    "given", ["", "[]", "{}", '{"name": "hermit_recall", "arguments": 1}', "[" * 100_000]
)
def test_a_request_that_makes_no_sense_is_answered_with_an_error(cli, given):
    assert "must be a JSON object" in json.loads(cli.ok("plugin call", given))["error"]


@pytest.mark.parametrize(
    "reply",
    [
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json=[]),
        httpx.Response(302, headers={"Location": "/next"}),
    ],
)
def test_another_site_at_the_address_is_an_outage_and_its_redirect_is_not_followed(call, impostor, reply):
    impostor.reply = lambda _: reply
    with pytest.raises(Failure, match="unreachable"):
        call("hermit_projects")
    assert [request.url.path for request in impostor.requests] == ["/mcp"]


@pytest.mark.parametrize("has_project", [True, False])
def test_in_a_teams_repository_the_mirror_is_private_and_still_reaches_its_user(
    hermit, write, call, has_project
):
    owner = hermit.user("demo", scope="admin")
    create_team(owner, "Acme")
    if has_project:
        call("hermit_remember", text="Use pnpm")
    write("add", "The user is job hunting")
    assert texts(owner, "acme/api") == ["Use pnpm"] * has_project
    assert "job hunting" in call("hermit_context")


def test_a_copy_that_went_to_a_team_takes_no_new_words_there(hermit, write, call):
    owner = hermit.user("demo", scope="admin")
    write("add", "The user is content")
    owner.api.post("/projects/acme/api/move", json={"team": create_team(owner, "Zed")}).raise_for_status()
    write("replace", "The user is job hunting", "content")
    assert texts(owner, "zed/api") == [] and "job hunting" in call("hermit_context")


def test_a_fragment_that_fits_two_entries_or_none_forgets_nothing(write, demo):
    write("add", "Redis holds the queue")
    write("add", "Redis is on port 6380")
    write("remove", fragment="Redis")
    write("remove", fragment="Postgres")
    write("remove")
    assert len(texts(demo, "acme/api")) == 2


def test_an_entry_is_corrected_where_it_was_saved_and_can_come_back(write, demo):
    write("add", "Use yarn")
    write("replace", "Use pnpm", "yarn", project="blog")
    assert (texts(demo, "acme/api"), texts(demo, "blog")) == (["Use pnpm"], [])
    write("remove", fragment="pnpm")
    write("add", "Use pnpm")
    assert texts(demo, "acme/api") == ["Use pnpm"]


def test_a_replacement_that_someone_already_saved_stays_theirs(write, demo):
    remember(demo, "acme/api", "Use pnpm")
    write("add", "Use yarn")
    write("replace", "Use pnpm", "yarn")
    write("remove", fragment="pnpm")
    assert texts(demo, "acme/api") == ["Use pnpm"]


def test_the_mirror_leaves_alone_what_others_wrote_or_edited(write, demo):
    remember(demo, "acme/api", "Redis holds the queue")
    for entry in ("Redis is on port 6380", "Lint first", "Tag releases"):
        write("add", entry)
    for memory in demo.api.get("/projects/acme/api/memories").json()["memories"][:2]:
        demo.api.patch(f"/memories/{memory['id']}", json={"text": f"{memory['text']}, always"})
    write("remove", fragment="Redis")
    write("remove", fragment="Lint")
    write("replace", "Sign releases", "Tag")
    kept = ["Lint first, always", "Redis holds the queue", "Sign releases", "Tag releases, always"]
    assert sorted(texts(demo, "acme/api")) == kept


def test_a_refused_entry_does_not_block_the_next(write, demo, caplog):
    write("add", "long " * 430)
    write("add", "Use pnpm")
    assert texts(demo, "acme/api") == ["Use pnpm"] and caplog.text.count("at most 2,000 characters") == 1


@pytest.mark.settings(allowance=5)
def test_writes_wait_for_credit(hermit, write, demo):
    write("add", "Use pnpm")
    write("add", "Lint first")
    hermit.user("demo", credits=1)
    write("add", "Tag releases")
    assert texts(demo, "acme/api") == ["Use pnpm", "Lint first", "Tag releases"]
