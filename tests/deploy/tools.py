"""SAM and ministack, as programs."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from hermit_local import http_listener
from hermit_local.template import read_document
from tests.support.aws import aws_variables

ROOT = Path(__file__).parents[2]
SAM = ROOT / ".venv-sam/bin/sam"
REHEARSAL_PYTHON = ROOT / ".venv-rehearsal/bin/python"


def parts_of(function, built):
    """The built folders of a function: its code, then its layers."""
    resources = read_document()["Resources"].items()
    [(name, declared)] = [
        (name, resource["Properties"])
        for name, resource in resources
        if f".{function}." in resource.get("Properties", {}).get("Handler", "")
    ]
    return [built / name, *(built / layer["Ref"] for layer in declared["Layers"])]


def environment(endpoint, scratch):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "HERMIT_"))
    }
    return inherited | aws_variables(endpoint) | {"DOCKER_HOST": f"unix://{scratch}/no-docker"}


class Sam:
    def __init__(self, folder):
        self.folder = folder
        # Or SAM would ask the internet for a newer release.
        (folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))

    def run(self, *arguments, endpoint="http://127.0.0.1:9", **variables):
        variables |= {"PATH": f"{SAM.parent}{os.pathsep}{os.environ['PATH']}", "SAM_CLI_TELEMETRY": "0"}
        variables |= {"__SAM_CLI_APP_DIR": str(self.folder), "SAM_CLI_POLL_DELAY": "1"}
        done = subprocess.run(
            [SAM, *arguments],
            cwd=ROOT,
            env=environment(endpoint, self.folder) | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
        return done.stdout

    def build(self, name, **variables):
        self.run("build", "--build-dir", self.folder / name, **variables)
        return self.folder / name

    def deploy(self, built, endpoint, *parameters):
        self.run(
            *("deploy", "--template-file", built / "template.yaml", "--config-file", ROOT / "samconfig.toml"),
            *("--no-confirm-changeset", "--no-resolve-s3", "--s3-bucket", "artifacts"),
            *("--parameter-overrides", *parameters),
            endpoint=endpoint,
        )


@contextmanager
def ministack(scratch):
    """Its address. It enforces IAM, and would otherwise listen on every interface and on more ports."""
    with http_listener.bind(0) as free:
        endpoint, port = http_listener.address_of(free), free.getsockname()[1]
    settings = {
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "AUTH": "true",
        "TMPDIR": str(scratch),
    }
    with (scratch / "ministack.log").open("w") as log:
        process = subprocess.Popen(
            [REHEARSAL_PYTHON, "-m", "ministack"],
            env=environment(endpoint, scratch) | settings,
            cwd=scratch,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        eventually(lambda: _answers(f"{endpoint}/_ministack/health"))
        yield endpoint
    finally:
        # The group is the one made above, and holds the functions' processes too.
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def eventually(look, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.3)
    return found


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
