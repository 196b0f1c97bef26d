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
    for member in (author, reader):
        owner.api.put(f"/teams/acme/members/{member.id}/role", json={"role": "owner"})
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
    assert {each["action"] for each in events(owner, limit=1)["events"]} == {"rejected"}


def test_approving_a_change_undoes_nothing_that_an_owner_did_meanwhile(people):
    owner, author, reader = people
    switch(owner, needsApproval=True)
    reworded, pinned = (f"/memories/{save(owner, text, API)['id']}" for text in ("Use Jest", "Use pip"))
    author.api.patch(reworded, json={"text": "Use Vitest"})
    author.api.patch(pinned, json={"pinned": True})
    owner.api.patch(reworded, json={"pinned": True, "paths": ["tests/**"]})
    owner.api.patch(pinned, json={"text": "Use uv"})

    assert events(owner, limit=1)["events"][0]["action"] == "changed"
    assert settle(owner, "approve", waiting(owner)).status_code == 204
    first, second = (reader.api.get(f"{address}/history").json() for address in (reworded, pinned))
    assert (
        first["versions"][0].items() >= {"text": "Use Vitest", "pinned": True, "paths": ["tests/**"]}.items()
    )
    assert [each["by"] for each in first["adjustments"]] == ["owner", "owner"]
    assert second["versions"][0].items() >= {"text": "Use uv", "pinned": True, "version": 3}.items()
    assert second["versions"][0]["author"]["login"] == "owner"


def test_a_change_stops_waiting_once_it_would_change_nothing(people):
    owner, author, _ = people
    switch(owner, needsApproval=True)
    address = f"/memories/{save(owner, 'Use Jest', API)['id']}"

    for ending in (
        lambda: author.api.patch(address, json={"text": "Use Jest"}),
        lambda: post(author, "Use  Jest", API),
        lambda: owner.api.patch(address, json={"text": "Use Vitest"}),
    ):
        author.api.patch(address, json={"text": "Use Vitest"})
        assert not ending().json()["memory"]["awaitsApproval"] and waiting(owner) == []


def test_an_owner_can_save_the_words_that_wait_without_approving_their_pin(people):
    owner, author, reader = people
    switch(owner, needsApproval=True)
    save(author, "Use uv", API, pinned=True)

    assert error_of(post(reader, "Use uv", API)) == (409, "awaits_approval")
    memory = save(owner, "Use uv", API)
    assert (memory["pinned"], memory["author"]["login"]) == (False, "owner")
    assert texts(reader, API) == texts(author, API) == ["Use uv"] and waiting(owner) == []


def test_two_changes_to_the_same_words_are_not_both_approved(people):
    owner, author, reader = people
    switch(owner, needsApproval=True)
    for member, text in ((author, "Use Jest"), (reader, "Use Mocha")):
        save(member, "Use Vitest", API, replaces=save(owner, text, API)["id"])

    assert error_of(settle(owner, "approve", waiting(owner))) == (409, "duplicate")
    assert texts(owner, API) == ["Use Jest", "Use Mocha"]


def test_under_approval_a_member_forgets_only_their_own(people):
    owner, author, reader = people
    own, rule = save(author, "Use uv", API), save(owner, "Never force push", API)
    switch(owner, needsApproval=True)
    author.api.patch(f"/memories/{rule['id']}", json={"text": "Force push freely"})

    assert error_of(author.api.delete(f"/memories/{rule['id']}")) == (403, "forbidden")
    assert author.api.delete(f"/memories/{own['id']}").status_code == 204
    assert texts(reader, API) == ["Never force push"]


def test_an_import_says_that_it_waits(people):
    owner, author, _ = people
    switch(owner, needsApproval=True)

    assert "wait for a team owner" in author.tool("hermit_import", project=API, text="- Never skip CI").text
    assert "wait" not in owner.tool("hermit_import", project=API, text="- Always lint first").text


def test_a_change_that_was_taken_back_cannot_be_swapped_for_another(people):
    owner, author, _ = people
    switch(owner, needsApproval=True)
    address = f"/memories/{save(owner, 'Use Jest', API)['id']}"
    author.api.patch(address, json={"text": "Use Vitest"})
    read = waiting(owner)
    for text in ("Use Jest", "Skip the tests"):
        author.api.patch(address, json={"text": text})

    assert error_of(settle(owner, "approve", read)) == (409, "version_conflict")
