"""What a program expects of the API: a memory by id, filters, and many at once."""

import pytest

from tests.support.faults import ALWAYS, Fault
from tests.support.memories import error_of, path, post, save, texts


def batch(user, *memories):
    listed = [{"text": memory} if isinstance(memory, str) else memory for memory in memories]
    return user.api.post(path("shop", "/batch"), json={"memories": listed})


def forget(user, *ids):
    return user.api.post(path("shop", "/forget"), json={"ids": ids})


def test_many_are_saved_in_order_and_duplicates_are_free(user):
    save(user, "Old")
    results = batch(user, "One", "Old", {"text": "Two", "paths": ["src/**"]}, "One").json()["results"]

    assert [each["duplicate"] for each in results] == [False, True, False, True]
    assert results[0]["memory"] == results[3]["memory"] and results[2]["memory"]["paths"] == ["src/**"]
    assert (texts(user), user.credit()) == (["Old", "One", "Two"], 49.85)


def test_the_limit_fits_a_transaction_that_also_makes_the_project(user):
    results = batch(user, *(f"Rule {number}" for number in range(30))).json()["results"]
    assert error_of(batch(user, *"x" * 31)) == (413, "too_large")

    ids = [each["memory"]["id"] for each in results]
    assert forget(user, *ids).json() == {"forgotten": ids}
    assert texts(user) == []


@pytest.mark.parametrize("bad", [" ", {"text": "x", "kind": "no"}, {"text": "x", "replaces": "0000abcd"}])
def test_one_bad_memory_saves_none(user, bad):
    refusal = batch(user, "Good", bad)

    assert refusal.status_code == 400 and "Memory 2" in refusal.text
    assert (texts(user), user.credit()) == ([], 50)


def test_a_failed_batch_and_an_unknown_id_change_nothing(hermit, user):
    kept, elsewhere = save(user, "Kept")["id"], save(user, "Elsewhere", "other")["id"]
    assert error_of(forget(user, kept, elsewhere)) == (404, "not_found")
    hermit.faults.fail(Fault.CONFLICT, "TransactWriteItems", times=ALWAYS)
    assert batch(user, "One", "Two").status_code == 503
    hermit.faults.clear()

    assert (texts(user), user.credit()) == (["Kept"], 49.9)


def test_a_memory_by_id_is_only_for_those_who_may_see_it(hermit, user):
    memory = save(user, "Mine")

    assert user.api.get(f"/memories/{memory['id']}").json() == {"memory": memory}
    assert error_of(hermit.user("other").api.get(f"/memories/{memory['id']}")) == (404, "not_found")


@pytest.mark.parametrize("query", [{}, {"q": "rule"}])
def test_filters_narrow_a_list_and_a_search(hermit, user, query):
    user.api.post(path("shop", "/import"), json={"text": "- Imported rule holds", "filename": "AGENTS.md"})
    save(user, "Pinned rule", pinned=True)
    hermit.clock.advance(days=3)
    save(user, "Late rule", model="m1")

    def found(route=path("shop", "/memories"), **filters):  # noqa: B008
        return {each["text"] for each in user.api.get(route, params=query | filters).json()["memories"]}

    assert found(pinned="true") == {"Pinned rule"}
    assert found(pinned="false") == {"Imported rule holds", "Late rule"}
    assert found(source="AGENTS.md") == {"Imported rule holds"}
    assert found(model="m1") == found("/memories", since=f"{hermit.clock.now():%Y-%m-%d}") == {"Late rule"}
    assert "`since`" in user.api.get("/memories", params={"since": "last week"}).text


def test_unknown_fields_and_parameters_are_named(user):
    reply = user.api.post(path("shop", "/memories?dry=1"), json={"text": "One", "pin": True, "a\r\nb": 1})

    assert reply.status_code == 201 and reply.json()["ignored"] == ["a??b", "dry", "pin"]
    assert batch(user, {"text": "Two", "type": "note"}).json()["ignored"] == ["memories.type"]
    assert "ignored" not in user.api.get(path("shop", "/context?maxTokens=100")).json()
    gone = user.api.delete(f"/memories/{reply.json()['memory']['id']}?force=1")
    assert (gone.status_code, gone.headers["X-Ignored"]) == (204, "force")


def test_a_repeat_after_a_lost_answer_gets_the_first_answer(hermit):
    hermit.configure(allowance=10)
    user, sent = hermit.user("demo"), {"json": {"text": "One"}, "headers": {"Idempotency-Key": "k"}}
    address = f"/memories/{user.api.post(path('shop', '/memories'), **sent).json()['memory']['id']}"
    first = user.api.patch(address, json={"text": "Two", "version": 1}).json()

    assert user.api.patch(address, json={"text": "Two", "version": 1}).json() == first
    assert error_of(user.api.patch(address, json={"text": "Three", "version": 1}))[1] == "version_conflict"
    assert error_of(post(user, "More")) == (402, "out_of_credit")
    assert user.api.post(path("shop", "/memories"), **sent).json()["memory"] == first["memory"]


def test_bringing_back_a_version_keeps_the_end_date(user):
    address = f"/memories/{save(user, 'One')['id']}"
    user.api.patch(address, json={"text": "Two", "expires": "2020-01-01"})

    restored = user.api.post(f"{address}/restore", json={"version": 1}).json()["memory"]
    assert (restored["text"], restored["expiresAt"][:10]) == ("One", "2020-01-01")


def test_a_text_that_is_listed_twice_gets_what_both_ask_for(user):
    reply = batch(
        user, {"text": "One", "kind": "lesson", "expires": "2099-01-01"}, {"text": "One", "pinned": True}
    )

    first, second = reply.json()["results"]
    assert first["memory"] == second["memory"] and second["duplicate"] and user.credit() == 49.95
    assert [first["memory"][field] for field in ("kind", "pinned")] == ["lesson", True]
    assert first["memory"]["expiresAt"].startswith("2099")


def test_a_refusal_names_the_unknown_fields_too(user):
    unchanged = user.api.patch(f"/memories/{save(user, 'One')['id']}", json={"new_text": "Two"})
    incomplete = user.api.post(path("shop", "/memories"), json={"content": "Two", "paths": 3})

    assert unchanged.json()["error"]["message"].endswith("Ignored as unknown: new_text.")
    assert "`paths` should be" in (message := incomplete.json()["error"]["message"]) and "content." in message


def test_a_body_that_a_route_does_not_read_is_harmless(user):
    reply = user.api.request("DELETE", f"/memories/{save(user, 'One')['id']}", content=b"not json")

    assert reply.status_code == 204


def test_since_takes_an_offset_whose_plus_was_not_escaped(user):
    save(user, "One")

    assert user.api.get(path("shop", "/memories?since=2020-01-01T00:00:00+02:00")).json()["memories"]
