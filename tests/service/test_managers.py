"""The service files, against stand-ins for systemd and launchd."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.setting_up import Person, end_service, files_under, kill_service, service_of, wait_for


@pytest.fixture
def person(tmp_path):
    """Their home has characters that a service file must escape."""
    person = Person(tmp_path / 'a "100%" $home')
    person.environment["XDG_RUNTIME_DIR"] = str(tmp_path)
    yield person
    person.run("setup", "--undo")
    end_service(person.home)


def put_on_path(person, program, folder):
    script = folder / program
    script.write_text(f'#!/bin/sh\nexec {sys.executable} {Path(__file__).with_name("manager.py")} "$@"\n')
    script.chmod(0o755)
    person.environment["PATH"] = f"{folder}:{person.environment['PATH']}"
    return lambda *words: subprocess.run([script, *words], env=person.environment, check=True)


@pytest.mark.parametrize(
    ("program", "manager", "file", "at_login"),
    [
        ("systemctl", "systemd", ".config/systemd/user/hermit.service", "enable"),
        ("launchctl", "launchd", "Library/LaunchAgents/hermit.serve.plist", "bootstrap"),
    ],
)
def test_the_manager_keeps_it_up_until_undone(person, port, tmp_path, program, manager, file, at_login):
    run_manager, home = put_on_path(person, program, tmp_path), person.home
    assert f"{manager} starts it again" in person.run("setup", "--yes", "--port", port)
    service, calls = service_of(home), (home / "calls").read_text()
    assert "hmt_" not in (home / file).read_text() and "XDG_RUNTIME_DIR" not in calls
    assert Path(f"/proc/{service.process().pid}/environ").read_bytes().count(b"HERMIT_") == 0

    person.run("setup")
    assert (home / "calls").read_text() == calls

    kill_service(home)
    wait_for(service.process)

    run_manager("bootout")
    wait_for(lambda: not service.process())
    run_manager(at_login)
    pid = wait_for(service.process).pid
    assert "Tuesdays" in person.session()
    assert person.status()["service"] == {"pid": pid, "data": service.data, "manager": manager}

    run_manager("bootout")
    wait_for(lambda: not service.process())
    assert "Tuesdays" in person.session("two") and (home / "supervisor.pid").exists()

    person.run("setup", "--undo")
    assert not service.process() and not (home / "supervisor.pid").exists()
    assert not [name for name in files_under(home) if "systemd" in name or "LaunchAgents" in name]


@pytest.mark.parametrize("refused", ["show-environment", "enable"])
def test_a_systemd_that_does_not_work_is_done_without(person, port, tmp_path, refused):
    put_on_path(person, "systemctl", tmp_path)
    (person.home / "refused").write_text(refused)
    assert "The next hook or command starts it" in person.run("setup", "--yes", "--port", port)
    assert not (person.home / ".config" / "systemd").exists()
    pid = person.status()["service"]["pid"]
    person.run("setup", "--yes")
    assert person.status()["service"]["pid"] == pid


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed.")
def test_systemd_finds_no_fault_in_the_unit(person, port, tmp_path):
    put_on_path(person, "systemctl", tmp_path)
    person.run("setup", "--yes", "--port", port)
    # It only reads the file, and talks to no manager.
    unit = shutil.copy(person.home / ".config/systemd/user/hermit.service", tmp_path)
    checked = subprocess.run(["systemd-analyze", "verify", unit], env={}, capture_output=True, text=True)
    assert "hermit.service" not in checked.stdout + checked.stderr and checked.returncode == 0
