"""Real agent hosts, at pinned versions, kept in .cache/hosts between runs.

program = npm_install("gemini", ["@google/gemini-cli@0.72.0"]) / "gemini"
subprocess.run([program, "--version"], env=clean_environment(tmp_path / "home"))
"""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HOSTS = Path(__file__).resolve().parents[2] / ".cache" / "hosts"
NODE = "node@22.23.3"


def node_folder():
    """The folder that holds the pinned `node`. That package's install script picks the platform's build."""
    return _installed("node", [NODE], [], os.environ)


def npm_install(name, packages):
    """The folder of the packages' commands. No install script is run."""
    path = os.pathsep.join([str(node_folder()), os.environ["PATH"]])
    return _installed(name, packages, ["--ignore-scripts"], os.environ | {"PATH": path})


def pip_install(package):
    """The folder of the commands in an environment of the package's own."""
    folder = HOSTS / package.replace("-agent==", "-")
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = ["install", "--quiet", "--disable-pip-version-check", package]
        subprocess.run([folder / "bin" / "pip", *install], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def clean_environment(home):
    """Nothing of the caller's: no account, proxy or setting. Each host has switches of its own to add."""
    (scratch := home / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "TMPDIR": str(scratch),
        "PATH": os.pathsep.join([str(node_folder()), "/usr/bin", "/bin"]),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "NO_COLOR": "1",
        "DO_NOT_TRACK": "1",
        "NO_UPDATE_NOTIFIER": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def _installed(name, packages, options, environment):
    if not (npm := shutil.which("npm")):
        pytest.skip("The hosts are installed with npm, which is not on PATH.")
    (folder := HOSTS / name).mkdir(parents=True, exist_ok=True)
    record, wanted = folder / "installed", " ".join(packages)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not record.exists() or record.read_text() != wanted:
            quietly = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier"]
            command = [npm, "install", *quietly, *options, "--prefix", folder, *packages]
            subprocess.run(command, env=environment, check=True)
            record.write_text(wanted)
    return folder / "node_modules" / ".bin"
