"""A member's sync that no owner has approved leaves no trace in what an owner's sync does."""

from functools import partial

import pytest

from hermit_functions.importer import handler
from tests.support.memories import error_of
from tests.support.teams import create_team, join, switch
from tests.sync.test_sync import RULES, in_force, reasons, sync

API = "acme/api"
TUESDAYS = ["Deploy on Tuesdays", *RULES[1:]]


@pytest.fixture(params=[False, True], ids=["by default", "with the approval switch"])
def owner(hermit, request):
    create_team(user := hermit.user("owner", scope="admin"))
    switch(user, needsApproval=request.param).raise_for_status()
    sync(user, RULES, project=API)
    return user


@pytest.fixture
def member(hermit, owner):
    return join(owner, hermit.user("member", scope="admin"))


def settle(owner, verdict):
    waiting = owner.api.get(f"/projects/{API}/waiting").json()["waiting"]
    read = [{key: each["proposed"][key] for key in ("id", "version")} for each in waiting]
    assert read
    owner.api.post(f"/projects/{API}/{verdict}", json={"memories": read}).raise_for_status()


def record(user):
    return user.api.get(f"/projects/{API}/sources").json()["sources"]


@pytest.mark.parametrize("changed", [TUESDAYS, [*RULES, "Be kind"], RULES[1:]], ids=["edit", "add", "remove"])
def test_an_owners_import_applies_a_change_that_was_rejected(owner, member, changed):
    before = record(owner)
    sync(member, changed, project=API), settle(owner, "reject")
    assert record(owner) == before and in_force(owner, API).keys() == set(RULES)
    assert reasons(sync(owner, changed, project=API)) == []
    assert in_force(member, API).keys() == set(changed)


def test_a_rejected_scope_is_not_the_files(owner, member):
    sync(member, RULES, project=API, paths=["docs/**"]), settle(owner, "reject")
    assert record(owner)[0]["paths"] is None
    sync(owner, [*RULES, "Never force-push"], project=API)
    assert not any(memory["paths"] for memory in in_force(owner, API).values())


@pytest.mark.parametrize("synced_between", [False, True])
def test_what_was_approved_is_still_the_files_to_change(owner, member, synced_between):
    sync(member, [*TUESDAYS, "Be kind to reviewers"], project=API)
    if synced_between:
        sync(owner, ["Use tabs"], "CLAUDE.md", project=API)
    settle(owner, "approve")
    later = ["Deploy on Wednesdays", *RULES[1:]]
    report = sync(owner, later, project=API)
    assert (reasons(report), report["sync"]["updated"], report["sync"]["retired"]) == ([], 1, 1)


def test_so_is_an_edit_that_waited_through_an_owners_sync(owner, member):
    sync(member, TUESDAYS, project=API), sync(owner, RULES, project=API), settle(owner, "approve")
    assert sync(owner, ["Deploy on Wednesdays", *RULES[1:]], project=API)["sync"]["updated"] == 1


def test_an_approved_scope_still_follows_the_file(owner, member):
    sync(member, RULES, project=API, paths=["docs/**"]), settle(owner, "approve")
    assert sync(owner, RULES, project=API)["sync"]["rescoped"] == len(RULES)


def test_a_line_that_a_member_unticked_is_not_unticked_for_an_owner(owner, member):
    longer = [*RULES, "Be kind"]
    with pytest.MonkeyPatch.context() as patch:  # Only the app has ticks.
        patch.setattr(handler, "save_import", partial(handler.save_import, chosen={}, unticked=[len(RULES)]))
        sync(member, longer, project=API)
    assert sync(member, longer, project=API)["items"][-1]["status"] == "unticked"
    assert sync(owner, longer, project=API)["saved"] == 1


def test_a_members_own_forgetting_and_edits_last_from_one_sync_to_the_next(owner, member):
    kept, forgotten = sync(member, ["Use Node 18", "Be kind"], "web.md", project=API)["ids"]
    member.api.delete(f"/memories/{forgotten}").raise_for_status()
    assert sync(member, ["Use Node 22", "Be kind"], "web.md", project=API)["saved"] == 0
    assert in_force(member, API)["Use Node 22"]["id"] == kept


def test_a_member_forgets_only_a_source_that_no_owner_has_synced(owner, member):
    sync(member, ["Be kind"], "web.md", project=API)

    def forget(name):
        return member.api.post(f"/projects/{API}/forget-source", json={"source": name})

    assert error_of(forget("AGENTS.md")) == (403, "forbidden")
    assert forget("web.md").json()["forgotten"] == 1 and len(record(member)) == 1


def test_a_members_restore_is_no_record_for_the_owner(hermit, owner, member):
    sync(member, ["Be kind", "Sign commits"], "web.md")
    member.api.delete(f"/memories/{in_force(member)['Sign commits']['id']}")
    document = member.api.get("/projects/shop/export").json()
    member.api.post(f"/projects/{API}/restore", json=document | {"share": True}).raise_for_status()
    sync(owner, ["Be kind", "Sign commits"], "web.md", project=API)
    assert "Sign commits" in in_force(owner, API)
