"""Installed outside the checkout, Hermit does the same job."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.memories import bullets, texts
from tests.support.served import Served

ROOT = Path(__file__).resolve().parents[2]
UV = (sys.executable, "-m", "uv")


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, timeout=900)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that what is not committed yet is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "-z"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: name and (ROOT / name).exists(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Snapshot"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_hermit_serves_and_survives_a_kill(repository, tmp_path, source):
    if source == "wheel":
        run(*UV, "build", "--quiet", "--out-dir", tmp_path / "dist", repository)
        location = next((tmp_path / "dist").glob("*.whl")).as_uri()
    else:
        location = f"git+{repository.as_uri()}"
    run(*UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "env")
    run(
        *UV,
        "pip",
        "install",
        "--quiet",
        "--python",
        tmp_path / "env",
        f"hermit-memory[local] @ {location}",
        cwd=tmp_path,
    )

    served = Served(tmp_path, [str(tmp_path / "env" / "bin" / "hermit")])
    try:
        user = served.start().first_user()
        assert "Imported 3" in user.tool("hermit_import", project="shop", text=bullets(3)).text
        assert "Rule number 2" in user.tool("hermit_recall", query="rule 2").text
        for page in ("/", "/docs", "/static/app.css", "/auth/sign-in", "/api/v1/openapi.json"):
            assert served.http().get(page).status_code == 200, page
        served.restart()
        assert len(texts(user)) == 3
    finally:
        served.close()
