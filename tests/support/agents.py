"""What surrounds an agent host in a test: a scripted model, a relay to Hermit, and a repository."""

import json
import secrets
import subprocess
import sys
import threading

import httpx
import pytest

from tests.support.loopback import Loopback
from tests.support.served import Served


class StandInModel(Loopback):
    """A chat endpoint. It makes the tool calls in `script`, a list a reply, then says "Done."."""

    def __init__(self):
        self.script = []
        self.requests = []

    @property
    def heard(self):
        """The text of the latest request."""
        contents = [message.get("content") or "" for message in self.requests[-1]["messages"]]
        parts = [[{"text": content}] if isinstance(content, str) else content for content in contents]
        return "\n".join(part["text"] for content in parts for part in content)

    @property
    def each_request(self):
        return [json.dumps(request["messages"], ensure_ascii=False) for request in self.requests]

    @property
    def tool_results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    def answer(self, request):
        if not request.url.path.endswith("/chat/completions"):
            return httpx.Response(404)
        self.requests.append(json.loads(request.content))
        calls = [
            {
                "index": index,
                "id": f"call_{len(self.requests)}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(self.script.pop(0) if self.script else [])
        ]
        delta = {"role": "assistant"} | ({"tool_calls": calls} if calls else {"content": "Done."})
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        chunk = {"id": "reply", "object": "chat.completion.chunk", "model": "stand-in", "choices": [choice]}
        stream = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        return httpx.Response(200, text=stream, headers={"Content-Type": "text/event-stream"})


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
