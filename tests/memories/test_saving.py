from concurrent.futures import ThreadPoolExecutor

import pytest

from hermit.memories.writing import planning
from tests.support.memories import context, error_of, exported, id_in, post, save, search, texts


def test_a_saved_memory_has_the_documented_shape(user):
    response = post(user, "Deploy on push to main", kind="decision", model="some-model", pinned=True)

    assert response.status_code == 201
    memory = response.json()["memory"]
    assert response.json() == {"memory": memory, "redacted": False, "duplicate": False, "similar": []}
    assert memory == {
        "id": memory["id"],
        "project": "shop",
        "kind": "decision",
        "text": "Deploy on push to main",
        "pinned": True,
        "model": "some-model",
        "source": None,
        "author": {"id": user.id, "login": "demo"},
        "version": 1,
        "createdAt": memory["createdAt"],
        "updatedAt": memory["createdAt"],
        "expiresAt": None,
        "paths": [],
        "handoff": False,
        "retired": False,
        "changedBy": None,
        "awaitsApproval": False,
        "suggestedBy": None,
        "guards": [],
        "guardsDerived": False,
        "onDemand": False,
        "branch": None,
    }


def test_fifty_copies_and_a_pasted_line_are_one_memory_and_one_write(hermit, user):
    instances = [user, user.on(hermit.instance()), user.on(hermit.instance())]
    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(lambda n: post(instances[n % 3], "Use pnpm").status_code, range(50)))
    assert sorted(statuses) == [200] * 49 + [201]

    context_line = context(user)["text"].splitlines()[-1]
    recall_line = user.tool("hermit_recall", query="pnpm").text.splitlines()[0]
    for line in (context_line, recall_line):
        assert "Already remembered" in user.tool("hermit_remember", project="shop", text=line).text

    assert texts(user) == ["Use pnpm"]
    assert user.api.get("/me").json()["usage"]["writes"] == 1


@pytest.mark.parametrize("again", ["  Café   uses\npnpm ", "Cafe\u0301 uses\u00a0pnpm", "Café uses `pnpm`"])
def test_white_space_and_unicode_form_do_not_make_a_new_memory(user, again):
    first = save(user, "Café uses pnpm")
    assert post(user, again).json() == {"memory": first, "redacted": False, "duplicate": True, "similar": []}


@pytest.mark.model
def test_memories_that_are_merely_alike_are_all_kept(user):
    alike = ["Always migrate on deploy", "Never migrate on deploy", "API port is 8080", "API port is 8081"]
    for text in alike:
        save(user, text)
    assert texts(user) == alike


def test_a_commit_hash_in_brackets_is_not_taken_for_an_id(user):
    assert save(user, "[deadbeef] fixed the flaky test")["text"] == "[deadbeef] fixed the flaky test"


def test_a_duplicate_that_changes_something_is_applied_and_charged(user):
    first = save(user, "Use pnpm")
    again = post(user, "Use pnpm", pinned=True, kind="preference").json()

    assert again["duplicate"]
    assert (again["memory"]["id"], again["memory"]["pinned"]) == (first["id"], True)
    assert save(user, "Use pnpm")["kind"] == "preference"
    assert user.credit() == 49.9


@pytest.mark.parametrize("with_model", [pytest.param(True, marks=pytest.mark.model), False])
def test_a_correction_names_the_older_fact_and_can_then_replace_it(user, with_model):
    old = save(user, "Tests run on Jest")
    save(user, "Invoices are kept in whole cents")
    correction = {"project": "shop", "text": "We moved from Jest to Vitest"}

    reply = user.tool("hermit_remember", **correction).text
    assert f"[{old['id']}] Tests run on Jest" in reply
    assert "`replaces`" in reply
    assert "Invoices" not in reply

    assert id_in(user.tool("hermit_remember", **correction, replaces=f"[{old['id']}]").text) == old["id"]
    assert user.api.get("/me").json()["usage"]["writes"] == 4
    assert search(user, "Jest") == ["We moved from Jest to Vitest"]
    assert "Tests run on Jest" not in context(user)["text"]
    assert user.api.get("/projects").json()["projects"][0]["memories"] == 2
    history = user.api.get(f"/memories/{old['id']}/history").json()["versions"]
    assert [version["text"] for version in history] == ["We moved from Jest to Vitest", "Tests run on Jest"]


def test_replaces_stays_within_its_project(user):
    elsewhere = save(user, "Tests run on Jest", "blog")
    assert error_of(post(user, "Tests run on Vitest", replaces=elsewhere["id"])) == (404, "not_found")
    assert (texts(user), texts(user, "blog"), user.credit()) == ([], ["Tests run on Jest"], 49.95)


def test_an_expired_memory_is_left_out_until_it_is_said_again(hermit, user):
    freeze = save(user, "Deploy freeze is on", expires="2027-01-15")
    assert "Deploy freeze is on (until 2027-01-15)" in context(user)["text"]

    hermit.clock.advance(hours=12)
    assert (context(user)["total"], search(user, "freeze")) == (0, [])
    assert texts(user) == ["Deploy freeze is on"]

    renewed = save(user, "Deploy freeze is on")
    assert (renewed["id"], renewed["expiresAt"]) == (freeze["id"], None)
    assert search(user, "freeze") == ["Deploy freeze is on"]


def test_an_idempotency_key_answers_a_repeat_without_writing(hermit, user):
    def send(who, text):
        return who.api.post(
            "/projects/shop/memories", json={"text": text}, headers={"Idempotency-Key": "one"}
        )

    first = send(user, "Use pnpm")
    repeat = send(user.on(hermit.instance()), "Use pnpm")
    assert (repeat.status_code, repeat.json()) == (201, first.json())
    assert error_of(send(user, "Use yarn")) == (409, "idempotency_conflict")

    user.api.patch(f"/memories/{first.json()['memory']['id']}", json={"text": "Use bun"})
    assert send(user, "Use pnpm").json()["memory"]["text"] == "Use bun"
    assert (texts(user), user.credit()) == (["Use bun"], 49.9)

    hermit.clock.advance(days=1)
    assert send(user, "Use yarn").status_code == 201


def test_two_clients_keep_each_others_writes(hermit, user):
    clients = [user, hermit.user("demo").on(hermit.instance())]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: [save(clients[n], f"Client {n} says {i}") for i in range(50)], range(2)))

    assert len(exported(user)) == 100
    assert user.credit() == 45


def test_an_id_that_another_project_holds_is_drawn_again(hermit, user, monkeypatch):
    taken = save(hermit.user("other"), "Theirs")["id"]
    ids = iter([taken, "0000abcd"])
    monkeypatch.setattr(planning, "new_memory_id", lambda: next(ids))

    assert save(user, "Mine")["id"] == "0000abcd"
    assert user.credit() == 49.95


def test_a_replacement_keeps_what_was_chosen_for_the_copy_that_it_absorbs(user):
    old, copy = save(user, "Jest"), save(user, "Vitest", kind="decision", pinned=True, expires="2031-01-01")
    reply = user.tool("hermit_remember", project="shop", text="Vitest", replaces=old["id"]).text

    [merged] = exported(user)
    assert (merged["id"], merged["kind"], merged["pinned"]) == (old["id"], "decision", True)
    assert merged["expiresAt"] == copy["expiresAt"] and copy["id"] in reply


def test_backticks_that_a_shell_would_run_are_part_of_the_text(user):
    assert save(user, "Set TAG=date")["id"] != save(user, "Set TAG=`date`")["id"]


def test_a_save_that_has_already_expired_says_so_and_new_words_renew_it(user):
    reply = user.tool("hermit_remember", project="shop", text="Freeze", expires="2020-01-01").text
    assert "in the past" in reply

    user.tool("hermit_update", id=id_in(reply), text="Another freeze")
    assert search(user, "freeze") == ["Another freeze"]
