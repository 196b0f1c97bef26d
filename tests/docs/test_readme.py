"""The README's examples, run as a reader would run them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import repository

README = (Path(__file__).parents[2] / "README.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


def without_ids(text):
    return re.sub(r"\[[0-9a-f]{8}\]", "[id]", text)


@pytest.mark.model
def test_the_examples_do_what_the_readme_shows(hermit, user, tmp_path):
    folder = repository(tmp_path / "shop")
    with hermit.listen() as url:
        programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {"PATH": programs, "HOME": str(tmp_path), "HERMIT_URL": url, "HERMIT_KEY": user.key}

        def run(*command):
            return subprocess.check_output(command, cwd=folder, env=environment, text=True, input="")

        [session], [program] = blocks("console"), blocks("python")
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = run("sh", "-c", command)
            assert without_ids(printed) == without_ids(shown) or not shown, command
        assert run(sys.executable, "-c", program) == "Money is stored in integer cents\n"

    start, prompt, file, failure = (
        [cell.strip(" `") for cell in row.split("|")[2:4]] for row in re.findall(r"^\|.*", README, re.M)[2:6]
    )
    assert start[1] in user.tool("hermit_context", project="shop").text
    for asked, line in [
        ({"prompt": prompt[0]}, prompt[1]),
        ({"paths": [file[0]]}, file[1]),
        ({"error": f"npm test\n{failure[0]}"}, failure[1]),
    ]:
        [handed] = user.api.post("/projects/shop/relevant", json=asked).json()["memories"]
        assert line in handed["line"]
