"""What surrounds an agent host in a test: a relay to Hermit, and a repository."""

import secrets
import subprocess
import sys
import threading

import httpx
import pytest

from tests.support.loopback import Loopback
from tests.support.served import Served

SECRETS = [
    "mysql -u root -pTr0ub4dor3x",
    "curl -u admin:Tr0ub4dor3x",
    "DB_PASSWORD=Tr0ub4dor",
    "Authorization: Bearer 9f8Kq2LmZx7Vb4Nc1Rt6Yw3H",
]


class Relay(Loopback):
    """Records what is sent to Hermit. Set `broken` to answer 502, or clear `flowing` to hold requests."""

    def __init__(self, served):
        self.requests = []
        self.broken = False
        self.loses_answers = False
        self.flowing = threading.Event()
        self.flowing.set()
        self._hermit = served.http()

    @property
    def sent(self):
        return "\n".join(f"{request.url} {request.content.decode()}" for request in self.requests)

    def answer(self, request):
        self.requests.append(request)
        self.flowing.wait(60)
        if not self.broken:
            headers = {name: value for name, value in request.headers.items() if name != "host"}
            reply = self._hermit.request(
                request.method, request.url.raw_path.decode(), headers=headers, content=request.content
            )
            if not self.loses_answers:
                return httpx.Response(reply.status_code, content=reply.content)
        return httpx.Response(502, text="Bad gateway")


def start_warm(served):
    """On a busy machine, a server's first tool call can take longer than a plugin waits."""
    user = served.start().first_user()
    user.tool("hermit_remember", project="warm-up", text="Warm")
    user.tool("hermit_recall", query="warm")
    return served


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    served = start_warm(Served(tmp_path_factory.mktemp("hermit")))
    yield served
    served.close()


@pytest.fixture
def demo(server):
    return server.user(f"demo-{secrets.token_hex(4)}")


@pytest.fixture
def relay(server):
    with Relay(server) as relay:
        yield relay
        relay.flowing.set()


def connect(environment, *arguments):
    command = [sys.executable, "-m", "hermit_cli", "connect", *arguments]
    return subprocess.check_output(command, env=environment, text=True)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder, **remotes):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    for name, url in remotes.items():
        git(folder, "remote", "add", name, url)
    return folder


def remember(user, project, text, **more):
    saved = user.api.post(f"/projects/{project}/memories", json={"text": text, **more})
    return saved.raise_for_status().json()["memory"]["id"]


def memories(user, project):
    """Oldest first."""
    return user.api.get(f"/projects/{project}/memories").json().get("memories", [])[::-1]


def texts(user, project):
    return [memory["text"] for memory in memories(user, project)]
