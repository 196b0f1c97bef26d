"""`cli` runs a command in this process, as demo, inside a clone of acme/api, with a scratch home folder."""

import json
import os
import shlex
import socket
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from hermit_cli.console import api
from hermit_cli.hosts import host_names
from hermit_cli.main import main
from hermit_local import http_listener
from tests.support.agents import repository
from tests.support.loopback import Loopback
from tests.support.memories import save
from tests.support.teams import create_team, join


class Cli:
    def __call__(self, line, input=None):
        return CliRunner().invoke(main, shlex.split(line), input=input, catch_exceptions=False)

    def ok(self, line, input=None):
        result = self(line, input)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, line, input=None):
        return json.loads(self.ok(f"{line} --json", input))

    def refused(self, line, input=None):
        """The one line that it failed with."""
        result = self(line, input)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
        return result.stderr


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, model_if_any):
    """The model is found before the home folder moves, or each test would download it."""
    for name in list(os.environ):
        if name.startswith(("HERMIT_", "XDG_", "GIT_", *(f"{host.upper()}_" for host in host_names()))):
            monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return folder


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    slept = []
    monkeypatch.setattr(api, "time", SimpleNamespace(sleep=slept.append))
    return slept


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = repository(tmp_path / "api", origin="git@code.example:acme/api.git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="module")
def front_door():
    """`hermit.listen()`, kept open between tests, as closing it takes longer than most of them."""
    listener = http_listener.bind(0)
    door = SimpleNamespace(url=http_listener.address_of(listener), stack=None)
    with http_listener.serving(listener, lambda *request: door.stack.respond(*request), door.url):
        yield door


@pytest.fixture
def url(hermit, front_door):
    front_door.stack = hermit.stack
    hermit.configure(url=front_door.url)
    return front_door.url


@pytest.fixture
def demo(hermit, url):
    return hermit.user("demo")


@pytest.fixture
def cli(url, demo, repo, monkeypatch):
    monkeypatch.setenv("HERMIT_URL", url)
    monkeypatch.setenv("HERMIT_KEY", demo.key)
    return Cli()


@pytest.fixture
def logged_in(cli, demo, monkeypatch):
    cli.ok("login", demo.key)
    monkeypatch.delenv("HERMIT_URL")
    monkeypatch.delenv("HERMIT_KEY")


@pytest.fixture
def impostor(cli, monkeypatch):
    """A server at HERMIT_URL that gives `reply(request)`, and keeps its `requests`."""

    class Impostor(Loopback):
        def answer(self, request):
            self.requests.append(request)
            return self.reply(request)

    with Impostor() as stand_in:
        stand_in.requests = []
        monkeypatch.setenv("HERMIT_URL", stand_in.url)
        yield stand_in


@pytest.fixture
def closed_url():
    """A port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def owner(hermit, cli):
    """Of the team acme, which demo is in, and whose acme/api holds "Ours" and is this checkout's."""
    create_team(user := hermit.user("owner", scope="admin"))
    join(user, hermit.user("demo", scope="admin"))
    save(user, "Ours", "acme/api~code.example")
    return user
