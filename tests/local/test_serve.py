"""`hermit serve`, as a process."""

import itertools
import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from hermit.admin.operator import make_key
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit_local.gateway import Request
from tests.support.aws import use_aws_at

MEMORIES = "/projects/acme%2Fapi/memories"


def test_every_acknowledged_write_and_its_charge_survive_kill_9(served):
    user, acknowledged, enough = served.start().first_user(), [], threading.Event()

    def write(writer):
        for number in itertools.count():
            try:
                saved = user.api.post(MEMORIES, json={"text": f"Quartz {writer} number {number}"})
            except httpx.TransportError:
                return
            acknowledged.append(saved.raise_for_status().json()["memory"]["id"])
            if len(acknowledged) >= 20:
                enough.set()

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(write, range(4))
        enough.wait(60)
        served.kill()
    assert list(writers) and enough.is_set()
    assert not any(b"Quartz" in file.read_bytes() for file in served.data.iterdir() if file.is_file())

    served.start()
    credit = user.credit()
    kept = {memory["id"] for memory in user.api.get(MEMORIES, params={"limit": 200}).json()["memories"]}
    assert kept >= set(acknowledged)
    assert credit == round(50 - 0.05 * len(kept), 2)
    assert served.output.count("claude mcp add") == 1 and "ERROR" not in served.output
    assert served.stop() == 0


def test_commands_reach_the_running_server_even_in_a_deep_folder(served, run, refusal, tmp_path):
    served.data = tmp_path / ("deep " * 30) / "data"
    served.start()
    here = ("--data", served.data)
    assert all(file.stat().st_mode & 0o077 == 0 for file in [served.data, *served.data.iterdir()])
    assert served.http().get(re.search(r"http\S+token=\w+", served.output)[0]).status_code == 200
    assert run("admin", "login", "local", *here).stdout.startswith(f"{served.url}/auth/")
    run("admin", "grant", "local", "7", *here)
    assert served.first_user().credit() == 57
    assert "Another Hermit" in refusal("serve", "--port", 0, *here)

    run("admin", "backup", tmp_path / "live.zip", *here)
    run("admin", "restore", tmp_path / "live.zip")
    assert run("admin", "login", "local").stdout.startswith(f"{served.url}/auth/")


def test_chores_are_done_in_the_background_and_a_missing_model_is_a_warning(served, tmp_path):
    (tmp_path / "a file").touch()
    served.start(model=True, HERMIT_MODEL_DIR=str(tmp_path / "a file" / "model"))
    user = served.user("demo", scope="admin")
    user.api.post(MEMORIES, json={"text": "Deploys go out on Tuesdays"})
    assert user.api.get(MEMORIES, params={"q": "deploy"}).json()["memories"]
    assert b"MEMORY#" in (served.data / "hermit.db-wal").read_bytes()
    user.api.delete("/projects/acme%2Fapi").raise_for_status()
    deadline = time.monotonic() + 60
    while any(b"MEMORY#" in file.read_bytes() for file in served.data.glob("hermit.db*")):
        assert time.monotonic() < deadline, served.output
        time.sleep(0.1)
    assert "Search uses keywords only" in served.output


def test_a_function_elsewhere_shares_the_data_through_the_exposed_emulator(served, hermit, monkeypatch):
    served.start("--expose-aws", "0")
    variables = json.loads((served.data / "sam-env.json").read_text())["Parameters"]
    port_and_secret = variables["AWS_ENDPOINT_URL"].rpartition(":")[2]
    endpoint = f"http://127.0.0.1:{port_and_secret}"
    use_aws_at(endpoint, monkeypatch)
    elsewhere = Runtime(Settings.from_environment(variables))
    headers = {"authorization": f"Bearer {make_key(elsewhere, 'demo')}"}
    save = Request("POST", f"/api/v1{MEMORIES}", list(headers.items()), b'{"text": "From a container"}')
    assert hermit.stack.respond(save, elsewhere).result().status == 201

    [memory] = served.http("/api/v1", headers).get(MEMORIES).json()["memories"]
    assert memory["text"] == "From a container"
    assert served.http().post(endpoint.rpartition("/")[0], json={}).status_code == 403


def test_no_key_is_printed_into_the_system_journal(served):
    (log := served.data.with_name("serve.log")).touch()
    served.start(JOURNAL_STREAM=f"{log.stat().st_dev}:{log.stat().st_ino}")
    assert "hmt_" not in served.output and "admin key NAME" in served.output
