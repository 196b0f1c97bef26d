"""`hermit learn`, on transcripts written as each host writes them."""

import json
import random
import re

import pytest

from hermit_cli.commands import learn
from hermit_cli.learning import sessions
from hermit_cli.machine.folders import state_folder
from tests.support.transcripts import HOSTS, conversation, write

RULE = "Never run migrations against the staging database"
FIX = "If `make test` fails with `Error: connection refused on port 5432`, run `make db` first."
MENDED = (
    ("make test", "Error: connection refused on port 5432", 2),
    ("make db", "", 0),
    ("make test", "ok", 0),
)


@pytest.fixture
def past(home, repo):
    conversation("claude", home, repo, "Add a login page", f"ok. {RULE}", *MENDED, "commit and push")
    conversation("codex", home, repo, "don't run the migrations against staging", "commit and push", day=5)
    conversation("claude", home, repo.with_name("blog"), "Always write in French", day=6)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(learn, "_has_terminal", lambda: True)


def listed(cli):
    return [lesson["text"] for lesson in cli.json("learn")["lessons"]]


def saved(cli, project="acme/api"):
    return [(each["kind"], each["text"]) for each in cli.json(f"recall -p {project}")["memories"]]


def test_lessons_are_listed_best_first_and_nothing_is_saved_without_a_terminal(cli, past):
    first, second = cli.json("learn")["lessons"]
    assert first == {"type": "remark", "text": RULE, "sessions": 2, "lastAt": "2026-03-05T10:00:00.000Z"}
    assert (second["text"], second["sessions"]) == (FIX, 1)
    assert cli.ok("learn", "y\ny\n").splitlines()[0] == f"{RULE} (said in 2 sessions, last on 2026-03-05)"
    assert cli.json("projects")["projects"] == []


def test_one_fix_in_every_host_is_one_lesson(cli, home, repo):
    for day, host in enumerate(HOSTS, 1):
        conversation(host, home, repo, ("make", "", None), *MENDED, day=day)

    assert [(each["text"], each["sessions"]) for each in cli.json("learn")["lessons"]] == [(FIX, len(HOSTS))]


def test_each_is_saved_or_edited_and_then_not_listed_again(cli, past, terminal):
    cli.ok("learn", "e\nNever migrate staging by hand\nm\ny\n")

    assert saved(cli) == [("lesson", FIX)]
    assert saved(cli, "@me") == [("preference", "Never migrate staging by hand")]
    assert listed(cli) == []


def test_a_skip_stays_skipped_when_it_is_said_again_and_enter_decides_nothing(
    cli, home, repo, past, terminal
):
    cli.ok("learn", "n\n\n")
    conversation("pi", home, repo, "Remember: never run migrations on staging", day=7)

    assert listed(cli) == [FIX]
    assert cli.json("projects")["projects"] == []


def test_a_second_run_reads_only_what_is_new_and_forgets_what_was_deleted(cli, home, repo, past, monkeypatch):
    listed(cli)
    read, events_in = [], sessions.events_in
    monkeypatch.setattr(
        sessions, "events_in", lambda transcript: read.append(transcript.path) or events_in(transcript)
    )
    new = conversation("pi", home, repo, "Always squash the zebra commits", day=7)

    assert len(listed(cli)) == 3 and read == [str(new)]
    new.unlink()
    assert len(listed(cli)) == 2


def test_secrets_are_neither_shown_nor_kept(cli, home, repo):
    secret = "tr0ub4dor-x9Qz"
    calls = (
        (f"DB_PASSWORD={secret} make seed", f"Error: DB_PASSWORD={secret} needs a host", 1),
        (f"DB_PASSWORD={secret} HOST=db make seed", "", 0),
    )
    conversation("claude", home, repo, f"Always deploy with DB_PASSWORD={secret} set", *calls)

    shown = cli.ok("learn")
    assert shown.count("[redacted]") == 4 and secret not in shown
    assert not any(secret.encode() in path.read_bytes() for path in state_folder().rglob("*.db"))


def damaged(value, draw):
    if draw.random() < 0.08:
        return draw.choice([None, 7, True, [], {}, [None], "", "\ud83d\0", {"text": 1}])
    if isinstance(value, dict):
        return {name: damaged(part, draw) for name, part in value.items()}
    return [damaged(part, draw) for part in value] if isinstance(value, list) else value


@pytest.mark.parametrize("host", HOSTS)
def test_records_of_another_shape_are_passed_over(cli, home, repo, host):
    path, draw = conversation(host, home, repo, RULE, *MENDED), random.Random(1)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for round_ in range(150):
        renamed = json.loads(re.sub(r'"id(?=\d)', f'"{round_}-', json.dumps(records)))
        write(path, *(damaged(record, draw) for record in renamed))

    assert RULE in listed(cli)
    assert cli.json("history migrations")["results"]
