"""The modules, functions and classes of 1.0.0 still import, and take the arguments that they took."""

import importlib
import inspect
import re
import subprocess
from functools import reduce
from pathlib import Path

import pytest

from hermit.moved import MOVED

ROOT = Path(__file__).parents[2]
# A line for each module: its public names, a function's with its parameters. `=` marks a default.
NAMES = [line.split() for line in Path(__file__).with_name("names-1.0.0.txt").read_text().splitlines()]


@pytest.mark.parametrize("line", NAMES, ids=lambda line: line[0])
def test_its_names_import_and_take_the_same_calls(line):
    module = importlib.import_module(line[0])
    for entry in line[1:]:
        name, bracket, listed = entry.rstrip(")").partition("(")
        found = reduce(getattr, name.split("."), module)
        if bracket and not isinstance(found, property):
            signature, own = inspect.signature(found), [None] * ("." in name)
            parameters = [each for each in listed.split(",") if each]
            positional = listed.partition("*")[0].replace("=", "").strip(",")
            assert ",".join(list(signature.parameters)[len(own) :]).startswith(positional), entry
            signature.bind(*own, **{each: None for each in parameters if each[-1] not in "=*"})
            signature.bind_partial(*own, **{each.rstrip("="): None for each in parameters if each != "*"})


def test_an_old_name_is_the_new_thing(hermit):
    scope = {}
    exec("from hermit.memories.drafts import *\nfrom hermit.http import events", scope)
    from hermit import gateway
    from hermit.memories.changes import Changes

    assert scope["draft"]("Use pnpm") == Changes("Use pnpm")
    assert scope["events"].json_reply is gateway.json_reply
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
