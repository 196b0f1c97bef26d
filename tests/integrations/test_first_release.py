"""Hooks that 1.0.0 set up, against today's server. Its plugins are tested in their hosts, in tests/hosts."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import first_release
from tests.support.agents import remember, repository

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
COMMANDS = "cd app\n# needs the database\nmake test"
# That release gives up after 2.3 seconds, its own imports included, which a busy machine can use up.
PATIENT = "import hermit_cli.hook\nhermit_cli.hook._WORKING_SECONDS = 60\n"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    path = first_release.python_path(folder)
    (folder / "cli" / "sitecustomize.py").write_text(PATIENT)
    return {"PYTHONPATH": path}


@pytest.mark.without_model
def test_its_hooks_load_memory_before_and_after_the_command_is_upgraded(hermit, old, tmp_path):
    repo, home = repository(tmp_path / "api", origin="git@code.example:acme/api.git"), tmp_path / "home"
    remember(user := hermit.user("user"), "acme/api", "Never push to main")
    remember(user, "acme/api", COMMANDS, kind="procedure")

    with hermit.listen() as url:
        new = {"PATH": os.environ["PATH"], "HOME": str(home), "HERMIT_URL": url, "HERMIT_KEY": user.key}

        def run(command, environment):
            return subprocess.check_output(
                command, shell=isinstance(command, str), input="{}", cwd=repo, env=environment, text=True
            )

        for client, name in HOOK_FILES.items():
            run([sys.executable, "-m", "hermit_cli", "connect", client], new | old)
            # Only that release sets up one hook alone.
            [[entry]] = json.loads((home / name).read_text())["hooks"].values()
            [hook] = entry.get("hooks", [entry])
            for environment in (new | old, new):
                answer = json.loads(run(hook["command"], environment))
                text = answer.get("additional_context") or answer["hookSpecificOutput"]["additionalContext"]
                assert "Never push to main" in text and COMMANDS.replace("\n", "\n    ") in text
