"""Release 1.0.0's own code, from this repository's history, for running against today's server."""

import os
import subprocess
from pathlib import Path

import pytest

COMMIT = "10d018b"
ROOT = Path(__file__).resolve().parents[2]


def unpack(part, folder):
    """Puts what that folder of the release held into `folder`."""
    archive = subprocess.run(["git", "archive", f"{COMMIT}:{part}"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"Release 1.0.0 is read from commit {COMMIT}, which is not in this copy's git history.")
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def python_path(folder):
    """A value for PYTHONPATH under which `python -m hermit_cli` is that release's."""
    return os.pathsep.join(str(unpack(part, folder / part)) for part in ("cli", "shared"))
