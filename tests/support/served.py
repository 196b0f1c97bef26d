"""`hermit serve` as a process of its own.

served.start(HERMIT_RATE_LIMIT="3")   # the variables are kept for later starts
user = served.user("user")              # or served.first_user(), with the key that was printed
served.kill(); served.start()         # the same port and data folder
served.output; served.data; served.url; served.run("admin", "grant", "user", "5")
"""

import os
import re
import subprocess
import sys
import time
from functools import cached_property

import httpx

from hermit_local import http_listener
from tests.support.users import User

HERMIT = (sys.executable, "-m", "hermit_cli")


class Served:
    def __init__(self, folder, command=HERMIT):
        self.data = folder / "data"
        self.command = command
        self.process = None
        self._log = folder / "serve.log"
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HERMIT_")
        }
        self.environment |= {"HERMIT_RATE_LIMIT": "1000000"}
        with http_listener.bind(0) as listener:
            self.port, self.url = listener.getsockname()[1], http_listener.address_of(listener)

    @property
    def output(self):
        """stdout and stderr of every start so far."""
        return self._log.read_text() if self._log.exists() else ""

    def start(self, *flags, model=False, **variables):
        self.environment |= variables
        ready_before = self.output.count("Hermit is running")
        options = ["--port", str(self.port), "--data", str(self.data), *([] if model else ["--no-model"])]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", *options, *flags],
                env=self.environment,
                cwd=self._log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 90
        while self.output.count("Hermit is running") == ready_before:
            assert self.process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.02)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def restart(self, *flags, **options):
        self.kill()
        return self.start(*flags, **options)

    def run(self, *arguments):
        """Another `hermit` command, on the same data folder."""
        command = [*self.command, *arguments, "--data", str(self.data)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=90)

    def http(self, path="", headers=None):
        return httpx.Client(
            base_url=self.url + path, headers=headers, transport=self._transport, trust_env=False, timeout=60
        )

    def user(self, name, scope="write", credits=0):
        made = self.run("admin", "key", name, "--scope", scope)
        assert made.returncode == 0, made.stderr
        if credits:
            self.run("admin", "grant", name, str(credits)).check_returncode()
        return self._holder_of(made.stdout.strip())

    def first_user(self):
        return self._holder_of(re.search(r"hmt_key_\w+", self.output)[0])

    def close(self):
        self.kill()
        self._transport.close()

    def _holder_of(self, key):
        me = self.http(headers={"Authorization": f"Bearer {key}"}).get("/api/v1/me").raise_for_status()
        return User(me.json()["account"]["login"], me.json()["account"]["id"], key, self)

    @cached_property
    def _transport(self):
        return httpx.HTTPTransport(verify=False)
