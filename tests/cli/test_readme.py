"""The README's examples are what the product really prints."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.hooks import Agent

README = (Path(__file__).parents[2] / "README.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)\n^```", README, re.DOTALL | re.MULTILINE)


def without_ids(text):
    return re.sub(r"\[[0-9a-f]{8}\]", "[id]", text)


def test_the_held_call_and_the_learned_fix_are_real(cli, repo):
    (repo / "AGENTS.md").write_text("- Never force-push.\n")
    cli.ok("import")
    first, second = Agent("claude", repo), Agent("codex", repo, "two")
    first(), second()
    error = "Error: connect ECONNREFUSED 127.0.0.1:5432"
    first.run("make test", error, fails=True)
    first.run("docker compose up -d db")
    first.run("make test")
    told = [second.run("git push -f").hold, second.run("make test", error, fails=True).context]
    assert list(map(without_ids, told)) == list(map(without_ids, blocks("text")))


@pytest.mark.model
def test_the_commands_and_the_program_run(cli, repo):
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": programs, "HERMIT_PROJECT": "shop"}
    [session], [program] = blocks("console"), blocks("python")
    *_, recalled = (
        subprocess.check_output(line.removeprefix("$ "), shell=True, env=environment, text=True)
        for line in session.split("\n")
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == "Money is stored in integer cents\n" and printed.strip() in recalled
