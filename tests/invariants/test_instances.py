"""Every instance sees every write, in a bounded number of trips to storage."""

from random import Random

import pytest

from hermit.memories.cache.instance import ProjectCache
from hermit.memories.writing import writer
from tests.support.faults import trips_in_sequence
from tests.support.memories import bullets, context, error_of, exported, fill, post, save, search, texts


def test_instances_agree_however_far_each_has_fallen_behind(hermit, user):
    rng, expected = Random(7), {}
    clients = [user, user.on(hermit.instance()), user.on(hermit.instance())]
    for step in range(160):
        author, text = rng.choice(clients[:2]), f"Fact {step}"
        if step == 120:
            report = author.api.post("/projects/shop/import", json={"text": bullets(50)}).json()
            expected |= dict(zip(report["ids"], (item["text"] for item in report["items"]), strict=True))
        elif not expected or (roll := rng.random()) < 0.6:
            expected[save(author, text)["id"]] = text
        elif roll < 0.8:
            expected[save(author, text, replaces=rng.choice(sorted(expected)))["id"]] = text
        else:
            author.api.delete(f"/memories/{(gone := rng.choice(sorted(expected)))}")
            del expected[gone]
        for reader in clients if step in (5, 100, 159) else clients[:1]:
            assert {memory["id"]: memory["text"] for memory in exported(reader)} == expected
    assert user.api.get("/projects").json()["projects"][0]["memories"] == len(expected)


def test_a_cache_too_small_for_two_projects_still_answers_for_both(hermit, user):
    hermit.runtime.projects = ProjectCache(hermit.runtime.table, max_bytes=1)
    save(user, "Redis holds sessions", "shop")
    save(user, "Redis is flushed", "blog")

    with hermit.faults.recording() as requests:
        assert texts(user) == ["Redis holds sessions"]
    assert "Query" in [request.operation for request in requests]
    assert len(user.api.get("/memories", params={"q": "redis"}).json()["memories"]) == 2


@pytest.mark.parametrize("project", ["shop", "acme/api"])
def test_warm_calls_make_two_trips_and_one_more_to_catch_up_or_find_an_id(hermit, user, project):
    hermit.user("demo", "admin").api.post("/teams", json={"name": "acme"}).raise_for_status()
    fill(user, [f"Fact {n}" for n in range(100)], project)
    save(user, "Prefers tabs", "@me")
    ids, numbers = [memory["id"] for memory in exported(user, project)], iter(range(100))

    def trips(call, between=lambda: None):
        call()
        between()
        with hermit.faults.recording() as requests, trips_in_sequence(hermit) as made:
            assert not call().is_error
        assert {"Scan", "Query"}.isdisjoint(request.operation for request in requests)
        return len(made)

    def recall():
        return user.tool("hermit_recall", query="fact", project=project)

    assert trips(recall) == 2
    assert trips(lambda: user.tool("hermit_recall", query="fact")) == 2
    assert trips(lambda: user.tool("hermit_context", project=project)) == 2
    assert trips(lambda: user.tool("hermit_projects")) == 2
    assert trips(lambda: user.tool("hermit_remember", project=project, text=f"New {next(numbers)}")) == 2
    assert trips(lambda: user.tool("hermit_update", id=ids.pop(), pinned=True)) == 3
    assert trips(lambda: user.tool("hermit_forget", id=ids.pop())) == 3
    assert trips(recall, lambda: save(user.on(hermit.instance()), "From elsewhere", project)) == 3


def test_calls_that_do_not_search_never_touch_the_model(hermit, user):
    memory = save(user, "Use pnpm")
    cold = hermit.instance()
    cold.runtime.embedder = None
    reader = user.on(cold)

    assert (context(reader, task="anything")["total"], search(reader, "")) == (1, ["Use pnpm"])
    assert reader.api.patch(f"/memories/{memory['id']}", json={"pinned": True}).status_code == 200
    assert reader.api.delete(f"/memories/{memory['id']}").status_code == 204


def test_an_instance_further_behind_than_the_heads_log_reads_only_what_changed(hermit, user):
    fill(user, [f"Fact {n}" for n in range(200)])
    other = user.on(hermit.instance())
    texts(other)
    for turn in range(4):
        fill(user, [f"Later {turn} {n}" for n in range(40)])
    user.api.delete(f"/memories/{exported(user)[0]['id']}").raise_for_status()

    with hermit.faults.recording() as requests:
        assert texts(other) == texts(user)
    assert "Query" not in [request.operation for request in requests]


def test_a_full_project_refuses_more_and_still_opens(hermit, user, monkeypatch):
    fill(user, ["One", "Two", "Three"])
    monkeypatch.setattr(writer, "MAX_MEMORIES", 2)
    credit, first = user.credit(), exported(user)[0]["id"]

    assert error_of(post(user, "Four")) == (409, "project_full")
    assert error_of(user.api.post("/projects/shop/import", json={"text": bullets(60)})) == (
        409,
        "project_full",
    )
    assert user.credit() == credit and len(texts(user.on(hermit.instance()))) == 3
    assert save(user, "First", replaces=first)["id"] == first
