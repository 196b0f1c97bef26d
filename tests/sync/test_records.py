"""Corrections and forgettings survive an export, a restore and a move."""

import pytest

from tests.support.memories import exported, texts
from tests.support.teams import create_team, move
from tests.sync.test_sync import RULES, edit, forget, in_force, reasons, sync, sync_all

CORRECTED = {"Never deploy on Fridays", *RULES[2:]}


def restored(old, new, **fields):
    document = old.api.get("/projects/shop/export").json()
    return new.api.post("/projects/shop/restore", json=document | fields).raise_for_status().json()


@pytest.fixture
def changed(user):
    sync(user, RULES)
    edit(user, RULES[0], text="Never deploy on Fridays"), forget(user, RULES[1])


@pytest.mark.parametrize("has_own_record", [False, True])
def test_neither_returns_after_two_restores(hermit, user, changed, has_own_record):
    second, third = hermit.user("second"), hermit.user("third")
    if has_own_record:
        sync(second, ["Be kind"], "CLAUDE.md")
    restored(user, second), restored(second, third)
    for each in (second, third):
        assert sync(each, RULES)["saved"] == 0
        assert in_force(each).keys() - {"Be kind"} == CORRECTED
    assert "pnpm" not in user.api.get("/projects/shop/export").text


def test_a_restored_project_goes_on_syncing_where_it_was(hermit, user, changed):
    restored(user, second := hermit.user("second"))
    report = sync(second, ["Deploy on Fridays only", "Use bun for installs", "Indent by four spaces"])
    assert reasons(report) == ["corrected", "forgotten"]
    assert (report["saved"], report["sync"]["updated"], report["sync"]["retired"]) == (0, 1, 1)


@pytest.mark.parametrize("how", ["move", "restore"])
def test_a_correction_of_an_import_that_was_never_synced_survives(hermit, how):
    sync(user := hermit.user("user", scope="admin"), RULES, sync=False)
    edit(user, RULES[0], text="Never deploy on Fridays")
    if how == "move":
        move(user, project := "shop", create_team(user)).raise_for_status(), hermit.deliver()
        project = "acme/shop"
    else:
        project = restored(user, user := hermit.user("second"))["project"]
    sync(user, RULES, project=project)
    assert in_force(user, project).keys() == {"Never deploy on Fridays", *RULES[1:]}


@pytest.mark.parametrize(
    "damage",
    [{"key": "short"}, {"files": [0] * 3000}, {"unticked": [{}]}, {"inherited": [["a"]]}],
    ids=range(4),
)
def test_a_damaged_record_is_refused_before_anything_is_saved(hermit, user, changed, damage):
    document, second = user.api.get("/projects/shop/export").json(), hermit.user("second")
    document["sync"] |= damage
    assert "is damaged at `sync." in second.api.post("/projects/shop/restore", json=document).text
    assert (texts(second), second.credit()) == ([], 50)


def test_someone_elses_export_names_no_file_for_the_restorer(hermit, user, changed):
    restored(user, second := hermit.user("second"))
    assert second.api.get("/projects/shop/sources").json()["sources"][0]["syncedBy"] is None


def test_a_private_files_rules_are_left_out_of_a_restore_into_a_team(hermit):
    sync_all(user := hermit.user("user", scope="admin"), {"AGENTS.md": ["Use pnpm"]})
    private = {"filename": "me.md", "text": "- Job hunting", "origin": "found", "private": True}
    user.api.post("/projects/shop/sync", json={"files": [private]}).raise_for_status()
    document = user.api.get("/projects/shop/export").json()
    reply = user.api.post(f"/projects/shop/restore?team={create_team(user)}", json=document).json()
    assert "private files: 1" in reply["notices"][0]
    assert [each["text"] for each in exported(user, "acme/shop")] == ["Use pnpm"]
    assert "me.md" not in user.api.get("/projects/acme/shop/sources").text


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_rule_that_is_forgotten_before_its_first_sync_stays_forgotten(hermit, user, is_restored):
    sync(user, RULES, sync=False)
    edit(user, RULES[0], text="Never deploy on Fridays"), forget(user, "Never deploy on Fridays")
    forget(user, RULES[1])
    if is_restored:
        restored(user, user := hermit.user("second"))
    assert sync(user, RULES)["saved"] == 0 and in_force(user).keys() == set(RULES[2:])
