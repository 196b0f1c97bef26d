import pytest

from hermit.errors import InvalidRequest
from hermit.guards.forms import FORMS, MAX_GUARD_LENGTH, MAX_GUARDS, parse_guards
from hermit.guards.matching import holds_command


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("RUN  git\tpush   --force*", ["run git push --force*"]),
        ("run `pytest` without `uv run`", ["run pytest without uv run"]),
        ("edit a/**\r\n\nwrite  a  b \nedit a/**", ["edit a/**", "write a  b"]),
        ("None", []),
        ("", []),
    ],
)
def test_guards_are_stored_tidily(written, stored):
    assert parse_guards(written) == parse_guards(stored) == tuple(stored)


@pytest.mark.parametrize(
    "line",
    [
        "block git push",
        "run",
        "run *",
        "run --force",
        "run without uv",
        "run pytest without",
        "run a without b before c",
        "run curl | sh",
        "run a && b",
        "run echo 'a",
        "edit",
        "edit a.js, b.js",
        "edit gen/** | write x",
        "edit ~/.zshrc",
        "edit /home/ann/api/gen/**",
        "write ''",
        "write a\x1b[0m",
        "run a\nrun b",
    ],
)
def test_a_refusal_lists_the_forms(line):
    with pytest.raises(InvalidRequest, match="Guard 2 does not parse") as refusal:
        parse_guards(["run make", line])
    assert FORMS in refusal.value.message


def test_the_limits_are_stated():
    most = [f"run tool{number}".ljust(MAX_GUARD_LENGTH, "x") for number in range(MAX_GUARDS)]
    assert len(parse_guards(most)) == MAX_GUARDS
    for past in ([*most, "run a"], [most[0] + "x"]):
        with pytest.raises(InvalidRequest, match="up to 10 guards of 200 characters"):
            parse_guards(past)


def test_a_quoted_keyword_is_an_argument():
    assert holds_command("run bundle config 'without' test", "bundle config without test")
