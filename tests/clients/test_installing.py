"""Installed outside the checkout, Hermit does the same job."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hermit.search.model import default_folder
from tests.hosts import conftest as real_hosts
from tests.hosts.real import Claude
from tests.support import agents, secrets, work
from tests.support.memories import bullets, texts
from tests.support.served import Served
from tests.support.setting_up import end_service, free_port, kill_service

ROOT = Path(__file__).resolve().parents[2]
UV = (sys.executable, "-m", "uv")
CLIENT_PROGRAM = """
from importlib.util import find_spec
from hermit_client import Hermit

assert not any(map(find_spec, ["boto3", "cryptography", "mcp", "numpy", "pydantic"]))
with Hermit() as hermit:
    hermit.remember("acme/api", "To release: tag the commit, then push the tag", kind="procedure")
    print(hermit.recall("release", project="acme/api")[0].text)
"""

server, demo = agents.server, agents.demo
machine, proxy = real_hosts.machine, real_hosts.proxy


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


@pytest.fixture(scope="module", params=["wheel", "git"])
def location(request, repository, tmp_path_factory):
    if request.param == "git":
        return f"git+{repository.as_uri()}"
    run(*UV, "build", "--quiet", "--out-dir", folder := tmp_path_factory.mktemp("dist"), repository)
    return next(folder.glob("*.whl")).as_uri()


def install(requirement, folder):
    """The folder of its commands."""
    run(*UV, "venv", "--quiet", "--python", sys.executable, folder / "env")
    run(*UV, "pip", "install", "--quiet", "--python", folder / "env", requirement, cwd=folder)
    return folder / "env" / "bin"


def test_the_client_works_without_the_servers_dependencies(location, demo, tmp_path):
    programs, home = install(f"hermit-memory @ {location}", tmp_path), tmp_path / "home"
    work.lay_out(repo := agents.repository(tmp_path / "api", origin="git@code.example:acme/api.git"))
    environment = {"HOME": str(home), "PATH": f"{programs}:/usr/bin:/bin"}

    def shell(line, given=""):
        return subprocess.check_output(line, shell=True, input=given, cwd=repo, env=environment, text=True)

    assert ".[local]" in shell("hermit setup --yes 2>&1 || true")
    shell(f"hermit login --url {demo.instance.url}", demo.key)
    assert "tag the commit" in shell("python -", CLIENT_PROGRAM)

    assert "Wrote" in shell("hermit skills")
    [skill] = repo.glob(".agents/skills/*/SKILL.md")
    assert "tag the commit" in skill.read_text()

    for host, folder in (("hermes", ".hermes/plugins/hermit"), ("pi", ".pi/agent/extensions/hermit")):
        shell(f"hermit connect {host}")
        assert files_in(home / folder) == files_in(ROOT / "integrations" / host)
        shell(f"hermit connect {host} --undo")
        assert not (home / folder).exists()

    (home / ".claude").mkdir()
    assert "tag the commit" in shell("hermit setup --yes")
    status = json.loads(shell("hermit status --json"))
    assert (status["memories"], status["connected"]) == (1, {"Claude Code": "work"})

    hooks = json.loads((home / ".claude" / "settings.json").read_text())["hooks"]

    def hook(event, **fields):
        given = {"session_id": "one", "hook_event_name": event, **fields}
        return shell(hooks[event][0]["hooks"][0]["command"], json.dumps(given))

    assert "tag the commit" in hook("SessionStart")
    agents.remember(demo, "acme/api", work.RULE)
    assert work.RULE in hook("UserPromptSubmit", prompt=work.PROMPT)

    # The server tells such a key from a signature with a library that the client lacks.
    said = f"We chose marmalade for {secrets.make('solana_base58', random.Random(0))} on Monday"
    turn = {"type": "user", "cwd": str(repo), "message": {"content": said}}
    (transcript := home / ".claude" / "projects" / "api" / "one.jsonl").parent.mkdir(parents=True)
    transcript.write_text(json.dumps(turn) + "\n")
    [found] = json.loads(shell("hermit history marmalade --json"))["results"]
    assert found["text"] == "We chose marmalade for [redacted] on Monday"


def files_in(folder):
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.is_file() and file.stem != "hermit-command"
    }


def test_an_installed_hermit_serves_and_survives_a_kill(location, tmp_path):
    served = Served(tmp_path, [str(install(f"hermit-memory[local] @ {location}", tmp_path) / "hermit")])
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


def test_setup_gives_a_real_host_its_memory_also_after_a_kill(location, machine, tmp_path):
    hermit, rule = (
        install(f"hermit-memory[local] @ {location}", tmp_path) / "hermit",
        "Deploy on Tuesdays only",
    )
    # Claude Code does not read this file itself.
    (machine.repo / ".cursorrules").write_text(f"- {rule}\n")
    machine.environment["HERMIT_MODEL_DIR"] = str(default_folder())
    machine.write(".claude/settings.json", '{\n  "theme": "dark"\n}\n')
    settings, servers = machine.home / ".claude" / "settings.json", machine.home / ".claude.json"
    before = settings.read_bytes()
    with Claude.Model() as model:
        claude = Claude(machine, model)
        try:
            assert rule in machine.run(hermit, "setup", "--yes", "--port", str(free_port()))
            assert rule in claude.converse("Hello")[0]
            killed = kill_service(machine.home)
            assert rule in claude.converse("Hello")[0]
            assert "hermit_recall" in json.dumps(model.requests[-1])
            assert json.loads(machine.run(hermit, "status", "--json"))["service"]["pid"] not in (killed, None)
            machine.run(hermit, "setup", "--undo")
        finally:
            end_service(machine.home)
        assert settings.read_bytes() == before and "hermit" not in json.loads(servers.read_text()).get(
            "mcpServers", {}
        )
        assert rule not in claude.converse("Hello")[0]
