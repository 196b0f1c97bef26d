"""What counts as a fix, and as the same failure."""

import pytest

from hermit_cli.learning.fixes import PATIENCE, Learner, failure_of

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"
REPORT = "\n".join([*(f"test_{n} passed" for n in range(12)), "TypeError: total is not a function"])


def learned(command, output, *steps):
    """A step is a command that passes, one with its output, or a list of files that are edited."""
    learner = Learner([], [])
    learner.failed(failure_of(command, output))
    for step in steps:
        if isinstance(step, list):
            learner.edited(step)
        else:
            learner.passed(*((step, "") if isinstance(step, str) else step))
    return learner.fixes


def answer(fixes, command, output):
    return [fix["steps"] for fix in Learner(fixes, []).failed(failure_of(command, output))]


@pytest.mark.parametrize(
    ("command", "output", "steps"),
    [
        ("python -V", "sh: python: command not found", ["python3 -V"]),
        ("pytest", "sh: pytest: command not found", ["PYTHONPATH=src uv run --frozen pytest"]),
        ("pytest", "sh: pytest: command not found", ["make check"]),
        ("npm test", "This project is configured to use pnpm", ["pnpm test"]),
        ("gh pr diff 8 --stat", "unknown flag: --stat", ["gh pr diff 8 --name-only"]),
        ("make test", REFUSED, ["docker compose up -d testdb", "make test 2>&1 | tail"]),
        ("make", "数据库未启动 请先启动 数据库", ["make db", "make"]),
        ("npm run e2e -- --ci", REFUSED, ["npm run serve -- --ci", "npm run e2e -- --ci"]),
        ("./build", "", ["./configure", "./build"]),
    ],
)
def test_a_second_try_or_a_step_before_a_rerun_is_a_fix(command, output, steps):
    assert answer(learned(command, output, "ls", "git status", *steps), command, output) == [steps]


def test_an_edit_of_settings_is_a_step():
    assert learned("make test", REFUSED, [".env"], "make test")[0]["steps"] == ["(edit .env)", "make test"]


@pytest.mark.parametrize(
    ("command", "output", "steps"),
    [
        ("make test", REFUSED, ["make test"]),
        ("make test", REFUSED, ["cargo doc", "git log"]),
        ("make test", REFUSED, ["make db", ["src/db.py"], "make test"]),
        ("make test", REFUSED, ["sh db.sh", ("make test | tail", REFUSED)]),
        ("make test", REFUSED, ["sh db.sh", "make test | grep passed"]),
        ("make test", REFUSED, ["sh db.sh", "make test &"]),
        ("make test", REFUSED, ["sh db.sh", *["ls"] * PATIENCE, "make test"]),
        ("pytest tests/a.py", REPORT, ["pytest tests/b.py"]),
        ("python a.py", REFUSED, ["python b.py"]),
        ("pytest", REPORT, ["pytest -k other"]),
        ("git commit -m x", "error: the lint step refused it", ["git commit -m x --no-verify"]),
        ("git push", "error: failed to push some refs", ["git push --force"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) and isinstance(value[-1], str) else "",
)
def test_luck_other_work_an_edit_and_getting_round_a_check_are_not(command, output, steps):
    assert learned(command, output, *steps) == []


def test_a_cause_of_the_same_kind_is_answered_and_another_is_not():
    fixes = learned("npm test", "Error: Cannot find module 'left-pad'", "npm ci", "npm test")

    assert answer(fixes, "node app.js", "Error: Cannot find module 'express'") == [["npm ci", "npm test"]]
    assert answer(fixes, "npm run build", "sh: tsc: command not found") == [["npm ci", "npm test"]]
    assert answer(fixes, "npm test", REFUSED) == []


@pytest.mark.parametrize(("output", "is_kept"), [("Error: the lockfile is not valid", False), (REPORT, True)])
def test_a_second_try_that_fails_is_dropped_unless_the_check_now_runs(output, is_kept):
    wrong = "npm test", "This project is configured to use pnpm"
    learner = Learner(learned(*wrong, "pnpm test"), [])
    learner.failed(failure_of(*wrong))
    learner.failed(failure_of("pnpm test", output))

    assert bool(learner.fixes) == is_kept
