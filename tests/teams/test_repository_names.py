"""One memory for a team whose slug is not its git organisation's name."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from hermit.projects import lifecycle
from hermit.storage import keys
from hermit.storage.actions import Delete, Update
from tests.support.memories import context, error_of, path, post, save, search, texts
from tests.support.teams import add_name, create_team, join, move, remove, remove_name

REPOSITORY = "acme-inc/shop"
FACT = "The staging database is called heron"


@pytest.fixture
def shop(owner):
    """The team's acme/shop, moved in from the owner's acme-inc/shop."""
    save(owner, FACT, REPOSITORY)
    move(owner, REPOSITORY).raise_for_status()


def names(user, project="acme/shop"):
    return user.api.get(path(project, "/repositories")).raise_for_status().json()["repositories"]


def told(user, project=REPOSITORY):
    return context(user, project)["text"]


def limited_to(user, *projects):
    made = user.api.post("/keys", json={"name": "CI", "projects": projects}).raise_for_status().json()
    return replace(user, key=made["secret"])


def as_release_1_left_it(hermit):
    claims = [item for item in hermit.items() if item["SK"].startswith("REPOSITORY#")]
    hermit.runtime.table.commit(
        [
            Update(keys.team("acme"), "REMOVE #listsRepositories"),
            *(Delete(keys.repository_name("acme", item["name"].lower())) for item in claims),
        ]
    )


def test_two_people_with_clones_of_one_repository_end_up_with_one_memory(hermit, owner, member):
    clones = {owner: "git@github.com:acme-inc/shop.git", member: "https://github.com/Acme-Inc/shop"}

    async def journey(url):
        async with AsyncExitStack() as stack:
            agents = {}
            for user in clones:
                http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {user.key}"}, trust_env=False)
                transport = streamable_http_client(
                    f"{url}/mcp", http_client=await stack.enter_async_context(http)
                )
                agents[user] = await stack.enter_async_context(Client(transport))

            async def call(user, tool, **arguments):
                result = await agents[user].call_tool(f"hermit_{tool}", {"project": clones[user]} | arguments)
                return result.is_error, result.content[0].text

            await call(owner, "remember", text=FACT)
            move(owner, REPOSITORY).raise_for_status()
            _, loaded = await call(member, "context")
            assert FACT in loaded and "acme/shop (shared with team acme)" in loaded
            refused, said = await call(member, "remember", text="Deploy on push")
            assert not refused and "acme/shop" in said
            assert "Deploy on push" in (await call(owner, "recall", query="deploy"))[1]

    with hermit.listen() as url:
        asyncio.run(journey(url))
    for user in clones:
        listed = user.api.get("/projects").json()["projects"]
        assert [(project["ref"], project["memories"]) for project in listed] == [("acme/shop", 2)]


def test_every_read_follows_the_name_and_every_write_is_told_the_proper_one(shop, owner, member):
    assert texts(member, REPOSITORY) == search(member, "heron", REPOSITORY) == [FACT]
    paid = owner.credit()
    for route in ("/memories", "/import"):
        refused = member.api.post(path(REPOSITORY, route), json={"text": "- Deploy on push"})
        assert error_of(refused) == (409, "project_moved")
        assert refused.json()["error"]["project"] == "acme/shop"
    assert error_of(owner.api.delete(path(REPOSITORY))) == (409, "project_moved")
    assert (owner.credit(), member.credit()) == (paid, 50)


def test_outsiders_learn_nothing(hermit, owner, outsider):
    def answers():
        replies = [
            outsider.api.get(path(REPOSITORY, f"/{end}")) for end in ("context", "memories", "repositories")
        ]
        return [(reply.status_code, reply.text) for reply in replies]

    before = answers()
    save(owner, FACT, REPOSITORY)
    move(owner, REPOSITORY).raise_for_status()
    assert answers() == before
    saved = post(outsider, "Mine", REPOSITORY)
    assert saved.status_code == 201 and "acme/" not in saved.text + told(outsider)


@pytest.mark.parametrize("who", ["member", "owner"])
def test_a_private_copy_is_made_on_request_and_points_to_the_teams_on_every_load(shop, who, request):
    user = request.getfixturevalue(who)
    assert texts(user, f"@me/{REPOSITORY}") == []
    assert "private copy" in user.tool("hermit_remember", project=f"@me/{REPOSITORY}", text="Mine").text
    for _ in range(2):
        loaded = told(user)
        assert "Mine" in loaded and FACT not in loaded
        assert (
            "Your team's memory is acme/shop" in loaded
            and f"/app/project/share?project={REPOSITORY}" in loaded
        )
    assert "acme/shop" in context(user, REPOSITORY, maxTokens=100)["text"]
    assert save(user, "Also mine", REPOSITORY)["project"] == REPOSITORY
    assert texts(user, "acme/shop") == [FACT]


def test_renaming_a_private_copy_hands_its_name_to_the_team(shop, member):
    save(member, "Mine", f"@me/{REPOSITORY}")
    member.api.post(path(REPOSITORY, "/rename"), json={"name": "notes"}).raise_for_status()
    assert (texts(member, REPOSITORY), texts(member, "notes")) == ([FACT], ["Mine"])


def test_a_name_given_up_before_the_team_took_it_still_leads_to_the_private_project(owner, member):
    save(member, "Mine", REPOSITORY)
    member.api.post(path(REPOSITORY, "/rename"), json={"name": "notes"})
    save(owner, FACT, "acme/shop")
    add_name(owner, "acme/shop", REPOSITORY)
    assert save(member, "Also mine", REPOSITORY)["project"] == "notes"
    assert "Your team's memory is acme/shop" in told(member)


def test_an_owner_adds_and_removes_names(shop, hermit, owner, member, outsider):
    added = add_name(owner, "acme/shop", "https://me:made-up@git.example/Forks/shop.git")
    assert added.json() == {"project": "acme/shop", "repositories": [REPOSITORY, "Forks/shop"]}
    assert add_name(owner, "acme/shop", "forks/SHOP").json() == added.json()
    assert texts(member, "forks/shop") == [FACT]
    for change in (add_name, remove_name):
        callers = (member, hermit.user("owner", "write"), outsider)
        assert [change(user, "acme/shop", "forks/shop").status_code for user in callers] == [403, 403, 404]

    assert remove_name(owner, "acme/shop", REPOSITORY).json()["repositories"] == ["Forks/shop"]
    assert texts(member, REPOSITORY) == texts(owner, REPOSITORY) == []
    assert remove_name(owner, "acme/shop", REPOSITORY).status_code == 404


def test_names_that_cannot_be_given(shop, owner, monkeypatch):
    for project in ("acme/blog", "acme/@team", "own"):
        save(owner, FACT, project)
    for taken in (REPOSITORY, "acme/shop"):
        assert error_of(add_name(owner, "acme/blog", taken)) == (409, "name_taken")
    for odd in ("", "@me", "@me/blog", "acme/@team", "a/b/c", "a<b>", "AKIA" + "Q7" * 8):
        assert add_name(owner, "acme/blog", odd).status_code == 400, odd
    assert [add_name(owner, project, "x").status_code for project in ("acme/@team", "own")] == [400, 400]
    monkeypatch.setattr(lifecycle, "MAX_REPOSITORY_NAMES", 1)
    assert error_of(add_name(owner, "acme/shop", "x")) == (409, "too_many_names")


def test_two_owners_cannot_give_one_name_to_two_projects(shop, hermit, owner):
    save(owner, FACT, "acme/blog")
    hermit.faults.before(
        "TransactWriteItems", lambda: add_name(owner, "acme/blog", "site"), containing="REPOSITORY"
    )
    assert error_of(add_name(owner, "acme/shop", "site")) == (409, "name_taken")


def test_names_follow_a_rename_and_go_with_the_project(shop, hermit, owner, member):
    owner.api.post(path("acme/shop", "/rename"), json={"name": "store"}).raise_for_status()
    assert post(member, "New", REPOSITORY).json()["error"]["project"] == "acme/store"
    owner.api.delete(path("acme/store")).raise_for_status()
    assert not [item for item in hermit.items() if item["SK"].startswith("REPOSITORY#")]
    assert post(member, "New", REPOSITORY).status_code == 201


def test_a_name_that_two_teams_claim_leads_to_neither(shop, owner, member, outsider):
    create_team(outsider, "Labs")
    save(outsider, "The lab's", "labs/fork")
    add_name(outsider, "labs/fork", REPOSITORY).raise_for_status()
    join(outsider, member, "labs")

    loaded = context(member, REPOSITORY)
    assert (
        loaded["total"] == 0
        and "acme/shop or labs/fork" in loaded["text"]
        and "creates" not in loaded["text"]
    )
    assert error_of(post(member, "New", REPOSITORY)) == (409, "ambiguous_project")
    assert (texts(owner, REPOSITORY), texts(outsider, REPOSITORY)) == ([FACT], ["The lab's"])
    assert texts(limited_to(member, "labs/fork"), REPOSITORY) == ["The lab's"]


def test_only_the_team_itself_can_claim_a_name_under_its_slug(shop, owner, member, outsider):
    create_team(outsider, "Labs")
    save(outsider, "The lab's", "labs/fork")
    add_name(outsider, "labs/fork", "acme/plans").raise_for_status()
    join(outsider, member, "labs")
    assert save(member, "For acme", "acme/plans")["project"] == "acme/plans"

    add_name(owner, "acme/shop", "acme/storefront").raise_for_status()
    assert post(member, "New", "acme/storefront").json()["error"]["project"] == "acme/shop"


def test_a_key_limited_to_other_projects_hears_nothing_of_the_name(shop, member):
    save(member, "Mine", "blog")
    elsewhere = limited_to(member, "blog")
    assert "acme/" not in told(elsewhere) and post(elsewhere, "New", REPOSITORY).status_code == 403
    assert texts(limited_to(member, REPOSITORY), REPOSITORY) == [FACT]
    save(member, "Mine", f"@me/{REPOSITORY}")
    assert "acme/" not in told(limited_to(member, REPOSITORY))


@pytest.mark.parametrize("earlier", [["code-name"], [REPOSITORY, "code-name"]])
def test_a_move_made_by_release_1_gives_only_the_last_name(hermit, owner, member, earlier):
    save(owner, FACT, earlier[0])
    for old, new in zip(earlier, [*earlier[1:], REPOSITORY], strict=True):
        owner.api.post(path(old, "/rename"), json={"name": new}).raise_for_status()
    move(owner, REPOSITORY).raise_for_status()
    as_release_1_left_it(hermit)

    assert texts(hermit.user("member", "read"), REPOSITORY) == [FACT]
    assert (names(member), texts(member, "code-name")) == ([REPOSITORY], [])
    remove_name(owner, "acme/shop", REPOSITORY).raise_for_status()
    assert texts(member.on(hermit.instance()), REPOSITORY) == []


def test_a_slow_listing_of_earlier_moves_does_not_bring_back_a_removed_name(shop, hermit, owner, member):
    as_release_1_left_it(hermit)
    removal = hermit.faults.before(
        "TransactWriteItems", lambda: remove_name(owner, "acme/shop", REPOSITORY), containing="REPOSITORY"
    )
    assert texts(member, REPOSITORY) == [] and removal.fired


@pytest.mark.parametrize("name", ["acme/shop", REPOSITORY])
def test_someone_who_has_left_is_told_that_the_name_is_now_private(shop, hermit, owner, member, name):
    remove(owner, member).raise_for_status()
    add_name(owner, "acme/shop", "later/name").raise_for_status()
    saved = member.tool("hermit_remember", project=name, text="Mine").text
    assert all("no longer in team acme" in said and "private" in said for said in (saved, told(member, name)))
    assert "acme" not in told(member, "later/name").replace(name, "")
    hermit.clock.advance(days=91)
    assert "no longer" not in told(member, name)


def test_following_a_name_takes_no_extra_trip(shop, hermit, owner, member):
    save(owner, "Mine", f"@me/{REPOSITORY}")
    save(owner, "Review every change", "acme/@team")
    calls = [
        lambda: member.tool("hermit_context", project=REPOSITORY),
        lambda: member.tool("hermit_recall", project=REPOSITORY, query="heron"),
        lambda: owner.tool("hermit_context", project=REPOSITORY),
        lambda: owner.tool("hermit_remember", project=REPOSITORY, text=f"At {hermit.clock()}"),
    ]
    for call in calls:
        call()
        with hermit.faults.recording() as requests:
            assert not call().is_error
        reads = [each.operation for each in requests if each.operation in ("BatchGetItem", "Query", "Scan")]
        assert reads == ["BatchGetItem"]


def test_the_teams_profile_reaches_its_projects_and_no_others(shop, owner, member, outsider):
    rule = "Every change needs a review"
    assert save(owner, rule, "Acme/@TEAM")["project"] == "acme/@team"
    save(member, "Mine", "blog")
    assert rule in told(owner) and rule in told(member, "acme/shop")
    assert told(member, "acme/@team").count(rule) == 1
    assert rule not in told(member, "blog") + told(limited_to(member, "acme/shop"))
    assert [post(outsider, rule, name).status_code for name in ("acme/@team", "@team")] == [404, 404]

    renames = [("acme/@team", "rules"), ("acme/shop", "@team"), ("acme/shop", "acme/@team")]
    for old, new in renames:
        assert owner.api.post(path(old, "/rename"), json={"name": new}).status_code == 400
    save(owner, "Mine", "blog")
    assert move(owner, "acme/@team").status_code == move(owner, "blog", name="@team").status_code == 400


def test_a_deleted_teams_members_are_told_that_its_names_are_now_private(shop, hermit, owner, member):
    owner.api.delete("/teams/acme").raise_for_status()
    hermit.deliver()

    assert all("no longer in team acme" in told(each, "acme/shop") for each in (owner, member))


@pytest.mark.parametrize("name", ["shop", "git@github.com:unlisted/shop.git"])
def test_a_save_that_starts_a_namesake_of_a_teams_project_says_so(owner, member, outsider, name):
    save(owner, "Use pnpm", "acme/shop")
    told, again, stranger = (post(who, "Use uv", name).text for who in (member, member, outsider))

    assert "private project. Your team's acme/shop" in told and "acme" not in again + stranger


def test_naming_the_team_follows_its_repository_names_past_a_private_copy(shop, member):
    save(member, "Mine", f"@me/{REPOSITORY}")
    loaded = context(member, REPOSITORY, team="acme")["text"]
    assert FACT in loaded and "Mine" not in loaded
    unknown = member.api.get(path("acme-inc/other", "/context"), params={"team": "acme"})
    assert unknown.status_code == 400 and "a name of one part" in unknown.text
