"""A person with a scratch home folder, who runs the real `hermit` command."""

import json
import os
import pty
import queue
import signal
import subprocess
import sys
import threading
import time

from hermit.search.model import default_folder
from hermit_cli.service.record import saved_service
from hermit_cli.service.waking import stop
from hermit_local.ports import bind
from tests.support.agents import git, repository

RULES = "- Deploys go out on Tuesdays\n- Never run `git push --force`\n\n## Test\n\n```sh\nmake check\n```\n"


def free_port():
    with bind(0) as listener:
        return listener.getsockname()[1]


def wait_for(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def files_under(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def service_of(home):
    return saved_service(home / ".config" / "hermit" / "service.json")


def kill_service(home):
    """Returns the pid that it had."""
    os.kill(pid := service_of(home).process().pid, signal.SIGKILL)
    wait_for(lambda: not (process := service_of(home).process()) or process.pid != pid)
    return pid


def end_service(home):
    if service := service_of(home):
        stop(service)


class Person:
    """They have Claude Code, and a clone of acme/api with an AGENTS.md."""

    def __init__(self, folder, command=(sys.executable, "-m", "hermit_cli"), origin="acme/api"):
        self.home, self.command = folder / "home", command
        (self.home / ".claude").mkdir(parents=True)
        self.repo = repository(folder / "api", origin=f"git@code.example:{origin}.git")
        (self.repo / "AGENTS.md").write_text(RULES)
        git(self.repo, "add", "-A")
        git(self.repo, "commit", "-m", "Add rules")
        self.environment = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        self.environment |= {"HERMIT_MODEL_DIR": str(default_folder()), "AWS_EC2_METADATA_DISABLED": "true"}

    def start(self, *arguments, **streams):
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.repo, env=self.environment, text=True, **streams)

    def run(self, *arguments, given="", exits=0):
        with self.start(
            *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as run:
            said = run.communicate(given, timeout=180)[0]
        assert run.returncode == exits, said
        return said

    def status(self):
        return json.loads(self.run("status", "--json"))

    def session(self, name="one", host="claude"):
        """What the hook tells a new session."""
        return self.run("hook", host, given=json.dumps({"session_id": name, "source": "startup"}))


class Terminal:
    """Commands whose stdin is one terminal. `expect` reads on until a line that holds the words."""

    def __init__(self, person):
        self.person, self.process, self.said = person, None, ""
        self._keyboard, self._device = pty.openpty()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.end(-signal.SIGKILL)
        os.close(self._keyboard)
        os.close(self._device)

    def start(self, *arguments, answers=""):
        streams = {"stdin": self._device, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process, self.said, self._lines = self.person.start(*arguments, **streams), "", queue.Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()
        self.type(answers)
        return self

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def expect(self, words):
        while words not in (line := self._lines.get(timeout=60)):
            assert line, self.said
        return line

    def page(self):
        return self.expect("/auth/terminal?").split()[-1]

    def end(self, exits=0):
        self.process.wait(120)
        self._reader.join()
        assert self.process.returncode == exits, self.said
        return self.said

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.said += line
                self._lines.put(line)
        self._lines.put("")
