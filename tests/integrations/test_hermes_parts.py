"""The parts of the Hermes provider that need no Hermes. tests/hosts runs the whole of it in the host."""

import ast
import sys
from pathlib import Path

import httpx
import pytest

from integrations import hermes
from integrations.hermes.checkout import Checkout
from integrations.hermes.mirror import Mirror
from integrations.hermes.recall import Recall
from integrations.hermes.server import PAUSE_SECONDS, Breaker, Server, Unavailable
from integrations.hermes.tools import run_tool
from tests.support import work
from tests.support.agents import remember, repository, texts
from tests.support.loopback import Loopback
from tests.support.teams import create_team


@pytest.fixture
def demo(hermit):
    return hermit.user("demo")


@pytest.fixture
def server(hermit, demo):
    with hermit.listen() as url:
        yield Server(url, demo.key, timeout=30)


@pytest.fixture
def write(server, tmp_path):
    def write(action, content="", fragment="", project="shop"):
        mirror = Mirror(server, project, tmp_path)
        mirror.record(action, "memory", content, fragment)
        mirror.send()

    return write


def test_it_imports_only_the_standard_library_and_hermes():
    imported = set()
    for path in Path(hermes.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"agent", "hermes_cli"}


def test_a_fragment_that_fits_two_entries_or_none_forgets_nothing(write, demo):
    write("add", "Redis holds the queue")
    write("add", "Redis is on port 6380")
    write("remove", fragment="Redis")
    write("remove", fragment="Postgres")
    write("remove")
    assert len(texts(demo, "shop")) == 2


def test_an_entry_is_corrected_where_it_was_saved_and_can_come_back(write, demo):
    write("add", "Use yarn")
    write("replace", "Use pnpm", "yarn", project="blog")
    assert (texts(demo, "shop"), texts(demo, "blog")) == (["Use pnpm"], [])
    write("remove", fragment="pnpm")
    write("add", "Use pnpm")
    assert texts(demo, "shop") == ["Use pnpm"]


def test_a_replacement_that_someone_already_saved_stays_theirs(write, demo):
    remember(demo, "shop", "Use pnpm")
    write("add", "Use yarn")
    write("replace", "Use pnpm", "yarn")
    write("remove", fragment="pnpm")
    assert texts(demo, "shop") == ["Use pnpm"]


def test_a_refused_entry_does_not_block_the_next(write, demo, caplog):
    write("add", "long " * 430)
    write("add", "Use pnpm")
    assert texts(demo, "shop") == ["Use pnpm"] and caplog.text.count("at most 2,000 characters") == 1


@pytest.mark.settings(allowance=5)
def test_an_empty_balance_is_named_and_writes_wait_for_credit(hermit, server, write, demo):
    write("add", "Use pnpm")
    write("add", "Lint first")
    assert "credit" in Recall(server, "shop", 8).for_turn("pnpm").problem
    hermit.user("demo", credits=1)
    write("add", "Tag releases")
    assert texts(demo, "shop") == ["Use pnpm", "Lint first", "Tag releases"]


def test_the_mirror_and_the_tool_follow_a_repository_to_its_team(hermit, server, write, demo):
    owner = hermit.user("demo", scope="admin")
    remember(demo, "shop", "Use pnpm")
    owner.api.post("/projects/shop/move", json={"team": create_team(owner, "Zed")}).raise_for_status()
    write("add", "Lint first")
    assert "is kept in zed/shop" in run_tool(server, "shop", "hermit_remember", {"text": "Tag releases"})
    assert texts(demo, "zed/shop") == ["Use pnpm", "Lint first", "Tag releases"]
    assert Recall(server, "shop", 0).for_turn("Hello").notice == "Hermit keeps the memory of shop in zed/shop"


def test_a_file_brings_its_rules_once_with_a_word_on_missing_paths(hermit, server, demo, tmp_path):
    work.lay_out(repo := repository(tmp_path / "shop"))
    remember(demo, "shop", "Rates are in billing/tax.py", paths=["billing/**"])
    recall = Recall(server, "shop", 0, Checkout(repo))
    assert "Rates" not in recall.for_turn("Hello").text
    assert "(missing in this checkout: billing/tax.py)" in recall.for_tool(["cat", work.FILE], "").text
    credit = demo.credit()
    assert recall.for_tool([work.FILE, "migrate.sh"], "").text == "" and demo.credit() == credit


def test_the_breaker_lets_a_request_through_after_its_pause():
    now = 0
    breaker = Breaker(lambda: now)
    for _ in range(5):
        breaker.check()
        breaker.failed("Down.")
    with pytest.raises(Unavailable, match="paused"):
        breaker.check()
    now += PAUSE_SECONDS
    breaker.check()
    breaker.succeeded()
    breaker.failed("Down.")
    breaker.check()


@pytest.mark.parametrize(
    "reply",
    [
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json=[]),
        httpx.Response(302, headers={"Location": "/next"}),
    ],
)
def test_another_site_at_the_address_is_an_outage_and_its_redirect_is_not_followed(reply):
    class Site(Loopback):
        def answer(self, request):
            paths.append(request.url.path)
            return reply

    paths = []
    with Site() as site, pytest.raises(Unavailable, match="something else answered"):
        Server(site.url, "key", timeout=30).tool("hermit_projects")
    assert paths == ["/mcp"]
