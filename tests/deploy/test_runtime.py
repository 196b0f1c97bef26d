"""Each built function, under Lambda's own runtime client, with its own layers and nothing else."""

import json
import os
import queue
import subprocess
import threading
import time

import httpx
import pytest

from hermit_local.template import read_template
from tests.deploy.tools import REHEARSAL_PYTHON, ROOT, environment, parts_of
from tests.support.loopback import Loopback
from tests.support.served import Served

# No site-packages and no bytecode written, as on Lambda's read-only disk.
_RUNTIME_CLIENT = (REHEARSAL_PYTHON, "-S", "-B", "-m", "awslambdaric")


class RuntimeApi(Loopback):
    """Hands out one event, and keeps what is posted back."""

    def __init__(self, event):
        self._events = [event]
        self.posted = queue.Queue()
        self.finished = threading.Event()

    def answer(self, request):
        if request.method == "POST":
            self.posted.put(request)
            return httpx.Response(202, json={})
        if not self._events:
            self.finished.wait()
            return httpx.Response(410)
        headers = {
            "Lambda-Runtime-Aws-Request-Id": "1",
            "Lambda-Runtime-Deadline-Ms": str(int(time.time() + 300) * 1000),
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:000000000000:function:hermit",
            "Content-Type": "application/json",
        }
        return httpx.Response(200, headers=headers, text=self._events.pop())


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    """The table, queues and key, reached with the settings that `sam local invoke` is given."""
    served = Served(tmp_path_factory.mktemp("backend"))
    try:
        yield served.start("--expose-aws", "0")
    finally:
        served.close()


@pytest.fixture
def invoke(built_for_host, backend, tmp_path):
    settings = json.loads((backend.data / "sam-env.json").read_text())["Parameters"]
    settings["AWS_ENDPOINT_URL"] = settings["AWS_ENDPOINT_URL"].replace("host.docker.internal", "127.0.0.1")

    def reply(function, event):
        code, *layers = parts_of(function, built_for_host)
        paths = [code, *(layer / "python" for layer in layers), ROOT / ".venv-rehearsal/runtime"]
        with RuntimeApi(event.replace("$HERMIT_KEY", backend.first_user().key)) as api:
            variables = settings | {
                "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://"),
                "PYTHONPATH": os.pathsep.join(map(str, paths)),
                "HERMIT_MODEL_DIR": str(layers[-1] / "model"),
            }
            command = [*_RUNTIME_CLIENT, read_template().functions[function].handler]
            process = subprocess.Popen(command, cwd=code, env=environment("", tmp_path) | variables)
            try:
                posted = api.posted.get(timeout=120)
            finally:
                process.kill()
                process.wait()
                api.finished.set()
        assert posted.url.path.endswith("/response"), posted.content
        return json.loads(posted.content)

    return reply


@pytest.mark.parametrize("function", read_template().functions)
def test_a_built_function_answers_its_event(invoke, function):
    reply = invoke(function, (ROOT / f"events/{function}.json").read_text())
    assert reply.get("statusCode", 200) in ((404,) if function == "burns" else (200, 201)), reply
    assert not reply.get("batchItemFailures")
    assert '"isError":true' not in reply.get("body", "")


def test_the_search_layer_finds_a_memory_by_its_meaning(invoke):
    save = json.loads((ROOT / "events/rest.json").read_text())
    invoke("rest", json.dumps(save | {"body": '{"text": "Invoices are emailed to customers monthly."}'}))
    arguments = {"query": "when do we send bills to clients"}
    call = {"method": "tools/call", "params": {"name": "hermit_recall", "arguments": arguments}}
    recall = json.loads((ROOT / "events/mcp.json").read_text())
    recall["body"] = json.dumps(json.loads(recall["body"]) | call)
    assert "Invoices" in invoke("mcp", json.dumps(recall))["body"]
