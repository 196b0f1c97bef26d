"""Which project a checkout saves to: a team's only if it is the very repository that the team listed."""

import shutil
from contextlib import chdir

import pytest

from hermit.projects.names import parse_name, private_part
from hermit_cli.machine.repository import project_name
from tests.support.agents import git, repository
from tests.support.memories import error_of, path, post, save
from tests.support.teams import add_name, create_team, join, move, remove, remove_name

TEAMS = "git@code.example:acme/api.git"
FACT = "The staging database is called heron"


@pytest.fixture
def owner(hermit, url):
    create_team(user := hermit.user("owner", "admin"))
    return user


@pytest.fixture
def member(hermit, owner):
    return join(owner, hermit.user("member", "admin"))


@pytest.fixture
def run(cli, monkeypatch):
    def run(user, folder, line):
        monkeypatch.setenv("HERMIT_KEY", user.key)
        with chdir(folder):
            return cli(line)

    return run


@pytest.fixture
def clone(tmp_path):
    def clone(remote):
        return repository(tmp_path / f"clone-{len(list(tmp_path.iterdir()))}", origin=remote)

    return clone


def texts(user, project):
    """Newest first."""
    return [each["text"] for each in user.api.get(path(project, "/memories")).json().get("memories", [])]


def start(user, folder):
    """What the hook is answered."""
    return user.api.post(path(project_name(None, folder), "/context"), json={}).raise_for_status().json()


def agent_saves(user, folder, text):
    """Over MCP, under the name that the hook gave."""
    return user.tool("hermit_remember", project=start(user, folder)["project"], text=text)


def known(user, folder):
    return texts(user, project_name(None, folder))


def link(user, folder, **choice):
    return user.api.post(path(project_name(None, folder), "/link"), json=choice)


def test_a_folder_named_like_a_moved_project_stays_private(run, owner, member, tmp_path):
    theirs, mine = repository(tmp_path / "one/notes"), repository(tmp_path / "two/notes")
    run(owner, theirs, "remember Agenda")
    move(owner, "notes").raise_for_status()

    told = start(member, mine)["text"]
    assert "hermit team link acme/notes" in told and "Did you mean" not in told
    assert run(member, mine, "remember Diary").exit_code == 0
    assert "acme" not in agent_saves(member, mine, "Dentist").text
    agent_saves(owner, repository(tmp_path / "three/notes"), "The owner's diary")
    assert known(member, mine) == ["Dentist", "Diary"]
    run(member, mine, "remember Minutes --project acme/notes")
    run(owner, theirs, "remember Budget")
    assert texts(owner, "acme/notes") == ["Budget", "Minutes", "Agenda"]


def test_a_folder_moved_before_its_id_was_known_reads_and_asks(owner, tmp_path):
    save(owner, FACT, "notes")
    move(owner, "notes").raise_for_status()
    folder = repository(tmp_path / "notes")
    assert known(owner, folder) == [FACT] and agent_saves(owner, folder, "New").is_error
    assert link(owner, folder).json() == {"project": "acme/notes", "team": "acme"}
    assert not agent_saves(owner, folder, "New").is_error


@pytest.mark.parametrize(
    "listed", ["member/diary", "git@code.example:member/diary.git", "code.example/else/diary"]
)
@pytest.mark.parametrize("private", [False, True])
def test_a_name_that_an_owner_adds_shares_nothing_until_the_member_chooses(
    run, clone, owner, member, listed, private
):
    save(owner, FACT, "acme/api")
    add_name(owner, "acme/api", listed).raise_for_status()
    diary = clone(f"git@code.example:{parse_name(listed).name}.git")

    refused = run(member, diary, "remember Dentist")
    assert refused.exit_code == 1 and "hermit team link" in refused.stderr
    assert agent_saves(member, diary, "Dentist").is_error
    assert texts(owner, "acme/api") == [FACT]

    link(member, diary, private=private).raise_for_status()
    assert run(member, diary, "remember One").exit_code == 0
    agent_saves(member, diary, "Two")
    assert known(member, diary) == ["Two", "One"] + ([] if private else [FACT])
    assert texts(owner, "acme/api") == ([FACT] if private else ["Two", "One", FACT])


def test_neither_a_move_nor_a_teams_slug_takes_a_members_own_repository(clone, owner, member):
    diary, blog = clone("git@code.example:member/diary.git"), clone("git@code.example:member/blog.git")
    save(owner, FACT, project_name(None, diary))
    move(owner, "member/diary").raise_for_status()
    assert agent_saves(member, diary, "Dentist").is_error

    join(owner, member, create_team(owner, "member"), role="owner")
    agent_saves(member, blog, "Draft")
    assert texts(member, "@me/member/blog") == ["Draft"] and texts(owner, "member/blog") == []


@pytest.mark.parametrize("name", ["acme/api", "acme-inc/api"])
def test_the_same_path_on_another_host_stays_private(run, clone, owner, member, name):
    theirs, other = clone(f"git@code.example:{name}.git"), clone(f"git@other.example:{name}.git")
    run(owner, theirs, f"remember '{FACT}'")
    if name != "acme/api":
        move(owner, name).raise_for_status()

    for user in (member, owner):
        assert "private" in run(user, other, "remember Mine").output
        agent_saves(user, other, "Also mine")
        assert known(user, other) == ["Also mine", "Mine"]
    # The private project is not in the way of the team's, however that is reached.
    run(member, clone(f"https://me:made-up@Code.Example:8443/{name}"), "remember One")
    agent_saves(member, clone(f"ssh://git@ssh.code.example/{name}.git"), "Two")
    save(member, "Three", "acme/api")
    assert texts(owner, "acme/api") == ["Three", "Two", "One", FACT]


def test_a_project_with_no_known_host_is_read_at_once_and_listed_by_an_owners_first_session(
    clone, owner, member
):
    for project in ("acme/api", "acme/web"):
        save(owner, FACT, project)
    api, web = clone(TEAMS), clone("git@code.example:acme/web.git")
    assert known(member, api) == [FACT] and agent_saves(member, api, "One").is_error

    start(owner, api)
    assert not any(agent_saves(member, folder, "One").is_error for folder in (api, web))
    assert texts(owner, "acme/api") == texts(owner, "acme/web") == ["One", FACT]
    assert member.api.get(path("acme/web", "/repositories")).json()["hosts"] == {"acme/web": ["code.example"]}


def test_only_an_owner_on_the_teams_host_starts_a_teams_project_by_saving(run, clone, owner, member):
    agent_saves(owner, api := clone(TEAMS), FACT)
    start(owner, api)
    agent_saves(owner, clone("git@other.example:acme/hr.git"), "Salaries")
    new = clone("git@code.example:acme/new.git")
    assert "has not listed" in start(member, new)["text"]
    agent_saves(member, new, "Mine")
    assert [each["ref"] for each in owner.api.get("/projects").json()["projects"] if each["team"]] == [
        "acme/api"
    ]

    run(member, web := clone("git@code.example:acme/web.git"), "remember One --team acme")
    run(member, web, "remember Two")
    assert texts(owner, "acme/web") == ["Two", "One"]


def test_an_owner_lists_and_drops_a_second_host(clone, owner, member):
    save(owner, FACT, TEAMS)
    add_name(owner, "acme/api", TEAMS).raise_for_status()
    mirror = clone(remote := "git@mirror.example:acme/api.git")
    add_name(owner, "acme/api", remote).raise_for_status()
    assert known(member, mirror) == [FACT]
    remove_name(owner, "acme/api", remote).raise_for_status()
    assert (known(member, mirror), known(member, clone(TEAMS))) == ([], [FACT])


def test_a_link_joins_an_ssh_alias_to_the_team_and_ends_with_membership(clone, owner, member):
    save(owner, FACT, TEAMS)
    aliased = clone("work:acme/api.git")
    assert "hermit team link acme/api" in start(member, aliased)["text"]
    link(member, aliased).raise_for_status()
    agent_saves(member, aliased, "One")
    remove(owner, member).raise_for_status()
    agent_saves(member, aliased, "Mine")
    assert (texts(owner, "acme/api"), known(member, aliased)) == (["One", FACT], ["Mine"])


def test_links_that_cannot_be_made(hermit, clone, owner, member):
    save(owner, FACT, "acme/@team")
    save(owner, FACT, "secret")
    folder = clone("git@code.example:me/fork.git")
    assert [link(member, folder, **choice).status_code for choice in ({}, {"to": "secret"})] == [404, 404]
    for choice in ({"to": "acme/@team"}, {"to": "acme/api", "private": True}):
        assert error_of(link(member, folder, **choice)) == (400, "invalid_request")
    assert member.api.post(path("acme/api", "/link"), json={}).status_code == 400
    assert link(hermit.user("member", "read"), folder, private=True).status_code == 403


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("stored_before", [True, False])
def test_two_folders_of_one_name_are_two_projects(run, demo, tmp_path, in_git, stored_before):
    one, two = tmp_path / "one/shop", tmp_path / "two/shop"
    for folder in (one, two):
        repository(folder) if in_git else folder.mkdir(parents=True)
    earlier = [save(demo, FACT, "shop")["text"]] if stored_before else []
    assert known(demo, one) == earlier

    agent_saves(demo, one, "One")
    assert known(demo, two) == [] and "shop is another folder's" in start(demo, two)["text"]
    agent_saves(demo, two, "Two")
    run(demo, two, "remember Three")
    assert known(demo, two) == ["Three", "Two"]
    assert texts(demo, "shop") == known(demo, one.rename(tmp_path / "shop")) == ["One", *earlier]

    link(demo, two, to="shop").raise_for_status()
    assert known(demo, two) == ["One", *earlier]


def test_a_checkout_keeps_its_name_through_git_init_a_rename_and_a_backup_but_a_template_does_not(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    name = project_name(None, folder)
    git(folder, "init")
    assert project_name(None, folder) == name
    assert project_name(None, shutil.copytree(folder, tmp_path / "restored/shop")) == name
    assert project_name(None, shutil.copytree(folder, tmp_path / "blog")).startswith("blog~")
    assert project_name(None, folder.rename(tmp_path / "store")) == name


def test_a_folder_has_one_name_where_nothing_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    assert project_name(None, tmp_path) == project_name(None, tmp_path)


def test_a_personal_repository_keeps_its_plain_name_and_its_credentials(run, clone, demo):
    folder = clone("https://me:se@sa/me@code.example/bench/x.git")
    assert project_name(None, folder) == "bench/x~code.example"
    run(demo, folder, "remember One")
    assert texts(demo, "bench/x") == known(demo, clone("git@code.example:bench/x.git")) == ["One"]


def test_a_private_part_reaches_only_its_owner_and_follows_a_move_and_a_rename(clone, owner, member):
    folder = clone("git@code.example:acme-inc/shop.git")
    assert post(owner, "Call me Captain", private_part("acme-inc/shop")).status_code == 201
    assert "Captain" in start(owner, folder)["text"]
    save(owner, FACT, project_name(None, folder))
    move(owner, "acme-inc/shop").raise_for_status()
    save(member, "Use my own port", private_part("acme/shop"))
    owner.api.post(path("acme/shop", "/rename"), json={"name": "store"}).raise_for_status()

    assert "own port" in member.tool("hermit_recall", project="acme/store", query="port").text
    heard = [start(user, folder)["text"] for user in (owner, member)]
    assert [("Captain" in text, "own port" in text) for text in heard] == [(True, False), (False, True)]
    assert parse_name(private_part("acme/" + "x" * 100)).is_personal


@pytest.mark.skipif(not shutil.which("ssh"), reason="There is no ssh on PATH.")
@pytest.mark.parametrize("remote", ["work:acme/api.git", "ssh://git@code.example-work:22/acme/api"])
def test_an_ssh_alias_stands_for_its_host(home, clone, remote):
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text("Host work *-work\n  HostName ssh.code.example\n")
    assert project_name(None, clone(remote)) == "acme/api~code.example"


def test_a_project_from_before_folders_had_ids_opens_in_one_folder_only(demo, clone, tmp_path):
    save(demo, FACT, "shop")
    one, two = repository(tmp_path / "one/shop"), repository(tmp_path / "two/shop")
    # Being told of it, as another name of some repository, is no claim.
    demo.api.post(path("acme/shop", "/context"), json={"alsoKnownAs": [project_name(None, two)]})
    assert FACT in start(demo, one)["text"]
    assert FACT not in (told := start(demo, two)["text"]) and "hermit team link shop" in told


@pytest.mark.parametrize("remote", ["hobby/journal", "journal"])
def test_a_move_from_outside_the_teams_groups_shares_nothing_until_the_member_chooses(
    clone, owner, member, remote
):
    folders = [clone(f"git@code.example:{name}.git") for name in ("acme-inc/shop", "acme-inc/pay", remote)]
    for folder in folders:
        save(owner, FACT, name := project_name(None, folder))
        move(owner, name).raise_for_status()
    assert [agent_saves(member, folder, "Mine").is_error for folder in folders] == [False, False, True]
    assert not agent_saves(owner, folders[2], "Ours").is_error
    link(member, folders[2]).raise_for_status()
    assert not agent_saves(member, folders[2], "Chosen").is_error


@pytest.mark.parametrize("private", [False, True])
def test_a_member_who_saved_before_the_team_had_the_repository_is_told_how_to_choose(
    run, clone, owner, member, private
):
    agent_saves(member, folder := clone(TEAMS), "Early")
    run(owner, folder, f"remember '{FACT}'")
    assert "hermit team link" in run(member, folder, "remember Later").stderr
    assert "hermit team link" in agent_saves(member, folder, "Later").text
    link(member, folder, private=private).raise_for_status()
    agent_saves(member, folder, "Later")
    assert known(member, folder) == ["Later", "Early" if private else FACT]
