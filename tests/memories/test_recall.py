import pytest

from tests.support.memories import error_of, fill, save, search


@pytest.mark.without_model
def test_keywords_are_stemmed_and_the_reply_says_when_meaning_is_unavailable(user):
    save(user, "Migrations are run before deploying")
    save(user, "Invoices are kept in cents")

    assert search(user, "deploy migration") == ["Migrations are run before deploying"]
    assert "keywords only" in user.tool("hermit_recall", query="deploy").text
    assert user.api.get("/memories", params={"q": "deploy"}).json()["keywordsOnly"]


@pytest.mark.model
def test_recall_goes_by_meaning_in_any_script_and_admits_finding_nothing(user):
    fill(user, ["JWT middleware guards /admin", "发布前先清理缓存", "Invoices are kept in cents", "Use pnpm"])

    assert search(user, "authentication")[0] == "JWT middleware guards /admin"
    assert search(user, "缓存")[0] == "发布前先清理缓存"
    assert user.tool("hermit_recall", query="giraffe migration in the savanna").text == "Nothing found."


@pytest.mark.model
def test_an_exact_code_comes_first_among_a_thousand_like_it_in_a_short_reply(hermit):
    user = hermit.user("demo", credits=1)
    fill(user, [f"Error E{4000 + n} means that step {n * 7} failed" for n in range(1000)])

    assert search(user, "E4012")[0].startswith("Error E4012 ")
    assert len(user.tool("hermit_recall", query="step failed", project="shop").text) / 4 <= 400


def test_recall_across_projects_names_each_and_filters_by_kind(user):
    save(user, "Redis holds the sessions", "shop", kind="decision")
    save(user, "Redis is flushed nightly", "blog")

    everywhere = user.api.get("/memories", params={"q": "redis"}).json()["memories"]
    assert {memory["project"] for memory in everywhere} == {"shop", "blog"}
    decisions = user.tool("hermit_recall", query="redis", kind="decision").text
    assert "in shop" in decisions and "blog" not in decisions


@pytest.mark.without_model
def test_a_save_is_found_on_another_instance_and_gains_its_vector_later(hermit, user, request):
    save(user, "JWT middleware guards /admin")
    elsewhere = hermit.instance()
    assert search(user.on(elsewhere), "middleware") == ["JWT middleware guards /admin"]
    hermit.deliver()  # With no model this does nothing, and loses nothing.

    hermit.runtime.embedder = elsewhere.runtime.embedder = request.getfixturevalue("model")
    assert search(user.on(elsewhere), "authentication") == []
    hermit.run_schedule("maintenance")

    assert search(user.on(elsewhere), "authentication") == ["JWT middleware guards /admin"]
    assert [item for item in hermit.items() if item["PK"] == "CHORES"] == []


@pytest.mark.parametrize("query", [{}, {"q": "note"}])
def test_pages_cover_every_memory_once(user, query):
    fill(user, [f"Note {n}" for n in range(25)])
    seen, cursor = [], ""
    while cursor is not None:
        page = user.api.get("/projects/shop/memories", params={"limit": 10, "cursor": cursor, **query}).json()
        seen, cursor = seen + [memory["text"] for memory in page["memories"]], page["next"]

    assert sorted(seen) == sorted(f"Note {n}" for n in range(25))


def test_a_list_is_newest_first(user):
    for text in ("First", "Second", "Third"):
        save(user, text)
    assert search(user, "") == ["Third", "Second", "First"]


def test_recall_in_an_unknown_project_suggests_a_name_and_is_free(user):
    save(user, "Use pnpm")
    response = user.api.get("/projects/shpo/memories", params={"q": "pnpm"})

    assert error_of(response) == (404, "not_found")
    assert "Did you mean shop?" in response.text
    assert user.credit() == 49.95
