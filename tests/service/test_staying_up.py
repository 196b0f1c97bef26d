"""With no service manager, whatever needs the server starts it."""

import json
import os
import select
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import hermit
from hermit_local.ports import bind
from tests.support.memories import save
from tests.support.served import Served
from tests.support.setting_up import Terminal, files_under, free_port, kill_service, service_of, wait_for


def settings_of(person):
    files = files_under(person.home)
    return {name: content for name, content in files.items() if not name.startswith(".local")}


def test_a_second_run_changes_nothing_and_undo_keeps_the_memories(set_up, port):
    status, before, service = set_up.status(), settings_of(set_up), service_of(set_up.home)
    assert status["service"]["data"] == str(set_up.home / ".local/share/hermit") and status["credit"] is None
    set_up.run("setup")
    set_up.run("setup", f"localhost:{port}")
    assert "background server" in set_up.run("serve", exits=1)
    assert (set_up.status(), settings_of(set_up)) == (status, before)
    assert len(json.loads(set_up.run("admin", "keys", "local", "--json"))["keys"]) == 1
    assert "hmt_" not in service.log.read_text()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", port))
    set_up.run("remember", "Saved by hand")

    set_up.run("setup", "--undo")
    assert not service.process() and "Cannot reach" in set_up.run("projects", exits=1)
    assert "Saved by hand" in set_up.run("setup", "--yes") and set_up.status()["server"] == service.url


def test_parallel_sessions_after_a_crash_start_one_server_and_all_get_their_memory(set_up):
    kill_service(set_up.home)
    with ThreadPoolExecutor(3) as pool:
        assert all("Tuesdays" in said for said in pool.map(set_up.session, "abc"))
    log = service_of(set_up.home).log.read_text()
    assert log.count("Hermit is running") == 2 and "Error" not in log


def test_commands_and_mcp_connections_start_it_but_a_quiet_tool_call_does_not(set_up):
    (set_up.home / ".cursor").mkdir()
    set_up.run("setup", "--yes")
    set_up.session()
    kill_service(set_up.home)
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    assert set_up.run("hook", "claude", given=json.dumps(call | {"session_id": "one"})) == ""
    assert not service_of(set_up.home).process()
    assert "Tuesdays" in set_up.run("recall", "deploys")

    # With no HOME or other variable, as a host may pass none on.
    kill_service(set_up.home)
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    entry = json.loads((set_up.home / ".claude.json").read_text())["mcpServers"]["hermit"]
    bare = {"env": {"HOME": str(set_up.repo)}, "text": True}
    headers = json.loads(subprocess.check_output(entry["headersHelper"], shell=True, **bare))
    assert (
        "hermit_recall"
        in httpx.post(entry["url"], json=listing, headers=headers, trust_env=False, timeout=60).text
    )

    kill_service(set_up.home)
    entry = json.loads((set_up.home / ".cursor/mcp.json").read_text())["mcpServers"]["hermit"]
    assert "hermit_recall" in subprocess.check_output(
        [entry["command"], *entry["args"]], input=json.dumps(listing), **bare
    )


def test_a_program_that_takes_the_port_gets_no_key_and_setup_moves_on(set_up, port):
    key = json.loads((set_up.home / ".config/hermit/login.json").read_text())["key"]
    kill_service(set_up.home)
    with bind(port) as other:
        assert f"taken port {port}" in set_up.session() and not select.select([other], [], [], 0)[0]
        set_up.run("setup", "--yes")
        assert service_of(set_up.home).port != port and "Tuesdays" in set_up.session("two")
    assert key in (set_up.home / ".config/hermit/login.json").read_text() and not set_up.status()["problems"]


def test_an_upgrade_replaces_it(person, port, tmp_path):
    code = shutil.copytree(Path(hermit.__file__).parent, tmp_path / "installed" / "hermit")
    person.environment["PYTHONPATH"] = str(code.parent)
    person.run("setup", "--yes", "--port", port)
    old = person.status()["service"]["pid"]
    os.utime(code / "__init__.py")
    assert "Tuesdays" in person.session()
    assert person.status()["service"]["pid"] not in (old, None)


def test_it_takes_over_from_an_earlier_serve_that_is_still_running(person, tmp_path):
    served = Served(tmp_path)
    served.data, served.environment = person.home / ".local/share/hermit", person.environment
    try:
        save(served.start().first_user(), "From before", "acme/api")
        assert "Stop it first" in person.run("setup", "--yes", "--port", free_port(), exits=1)
        said = person.run("setup", "--yes")
        assert "From before" in said and "Stop your `hermit serve`" in said and served.process.poll() is None
        assert "From before" in person.session()
        served.stop()
    finally:
        served.close()
    assert "From before" in person.session("two")
    assert (status := person.status())["server"] == served.url and status["credit"] is None


def test_without_the_model_it_searches_by_keywords(person, port):
    person.environment["HERMIT_MODEL_DIR"] = str(person.repo / "AGENTS.md" / "cannot be made")
    assert "keywords only" in person.run("setup", "--yes", "--port", port)
    assert "Tuesdays" in person.run("recall", "deploys")


def test_a_damaged_folder_is_named_and_no_host_is_touched(person, port):
    (data := person.home / "data").mkdir()
    (data / "root.key").write_text("00")
    assert "has a root key but no hermit.db" in person.run(
        "setup", "-y", "--port", port, "--data", data, exits=1
    )
    assert files_under(person.home / ".claude") == {}


def test_its_log_is_bounded(set_up):
    log = service_of(set_up.home).log
    with log.open("a") as opened:
        opened.write("A warning\n" * 200_000 + "The newest\n")
    wait_for(lambda: log.stat().st_size < 1_000_000 and log.read_text().endswith("The newest\n"))


def test_its_user_manages_teams_at_a_terminal_and_an_agent_does_not(set_up):
    with Terminal(set_up) as terminal:
        assert "Created team acme" in terminal.start("team", "create", "Acme").end()
        set_up.run("logout")
        assert "as local" in terminal.start("login").end()
    assert "needs an admin key" in set_up.run("team", "invite", exits=1)
    keys = json.loads(set_up.run("admin", "keys", "local", "--json"))["keys"]
    assert all(key["expiresAt"] for key in keys if key["scope"] == "admin")
