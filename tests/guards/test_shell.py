"""Commands are only ever text here. None is run."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermit.errors import InvalidRequest
from hermit.guards.deriving import derive
from hermit.guards.forms import parse_guards
from hermit.guards.matching import holds_command
from hermit.guards.shell import commands
from hermit.guards.writers import changes_by

GUARD, MISTAKE = "run git push --force", "git push --force"
PIECES = [
    *"'\"\\$`;&|()<>{}#= \n\t*",
    "<<",
    "$(",
    "EOF",
    "case ",
    "[[ ",
    "sudo ",
    "bash -c ",
    "eval ",
    MISTAKE,
]
PROSE = [
    "Never ",
    "run ",
    "use ",
    "edit ",
    "write ",
    " without ",
    " before ",
    ", not ",
    "`a/b`",
    "`npm`",
    ". ",
]

seeded = settings(derandomize=True, database=None, max_examples=300, deadline=None)
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)


def test_a_command_has_its_words_wrappers_files_and_folder():
    _, command = commands("cd web && CI=1 uv run pytest -k 'a b' 2>&1 >>\"my log\" <<< text")
    assert command.wrappers == (["CI=1"], ["uv", "run"])
    assert command.words == ["pytest", "-k", "a b"]
    assert (command.redirections, command.folder, command.input) == ([(">>", "my log")], "web", "text")


def test_a_subshell_keeps_its_folder_to_itself():
    found = commands("cd a; (cd b; ls); echo $(cd c; ls); ls")
    assert [each.folder for each in found if each.words == ["ls"]] == ["a/b", "a/c", "a"]


@pytest.mark.parametrize(
    "rest", ["<<a " * 40_000, "x" * 5_000_000, "$(" * 100_000, '"$(' * 100_000, "eval " * 100_000], ids=len
)
def test_what_comes_before_an_endless_line_still_counts(rest):
    assert holds_command(GUARD, f"{MISTAKE}; {rest}")


@pytest.mark.parametrize(
    "start", ["echo a && " * 70_000, "cat <<EOF\n" + "a line of text\n" * 300_000 + "EOF\n"], ids=len
)
def test_the_end_of_a_long_line_counts(start):
    assert holds_command(GUARD, start + MISTAKE)


@seeded
@given(noise)
def test_data_never_holds_and_hides_nothing(text):
    text = f"{text} {MISTAKE}"
    escaped = "".join(f"\\{mark}" if mark in '"\\$`' else mark for mark in text)
    for data in (
        f"echo {shlex.quote(text)}",
        f'echo "{escaped}"',
        f"ls # {' '.join(text.split())}",
        f"cat <<'THE_END'\n{text}\nTHE_END",
        f"cat <<THE_END\n{escaped}\nTHE_END",
    ):
        assert not holds_command(GUARD, data)
        assert holds_command(GUARD, f"{data}\n{MISTAKE}")


@seeded
@given(st.lists(noise, max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    assert [each.words for each in commands(shlex.join(["echo", *words]))] == [["echo", *words]]


@seeded
@given(st.lists(st.sampled_from(PROSE) | noise, max_size=8).map("".join))
def test_any_text_is_read_or_refused(text):
    assert all(change.file for change in changes_by(commands(text)))
    assert parse_guards(derive(text)) == derive(text)
    try:
        guards = parse_guards(f"run {text}")
    except InvalidRequest:
        return
    assert parse_guards(guards) == guards
    assert not any(holds_command(guard, f"# {MISTAKE}") for guard in guards)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("echo a > b 2>/dev/null < c", ["b"]),
        ("cd src && cat <<EOF | tee -a a /tmp/b\ntext\nEOF", ["src/a", "/tmp/b"]),
        ("sed -i '' s/a/b/ c d; sed -n p e", ["c", "d"]),
        ("sed -Ei.bak -e s/a/b/ -e s/c/d/ e; perl -pi -e s/a/b/ f", ["e", "f"]),
        ("cp a b; mv c d; rm -f e; git rm f; git rm --cached g; git add h", ["b", "c", "d", "e", "f"]),
        ("echo 'a > b' > $OUT; cat c", []),
    ],
)
def test_plain_writers_change_files(line, files):
    assert [change.file for change in changes_by(commands(line))] == files
