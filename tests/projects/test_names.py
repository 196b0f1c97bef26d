import pytest

from tests.support.memories import context, error_of, path, post, save, texts


def refs(user):
    return [project["ref"] for project in user.api.get("/projects").json()["projects"]]


@pytest.mark.parametrize(
    ("written", "ref"),
    [
        ("git@github.com:acme/api.git", "acme/api"),
        ("https://github.com/acme/api/", "acme/api"),
        ("github.com/acme/api", "acme/api"),
        ("https://someone:made-up/pass@git.example:8443/acme/api.git?ref=main", "acme/api"),
        ("ssh://git@git.example:22/acme/platform/api.git", "acme/platform-api"),
        ("git@ssh.dev.example:v3/org/team/My%20Repo", "org/team-My Repo"),
        ("https://dev.example/org/team/_git/My%20Repo", "org/team-My Repo"),
        ("https://git.example/scm/acme/api.git", "acme/api"),
        ("@me/acme/api", "acme/api"),
        ("vercel/next.js", "vercel/next.js"),
        ("next.js/docs", "next.js/docs"),
        (" My Notes ", "My Notes"),
        ("项目", "项目"),
        ("@ME", "@me"),
    ],
)
def test_a_project_is_known_by_one_name_however_it_is_written(user, written, ref):
    assert not user.tool("hermit_remember", project=written, text="Use pnpm").is_error
    assert refs(user) == [ref]
    assert texts(user, ref) == ["Use pnpm"]


def test_two_repositories_with_one_folder_name_stay_apart(user):
    save(user, "Theirs", "git@github.com:globex/api.git")
    save(user, "Ours", "git@github.com:acme/api.git")
    assert (texts(user, "acme/api"), texts(user, "globex/api")) == (["Ours"], ["Theirs"])


def test_case_does_not_split_a_project_and_a_near_name_is_suggested_for_free(user):
    save(user, "Use pnpm", "Shop")
    assert context(user, "shop")["total"] == 1

    credit, unknown = user.credit(), context(user, "shop-fix-12")
    assert "Did you mean Shop?" in unknown["text"]
    assert (unknown["total"], user.credit(), refs(user)) == (0, credit, ["Shop"])


@pytest.mark.parametrize("name", ["context", "acme/memories", "acme/export", "import", "acme/import"])
def test_a_project_may_be_named_like_a_route(user, name):
    save(user, "Use pnpm", name)
    assert user.api.post(path(name, "/import"), json={"text": "- Use tabs"}).json()["saved"] == 1
    assert context(user, name)["total"] == 2
    assert user.api.delete(path(name)).status_code == 204


def test_a_renamed_project_is_still_found_by_its_old_name(user):
    save(user, "Use pnpm")
    assert user.api.post("/projects/shop/rename", json={"name": "store"}).json()["project"]["ref"] == "store"

    assert save(user, "Use tabs", "shop")["project"] == "store"
    assert "shop is its old name" in context(user, "shop")["text"]
    assert (refs(user), texts(user, "store")) == (["store"], ["Use pnpm", "Use tabs"])
    assert error_of(user.api.delete("/projects/shop")) == (409, "project_moved")


def test_a_rename_may_take_an_old_name_but_not_a_current_one(user):
    save(user, "A", "shop")
    save(user, "B", "blog")
    assert error_of(user.api.post("/projects/blog/rename", json={"name": "SHOP"})) == (409, "name_taken")

    user.api.post("/projects/shop/rename", json={"name": "store"})
    user.api.post("/projects/blog/rename", json={"name": "shop"})
    user.api.post("/projects/shop/rename", json={"name": "Shop"})
    user.api.delete("/projects/store")
    assert (refs(user), texts(user, "shop"), texts(user, "blog")) == (["Shop"], ["B"], ["B"])


def test_the_profile_keeps_its_name(user):
    save(user, "Prefers tabs", "@me")
    save(user, "Use pnpm")
    assert user.api.post("/projects/@me/rename", json={"name": "me"}).status_code == 400
    assert user.api.post("/projects/shop/rename", json={"name": "@me"}).status_code == 400


@pytest.mark.parametrize(
    "name", ["a/b/c", "/home/dev/shop", "a<b>", "a\nb", "@you", "x" * 101, "a%b", "--", "a\u202eb"]
)
def test_an_odd_name_is_refused_with_the_reason(user, name):
    result = user.tool("hermit_remember", project=name, text="Use pnpm")
    assert result.is_error and "name" in result.text
    assert error_of(post(user, "Use pnpm", name)) == (400, "invalid_request")
    assert user.credit() == 50


def test_a_name_that_its_project_takes_back_meanwhile_is_not_given_away(hermit, user):
    save(user, "A", "shop")
    save(user, "B", "blog")
    user.api.post("/projects/shop/rename", json={"name": "store"})
    other = user.on(hermit.instance())
    hermit.faults.before(
        "TransactWriteItems", lambda: other.api.post("/projects/store/rename", json={"name": "shop"})
    )

    assert error_of(user.api.post("/projects/blog/rename", json={"name": "shop"})) == (409, "name_taken")
    assert (refs(user), texts(user, "shop")) == (["blog", "shop"], ["A"])


def test_a_first_save_that_reads_a_name_before_its_head_joins_that_project(hermit, user, monkeypatch):
    """A batched read is not a snapshot: it may see only part of a transaction that is committing."""
    save(user, "First")
    late = hermit.instance()
    read, hidden = late.runtime.table.get_many, []

    def without_the_head_once(keys):
        found = read(keys)
        if not hidden:
            hidden.extend(found.pop(key) for key in list(found) if key.sk == "HEAD")
        return found

    monkeypatch.setattr(late.runtime.table, "get_many", without_the_head_once)
    save(user.on(late), "Second")

    assert hidden and (refs(user), texts(user)) == (["shop"], ["First", "Second"])


def test_an_import_addressed_by_a_url_is_told_the_name_to_use(user):
    response = user.api.post(path("https://github.com/acme/api.git", "/import"), json={"text": "- A rule"})
    assert error_of(response) == (400, "invalid_request") and "`acme/api`" in response.text
