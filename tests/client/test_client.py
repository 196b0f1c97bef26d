"""The Python client, sync and async, against a real listener."""

import asyncio
import inspect
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import httpx
import pytest

import hermit_client
from hermit_client import AsyncHermit, Hermit, operations
from tests.support.loopback import Loopback
from tests.support.memories import fill, texts

GUIDE = Path(__file__).parents[2] / "docs" / "python.md"


class Awaited:
    """An AsyncHermit that a test can call as it does a Hermit."""

    def __init__(self, runner, client):
        self.runner, self.client = runner, client

    def __getattr__(self, name):
        async def finish(result):
            return [each async for each in result] if inspect.isasyncgen(result) else await result

        return lambda *given, **named: self.runner.run(finish(getattr(self.client, name)(*given, **named)))


@pytest.fixture
def url(hermit, user, tmp_path, monkeypatch):
    with hermit.listen() as url:
        for name, value in {"HERMIT_URL": url, "HERMIT_KEY": user.key, "XDG_CONFIG_HOME": tmp_path}.items():
            monkeypatch.setenv(name, str(value))
        yield url


@pytest.fixture
def waits(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(Hermit, "_wait", lambda _, wait: slept.append(wait.seconds))
    monkeypatch.setattr(
        "anyio.sleep", lambda seconds: sleep(seconds) if seconds >= 1 else asyncio.sleep(seconds)
    )
    return slept


@pytest.fixture(params=["sync", "async"])
def connect(request, waits):
    opened = []
    with asyncio.Runner() as runner:

        def connect(*given, **named):
            is_sync = request.param == "sync"
            opened.append(
                Hermit(*given, **named) if is_sync else Awaited(runner, AsyncHermit(*given, **named))
            )
            return opened[-1]

        yield connect
        for client in opened:
            client.close() if request.param == "sync" else client.aclose()


@pytest.fixture
def flaky(user):
    """A proxy that carries each request out, but answers as `replies` says while there are any."""

    class Flaky(Loopback):
        def answer(self, request):
            sent = {name: value for name, value in request.headers.items() if name == "idempotency-key"}
            reply = self.replies.pop(0) if self.replies else None
            if reply and reply.status_code == 429:
                return reply
            real = user.http().request(
                request.method, request.url.raw_path.decode(), content=request.content, headers=sent
            )
            return reply or httpx.Response(real.status_code, content=real.content)

    with Flaky() as proxy:
        proxy.replies = []
        yield proxy


def test_a_memorys_whole_life(url, connect):
    client = connect()
    saved = client.remember(
        "https://me:pw@code.example/acme/api.git", "Use Jest", expires=date(2099, 1, 1)
    ).memory
    changed = client.update(f"[{saved.id}]", text="Use Vitest", pinned=True, paths=["tests/**"])

    assert (saved.project, saved.expires_at.year, changed.paths) == ("acme/api", 2099, ("tests/**",))
    assert client.get(saved.id) == changed and len(client.history(saved.id)) == 2
    assert [(each.id, each.match) for each in client.recall("vitest", project="acme/api")] == [
        (saved.id, "strong")
    ]
    assert client.recall("vitest", pinned=False) == []
    assert "Use Vitest" in client.context("acme/api", paths=["tests/a.py"]).text
    assert [(each.ref, each.memories) for each in client.projects()] == [("acme/api", 1)]
    client.forget(saved.id)
    with pytest.raises(hermit_client.NotFound):
        client.forget(saved.id)
    client.delete_project("acme/api")
    assert client.projects() == []


def test_a_sync_is_confirmed_and_its_clashes_settled(url, connect):
    client = connect()
    first, *_ = client.import_rules("shop", "- Use pnpm\n- Be brief\n- Be kind", "AGENTS.md", sync=True).ids
    client.update(first, text="Use bun")
    with pytest.raises(hermit_client.Conflict, match="retire 2 of the 3"):
        client.import_rules("shop", "- Use pnpm 9", "AGENTS.md", sync=True)
    client.import_rules("shop", "- Use pnpm 9", "AGENTS.md", sync=True, confirm=True, prefer="file")
    assert [each.text for each in client.export("shop") if not each.retired] == ["Use pnpm 9"]


def test_pythons_own_values_are_sent_or_refused_by_name(url, connect, user):
    client = connect()
    (saved,) = client.remember_many("shop", {"text": "No network", "paths": {Path("tests/a.py")}})
    assert saved.memory.paths == ("tests/a.py",)
    with pytest.raises(hermit_client.InvalidRequest, match="bytes"):
        client.remember("shop", b"Use pnpm")
    with pytest.raises(hermit_client.InvalidRequest, match="`pin`"):
        client.remember_many("shop", [{"text": "Use pnpm", "pin": True}])
    assert texts(user) == ["No network"]


def test_iterators_fetch_every_page(url, connect, user, monkeypatch):
    monkeypatch.setattr(operations, "_PAGE_SIZE", 2)
    fill(user, [{"text": f"Rule {n}", "createdAt": f"2020-01-0{n}T00:00:00Z"} for n in range(1, 6)])
    client = connect()

    assert [each.text for each in client.memories("shop")] == texts(user)[::-1]
    assert [each.text for each in client.export("shop")] == texts(user)


def test_lost_answers_and_rate_limits_neither_save_twice_nor_fail(flaky, connect, user, waits):
    client, lost = connect(flaky.url, user.key), httpx.Response(503)
    flaky.replies = [httpx.Response(429, headers={"Retry-After": "7"}), lost]
    saved = client.remember("shop", "One")
    flaky.replies = [lost]
    assert client.update(saved.memory.id, text="Two", version=1).version == 2
    flaky.replies = [lost]
    ids = [each.memory.id for each in client.remember_many("shop", ["Three", "Four"])]
    flaky.replies = [lost]
    client.forget_many("shop", ids)

    assert not saved.duplicate and waits[:2] == [7, 2]
    assert (texts(user), user.credit()) == (["Two"], 49.8)


def test_each_refusal_has_its_class(url, connect, hermit):
    for kind, call in {
        hermit_client.Unauthorized: lambda: connect(url, "hmt_key_wrong").projects(),
        hermit_client.InvalidRequest: lambda: connect().remember("shop", " "),
        hermit_client.TooLarge: lambda: connect().remember_many("shop", ["x"] * 41),
        hermit_client.Forbidden: lambda: connect(key=hermit.user("demo", "read").key).remember("shop", "x"),
    }.items():
        with pytest.raises(kind):
            call()
    hermit.configure(rate_limit=1)
    with pytest.raises(hermit_client.RateLimited) as refusal:
        connect(retrying=False).projects()
    assert 0 < refusal.value.retry_after <= 60


def test_the_guides_examples_run_without_the_servers_packages(url):
    examples = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    blocked = "import sys; sys.modules.update(dict.fromkeys(['boto3', 'pydantic', 'numpy', 'cryptography']))"
    done = subprocess.run(
        [sys.executable, "-c", "\n".join([blocked, *examples])], capture_output=True, text=True
    )

    assert (len(examples), done.stderr) == (3, "")
    assert "Deploy on push to main strong" in done.stdout and "Tests run on Vitest" in done.stdout
