"""Bringing chosen memories from a personal project to a team's."""

import pytest

from tests.support.memories import error_of, exported, fill, path, post, save, texts
from tests.support.teams import accept, add_name, invite, share, switch

REPOSITORY = "acme-inc/shop"


@pytest.fixture
def ids(owner, member):
    """The member's private copy, beside the team's acme/shop."""
    saved = [
        save(member, "An early wording", REPOSITORY, kind="decision", pinned=True, paths=["src/**"]),
        save(member, "Deploy on push", REPOSITORY),
        save(member, "I am looking for another job", REPOSITORY),
    ]
    member.api.patch(f"/memories/{saved[0]['id']}", json={"text": "Use pnpm"}).raise_for_status()
    save(owner, "Deploy on push", "acme/shop")
    add_name(owner, "acme/shop", REPOSITORY).raise_for_status()
    return [memory["id"] for memory in saved]


def test_only_the_chosen_cross_and_without_pin_or_history(owner, member, ids):
    paid, own = owner.credit(), member.credit()
    reply = share(member, REPOSITORY, [ids[0], ids[1], f"[{ids[0]}]"]).json()
    assert (reply["project"], reply["saved"], reply["duplicates"]) == ("acme/shop", 1, 1)
    assert (round(paid - owner.credit(), 2), member.credit()) == (0.05, own)

    _, copy = exported(owner, "acme/shop")
    assert (copy["text"], copy["kind"], copy["paths"], copy["pinned"]) == (
        "Use pnpm",
        "decision",
        ["src/**"],
        False,
    )
    assert (copy["author"]["id"], [copy["id"]]) == (member.id, reply["ids"])
    assert "early" not in owner.api.get(f"/memories/{copy['id']}/history").text
    assert len(texts(member, REPOSITORY)) == 3
    assert share(member, REPOSITORY, ids[:2]).json()["saved"] == 0


@pytest.mark.parametrize("count", [1, 60])
def test_what_a_member_brings_waits_for_approval_like_any_save(owner, member, ids, count):
    fill(member, [f"Rule {number}" for number in range(count)], REPOSITORY)
    switch(owner, needsApproval=True).raise_for_status()
    reply = share(member, REPOSITORY, [memory["id"] for memory in exported(member, REPOSITORY)[3:]]).json()
    assert (reply["saved"], reply["awaitsApproval"]) == (count, True)
    assert (len(texts(member, "acme/shop")), texts(owner, "acme/shop")) == (count + 1, ["Deploy on push"])


def test_a_bad_request_brings_nothing_across(hermit, owner, member, ids):
    elsewhere, profile = save(member, "Other", "blog")["id"], save(member, "Terse", "@me")["id"]
    expired = save(member, "Old", REPOSITORY, expires="2020-01-01")["id"]
    paid = owner.credit()
    refusals = [
        (400, share(member, REPOSITORY, [])),
        (413, share(member, REPOSITORY, ids[:1] * 301)),
        (404, share(member, REPOSITORY, [ids[0], elsewhere])),
        (400, share(member, REPOSITORY, [ids[0], expired])),
        (400, share(member, REPOSITORY, ids, to="blog")),
        (400, share(member, REPOSITORY, ids, to="@me/acme/shop")),
        (404, share(member, REPOSITORY, ids, to="rival/shop")),
        (400, share(member, "blog", [elsewhere])),
        (400, share(member, "@me", [profile], to="acme/@team")),
        (403, share(hermit.user("member", "read"), REPOSITORY, ids)),
        (404, share(owner, REPOSITORY, ids)),
    ]
    assert [reply.status_code for _, reply in refusals] == [status for status, _ in refusals]
    assert (texts(owner, "acme/shop"), owner.credit()) == (["Deploy on push"], paid)


def test_someone_whose_projects_are_named_like_the_team_is_warned_and_has_a_way_out(owner, outsider):
    save(owner, "The team's", "acme/web")
    ids = {name: save(outsider, f"About {name}", name)["id"] for name in ("acme/web", "acme/cli")}
    token = invite(owner)["token"]
    warnings = outsider.api.post("/invites/preview", json={"token": token}).json()["warnings"]
    assert [f"@me/{name}" in warning for name, warning in zip(sorted(ids), warnings, strict=True)] == [
        True
    ] * 2
    assert accept(outsider, token).json()["warnings"] == warnings

    for name, memory_id in ids.items():
        refused = post(outsider, "New", name)
        assert error_of(refused) == (409, "ambiguous_project") and "/app/project/share" in refused.text
        assert f"@me/{name}" in outsider.tool("hermit_context", project=name).text
        assert share(outsider, name, [memory_id]).json()["project"] == name
        outsider.api.delete(path(f"@me/{name}")).raise_for_status()
        save(outsider, "New", name)
    assert texts(owner, "acme/cli") == ["About acme/cli", "New"]
