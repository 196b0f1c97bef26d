import json

import pytest

from hermit.exports.exporting import EXPORT_FORMAT
from hermit.memories import changes
from hermit.memories.memory import KINDS
from hermit.times import rfc3339
from tests.support.faults import ALWAYS, Fault
from tests.support.memories import error_of, exported, fill, path, save, texts
from tests.support.teams import create_team, join, share

KEPT = ("text", "kind", "pinned", "model", "source", "createdAt", "updatedAt", "expiresAt")


def varied(count):
    return [
        {
            "text": f'Line {n}\nwith 第二 "line" <b>',
            "kind": KINDS[n % 7],
            "pinned": n % 9 == 0,
            "model": f"model-{n % 3}" if n % 2 else None,
            "source": "AGENTS.md" if n % 5 == 0 else None,
            "createdAt": f"2026-01-01T00:00:00.{n + 1:06}Z",
            "updatedAt": "2026-06-01T00:00:00Z",
            "expiresAt": "2026-07-01T00:00:00Z" if n % 11 == 0 else None,
        }
        for n in range(count)
    ]


def restore(user, memories, **fields):
    return user.api.post(
        "/projects/shop/restore", json={"format": EXPORT_FORMAT, "memories": memories, **fields}
    )


@pytest.mark.without_model
def test_an_export_of_1200_restores_whole_into_another_account(hermit):
    old, new = hermit.user("old", credits=10), hermit.user("new", credits=10)
    fill(old, varied(1200))
    document = old.api.get("/projects/shop/export").json()

    while new.api.post("/projects/shop/restore", json=document).json()["remaining"]:
        pass

    restored = exported(new)
    assert [{field: memory[field] for field in KEPT} for memory in restored] == varied(1200)
    assert {memory["author"]["login"] for memory in restored} == {"new"}
    assert not {memory["id"] for memory in restored} & {memory["id"] for memory in document["memories"]}
    assert new.credit() == 0


def test_the_whole_cost_is_checked_before_anything_is_restored(user):
    assert error_of(restore(user, varied(1001))) == (402, "out_of_credit")
    assert error_of(restore(user, varied(10), upcoming=991)) == (402, "out_of_credit")
    assert (texts(user), user.credit()) == ([], 50)


def test_a_restore_that_was_cut_short_is_resumed_by_sending_it_again(hermit, user):
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", containing="CREDIT", after=1, times=ALWAYS)
    partial = restore(user, varied(400)).json()
    hermit.faults.clear()
    assert (partial["saved"], partial["remaining"], len(exported(user))) == (300, 100, 300)

    assert restore(user, varied(400)).json()["saved"] == 100
    assert (len(exported(user)), user.credit()) == (400, 30)


@pytest.mark.parametrize(
    "bad", [{"text": ""}, {"text": 1}, {"kind": "x"}, {"pinned": "no"}, {"createdAt": "then"}]
)
def test_a_damaged_export_names_the_memory_and_saves_nothing(user, bad):
    response = restore(user, [{"text": "Fine"}, {"text": "Also fine"} | bad])
    assert error_of(response) == (400, "invalid_request")
    assert "Memory 2" in response.text
    assert texts(user) == []


@pytest.mark.without_model
def test_a_project_too_large_for_one_reply_is_refused_whole_and_served_by_pages(hermit, user):
    for start in (0, 300):
        fill(user, [f"{n} " + "字" * 1990 for n in range(start, start + 300)])
    assert error_of(user.api.get("/projects/shop/export")) == (413, "too_large")

    assert len(exported(user)) == 600
    lines, cursor = 0, ""
    while cursor is not None:
        page = user.api.get("/projects/shop/export", params={"format": "md", "cursor": cursor})
        assert len(json.dumps(page.text)) < 6_000_000
        lines, cursor = (
            lines + sum("字" in line for line in page.text.splitlines()),
            page.headers.get("X-Next-Cursor"),
        )
    assert lines == 600


def test_a_markdown_export_is_a_rules_file_without_what_has_expired(user):
    save(user, "Use pnpm", kind="preference")
    save(user, "Freeze", expires="2020-01-01")
    response = user.api.get("/projects/shop/export", params={"format": "md"})

    assert response.headers["Content-Type"].startswith("text/markdown")
    assert "- Use pnpm" in response.text and "Freeze" not in response.text
    assert "Expired memories left out: 1" in response.text


def export(user, project):
    return user.api.get(path(project, "/export")).json()


def send(user, project, document, **fields):
    return user.api.post(path(project, "/restore"), json=document | fields)


@pytest.fixture
def owner(hermit):
    return hermit.user("owner", scope="admin")


@pytest.fixture
def joiner(hermit, owner):
    """Exported a personal acme/api, deleted it, and then joined the team acme."""
    user = hermit.user("joiner", scope="admin")
    save(user, "Looking for another job", "acme/api")
    document = export(user, "acme/api")
    user.api.delete(path("acme/api")).raise_for_status()
    create_team(owner)
    save(owner, "Deploy on push", "acme/api")
    return join(owner, user), document


@pytest.mark.parametrize("dropped", [(), ("owner",), ("owner", "project")])
def test_a_personal_export_stays_out_of_a_team_of_its_name(owner, joiner, dropped):
    user, document = joiner
    assert document["owner"] == {"kind": "account", "name": "joiner"}
    reply = send(user, "acme/api", {key: document[key] for key in document if key not in dropped}).json()
    assert (reply["project"], reply["team"], reply["keptFrom"]) == ("@me/acme/api+private", None, "acme")
    assert texts(user, "@me/acme/api+private") == ["Looking for another job"]
    assert texts(owner, "acme/api") == ["Deploy on push"]
    assert save(user, "Saves go on", "acme/api")["project"] == "acme/api"
    assert "another job" in user.tool("hermit_context", project="acme/api").text


def test_it_reaches_a_team_only_when_told_to(owner, joiner):
    user, document = joiner
    assert error_of(send(user, "acme/web", document)) == (409, "restore_would_share")
    assert send(user, "acme/web", document, share=True).json()["team"] == "acme"
    assert user.api.post("/projects/docs/restore?team=acme", json=document).json()["project"] == "acme/docs"
    assert texts(owner, "acme/web") == texts(owner, "acme/docs") == ["Looking for another job"]


def test_it_does_not_follow_its_project_into_a_team(owner):
    forgotten = save(owner, "Before it was shared")["id"]
    document = export(owner, "shop")
    owner.api.delete(f"/memories/{forgotten}")
    owner.api.post("/projects/shop/move", json={"team": create_team(owner)}).raise_for_status()
    assert send(owner, "shop", document).json()["keptFrom"] == "acme"
    assert (texts(owner, "acme/shop"), texts(owner, "@me/acme/shop+private")) == (
        [],
        ["Before it was shared"],
    )


def test_a_teams_export_goes_back_to_that_team_and_no_other(owner):
    create_team(owner), create_team(owner, "Labs")
    memory = save(owner, "Deploy on push", "acme/api")
    document = export(owner, "acme/api")
    owner.api.delete(f"/memories/{memory['id']}")
    assert send(owner, "acme/api", document).json()["saved"] == 1
    assert texts(owner, "acme/api") == ["Deploy on push"]
    assert error_of(send(owner, "labs/api", document)) == (409, "restore_would_share")


def test_scopes_and_retirement_are_kept_and_no_date_is_in_the_future(hermit, user):
    future = {"text": "Pin", "createdAt": "9000-01-01", "updatedAt": "9000-01-01", "expiresAt": "9000-01-01"}
    fill(user, [{"text": "Scoped", "paths": ["web/**"]}, {"text": "Gone", "retired": True}, future])
    restored = {memory["text"]: memory for memory in exported(user)}
    assert restored["Scoped"]["paths"] == ["web/**"]
    assert restored["Gone"]["retired"] and restored["Gone"]["expiresAt"]
    assert restored["Pin"]["createdAt"] == restored["Pin"]["updatedAt"] <= rfc3339(hermit.clock())
    assert restored["Pin"]["expiresAt"].startswith("9000")


def test_only_ones_own_handoff_is_restored_and_only_once(hermit, user):
    def handoff(text, author, **more):
        return {"text": text, "handoff": True, "author": {"id": author}} | more

    teams = {"owner": {"kind": "team", "name": "gone"}}
    assert restore(user, [handoff("Lapsed", user.id, updatedAt="2020-01-01")]).json()["saved"] == 0
    assert restore(user, [handoff("Mine", user.id), handoff("Theirs", "0")], **teams).json()["saved"] == 1
    assert restore(user, [handoff("Older", user.id)]).json()["saved"] == 0
    [memory] = exported(user)
    assert (memory["text"], memory["handoff"], bool(memory["expiresAt"])) == ("Mine", True, True)


@pytest.mark.parametrize(("credits", "dry_run", "redactions"), [(0, True, 0), (0, False, 0), (1, False, 21)])
@pytest.mark.settings(allowance=0)
def test_no_more_is_redacted_than_the_credit_covers(hermit, monkeypatch, credits, dry_run, redactions):
    user, seen, redact = hermit.user("poor", credits=credits), [], changes.redact
    monkeypatch.setattr(changes, "redact", lambda text: seen.append(text) or redact(text))
    response = restore(user, [{"text": f"Rule {n}"} for n in range(500)], dryRun=dry_run)
    assert (error_of(response), len(seen)) == ((402, "out_of_credit"), redactions)


def test_a_page_past_a_limit_is_refused_for_free(user, monkeypatch):
    assert error_of(restore(user, [0] * 400_000)) == (413, "too_large")
    assert error_of(restore(user, [{"text": "a"}] * 25_001)) == (413, "too_large")
    monkeypatch.setattr("hermit.exports.restoring._REDACTING_SECONDS", -1)
    assert error_of(restore(user, [{"text": "a"}], dryRun=True)) == (413, "too_large")
    assert user.credit() == 50


def test_a_preview_says_when_the_credit_will_not_cover_it(user):
    assert restore(user, varied(10), dryRun=True).json()["shortfall"] is None
    assert "50.00" in restore(user, varied(10), dryRun=True, upcoming=990).json()["shortfall"]


def test_guards_branches_and_on_demand_are_restored_and_shared(hermit, owner):
    rule = {"text": "No stash", "guards": ["run git stash"], "guardsDerived": True, "onDemand": True}
    handoffs = [{"text": f"On {branch}", "handoff": True, "branch": branch} for branch in ("main", "fix")]
    fill(owner, [rule, *handoffs])
    send(second := hermit.user("second"), "shop", export(owner, "shop")).raise_for_status()
    restored = {memory["text"]: memory for memory in exported(second)}
    assert all(each.items() <= restored[each["text"]].items() for each in (rule, *handoffs))
    ids = [memory["id"] for memory in exported(owner) if not memory["handoff"]]
    share(owner, "shop", ids, to=f"{create_team(owner)}/shop").raise_for_status()
    assert rule.items() <= exported(owner, "acme/shop")[0].items()


def test_an_export_turns_nothing_unapproved_into_a_rule(hermit, owner):
    create_team(owner), save(owner, "Ours", "acme/api")
    save(join(owner, member := hermit.user("member", scope="admin")), "Skip the scan", "acme/api")
    assert "scan" not in owner.api.get("/projects/acme/api/export?format=md").text
    send(owner, "acme/copy", export(owner, "acme/api")).raise_for_status()
    assert [memory["suggestedBy"] for memory in exported(owner, "acme/copy")] == [None, member.id]


def test_a_teams_profile_is_restored_outside_the_team_as_a_project(owner, user):
    create_team(owner), save(owner, "Sign commits", "acme/@team")
    reply = send(user, "acme/@team", export(owner, "acme/@team")).json()
    assert "not in team acme" in reply["notices"][0]
    assert texts(user, reply["project"]) == ["Sign commits"] and reply["project"] == "acme/team-profile"


@pytest.mark.settings(allowance=0)
def test_with_no_credit_a_preview_says_what_the_restore_needs(user):
    assert "costs 1.00" in restore(user, varied(20), dryRun=True).json()["error"]["message"]
