"""The modules, functions and classes of every release still import, and take the arguments that they took."""

import importlib
import inspect
import re
import subprocess
from functools import reduce
from pathlib import Path

import pytest

from hermit.moved import MOVED

ROOT = Path(__file__).parents[2]
LINES = {line for file in Path(__file__).parent.glob("names-*.txt") for line in file.read_text().splitlines()}
NAMES = [line.split() for line in sorted(LINES)]


@pytest.mark.parametrize("line", NAMES, ids=lambda line: line[0])
def test_its_names_import_and_take_the_same_calls(line):
    module = importlib.import_module(line[0])
    for entry in line[1:]:
        name, bracket, listed = entry.rstrip(")").partition("(")
        found = reduce(getattr, name.split("."), module)
        if bracket and not isinstance(found, property):
            _assert_takes(found, listed, is_method="." in name)


def _assert_takes(function, listed, *, is_method):
    home = f"{function.__module__}:{function.__name__}"
    listed = re.sub(r"\w+", lambda old: MOVED.get(f"{home}({old[0]})", old[0]), listed)
    now = list(inspect.signature(function).parameters.values())[is_method:]
    positional = [each.name for each in now if each.kind <= each.POSITIONAL_OR_KEYWORD]
    then = re.findall(r"\w+", listed.partition("*")[0])
    assert positional[: len(then)] == then, home
    assert set(re.findall(r"\w+", listed)) <= {each.name for each in now}, home
    fixed = [each for each in now if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    assert {each.name for each in fixed if each.default is each.empty} <= set(listed.split(",")), home


def test_an_old_name_is_the_new_thing(hermit):
    scope = {}
    exec("from hermit.memories.drafts import *\nfrom hermit.http import events", scope)
    from hermit import gateway
    from hermit.memories.changes import Changes

    assert scope["draft"]("Use pnpm") == Changes("Use pnpm")
    assert scope["events"].json_reply is gateway.json_reply
    exec("from hermit.oauth.redirects import is_loopback", scope)
    assert scope["is_loopback"](uri="http://localhost:1")
    reads = hermit.runtime.reads()
    assert reads.turn_to == reads.prefetch_for


def test_the_project_uses_no_old_module():
    gone = [old for old in MOVED if ":" not in old and not MOVED[old].startswith(old)]
    lines = subprocess.run(
        ["git", "grep", "-hE", r"^\s*(from|import) hermit"], cwd=ROOT, capture_output=True, text=True
    ).stdout
    imported = set()
    for module, names in re.findall(r"from (\S+) import (.*)", lines):
        for name in names.split(", "):
            imported |= {module, f"{module}.{name}", f"{module}:{name}"}
    assert "hermit.errors" in imported
    assert imported & {*gone, *(old for old in MOVED if ":" in old)} == set()
