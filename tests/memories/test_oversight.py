"""Activity, reserved pins and approval."""

import json

import pytest

from tests.support.memories import context, error_of, path, post, save, search, texts

API = "acme/api"


@pytest.fixture
def people(hermit):
    owner, *members = (hermit.user(name, "admin") for name in ("owner", "author", "reader"))
    owner.api.post("/teams", json={"name": "acme"})
    token = owner.api.post("/teams/acme/invites", json={"maxUses": 2}).json()["invite"]["token"]
    for member in members:
        member.api.post("/invites/accept", json={"token": token})
    return owner, *members


def switch(owner, **rules):
    owner.api.patch("/teams/acme/settings", json=rules).raise_for_status()


def waiting(user):
    return [each["proposed"] for each in user.api.get(path(API, "/waiting")).json()["waiting"]]


def settle(user, verdict, memories):
    listed = [{"id": memory["id"], "version": memory["version"]} for memory in memories]
    return user.api.post(path(API, f"/{verdict}"), json={"memories": listed})


def events(user, project=API, **parameters):
    return user.api.get(path(project, "/activity"), params=parameters).json()


def test_activity_and_history_say_who_did_what_without_text(hermit, people):
    owner, author, reader = people
    address = f"/memories/{save(owner, 'Review everything', API)['id']}"
    for change in ({"pinned": True}, {"paths": ["src/**"]}, {"expires": "2020-01-01"}):
        author.api.patch(address, json=change)
    adjustments = reader.api.get(f"{address}/history").json()["adjustments"]
    reader.api.delete(address)

    assert [(each["by"], each["action"]) for each in adjustments] == [
        ("author", action) for action in ("expired", "scoped", "pinned")
    ]
    first = events(owner, limit=3)
    rest = events(owner, cursor=first["next"])
    assert [f"{each['by']['login']} {each['action']}" for each in first["events"] + rest["events"]] == [
        *("reader forgot", "author expired", "author scoped", "author pinned", "owner added")
    ]
    assert rest["next"] is None and "Review" not in json.dumps([first, rest])
    assert hermit.user("outsider").api.get(path(API, "/activity")).status_code == 404
    hermit.clock.advance(days=91)
    assert events(owner)["events"] == []


def test_what_was_done_in_private_stays_out_of_a_teams_activity(people):
    owner, author, _ = people
    save(owner, "Private days", "api")
    owner.api.post("/projects/api/move", json={"team": "acme"}).raise_for_status()

    assert events(author)["events"] == []


def test_pins_can_be_reserved_to_owners(people):
    owner, author, _ = people
    switch(owner, onlyOwnersPin=True)
    pinned, own = save(owner, "Review everything", API, pinned=True), save(author, "Use uv", API)
    refusals = [
        post(author, "Just push", API, pinned=True),
        author.api.patch(f"/memories/{own['id']}", json={"pinned": True}),
        author.api.patch(f"/memories/{pinned['id']}", json={"text": "Just push"}),
        author.api.delete(f"/memories/{pinned['id']}"),
        author.api.post(path(API, "/batch"), json={"memories": [{"text": "Just push", "pinned": True}]}),
    ]

    assert {error_of(refusal) for refusal in refusals} == {(403, "forbidden")}
    assert texts(owner, API) == ["Review everything", "Use uv"]


def test_a_members_words_reach_only_their_own_agents_until_approved(people):
    owner, author, reader = people
    switch(owner, needsApproval=True)
    old = save(owner, "Tests run on Jest", API)
    reply = author.tool("hermit_remember", project=API, text="Tests run on Vitest", replaces=old["id"])
    new = save(author, "Skip flaky suites", API, pinned=True)

    assert "waits for a team owner" in reply.text and new["awaitsApproval"]
    assert search(author, "vitest", API) == ["Tests run on Vitest"]
    assert "Vitest" in context(author, API)["text"] and "Jest" not in context(author, API)["text"]
    assert post(author, "Tests run on Vitest", API).json()["duplicate"]
    for other in (owner, reader):
        seen = [context(other, API), search(other, "vitest flaky", API), texts(other, API)]
        seen += [other.api.get(f"/memories/{old['id']}/history").json(), other.tool("hermit_recall").text]
        assert "Vitest" not in str(seen) and "flaky" not in str(seen) and "Jest" in str(seen)
        assert other.api.get(f"/memories/{new['id']}").status_code == 404
    assert error_of(post(reader, "Tests run on Mocha", API, replaces=old["id"])) == (409, "awaits_approval")
    kept = save(owner, "Lint with ruff", API)
    assert error_of(post(author, kept["text"], API, replaces=new["id"])) == (409, "duplicate")
    owner.api.delete(f"/memories/{kept['id']}")
    assert (len(waiting(author)), waiting(reader)) == (2, [])

    assert settle(owner, "approve", waiting(owner)).status_code == 204
    assert texts(reader, API) == ["Tests run on Vitest", "Skip flaky suites"]
    versions = reader.api.get(f"/memories/{old['id']}/history").json()["versions"]
    assert [each["author"]["login"] for each in versions] == ["author", "owner"]


def test_only_an_owner_in_person_approves_and_only_what_they_read(hermit, people):
    owner, author, reader = people
    switch(owner, needsApproval=True)
    old, new = save(owner, "Review everything", API), save(author, "Use uv", API)
    author.api.patch(f"/memories/{old['id']}", json={"expires": "2020-01-01"})
    read = waiting(owner)
    author.api.patch(f"/memories/{new['id']}", json={"text": "Just push"})

    assert error_of(settle(owner, "approve", read)) == (409, "version_conflict")
    for other in (author, hermit.user("owner", "write")):
        assert error_of(settle(other, "approve", waiting(owner))) == (403, "forbidden")
    assert "Review everything" in context(reader, API)["text"]
    assert settle(owner, "reject", waiting(owner)).status_code == 204
    assert texts(author, API) == ["Review everything"] and waiting(owner) == []
    assert {each["action"] for each in events(owner, limit=1)["events"]} == {"rejected", "forgot"}
