"""`hermit history`, on transcripts written as each host writes them."""

import json
import os
import socket
import sqlite3
import stat
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import zstandard

from hermit_cli.history.events import events_in
from hermit_cli.history.transcripts import find_transcripts
from hermit_cli.machine.folders import history_index
from hermit_cli.machine.repository import git
from tests.cli.conftest import Cli
from tests.support.agents import repository
from tests.support.transcripts import AT, HOSTS, claude, codex, conversation, write


@pytest.fixture
def cli(repo, monkeypatch):
    """With no account and no network."""
    monkeypatch.setattr(socket, "socket", None)
    for name in ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(name, raising=False)
    return Cli()


def found(cli, query):
    return [(each["host"], each["role"], each["text"]) for each in cli.json(f"history {query}")["results"]]


@pytest.fixture
def session(home):
    return home / ".claude/projects/-api/one.jsonl"


def test_the_prose_of_every_host_is_found_and_nothing_else(cli, home, repo, session):
    blocks = [{"type": "thinking", "thinking": "JWT musing"}, {"type": "text", "text": "JWT by claude"}]
    write(
        session,
        {"type": "file-history-snapshot"},
        [1],
        claude(repo, blocks, "assistant"),
        claude(repo, [{"type": "tool_result", "content": "JWT output"}]),
        claude(repo, "JWT summary", isCompactSummary=True),
        claude(repo, "<system-reminder>JWT injected</system-reminder>"),
    )
    write(
        home / ".codex/sessions/2026/03/04/rollout-a.jsonl",
        codex("session_meta", cwd=str(repo / "src")),
        codex(
            "response_item",
            type="message",
            role="user",
            content=[{"type": "input_text", "text": "JWT twice"}],
        ),
        codex("event_msg", type="user_message", message="JWT to codex"),
        codex(
            "event_msg",
            type="item_completed",
            item={"type": "AgentMessage", "content": [{"type": "Text", "text": "JWT by codex"}]},
        ),
    )
    gemini = write(
        home / ".gemini/tmp/api/chats/session-a.jsonl",
        {"sessionId": "a"},
        {"id": "1", "type": "gemini", "content": "JWT draft", "timestamp": AT},
        {"id": "1", "type": "gemini", "content": [{"text": "JWT by gemini"}], "timestamp": AT},
        {"id": "2", "type": "info", "content": "JWT notice"},
        {"id": "3", "type": "user", "content": "JWT taken back"},
        {"$rewindTo": "2"},
    )
    write(
        gemini.with_suffix(".json"), {"messages": [{"id": "0", "type": "user", "content": "JWT older form"}]}
    )
    (gemini.parents[1] / ".project_root").write_text(str(repo))
    write(
        home / ".pi/agent/sessions/--api--/a.jsonl",
        {"type": "session", "cwd": str(repo)},
        {"type": "message", "timestamp": AT, "message": {"role": "user", "content": "JWT to pi"}},
        {"type": "message", "message": {"role": "toolResult", "content": "JWT result"}},
    )

    assert sorted(found(cli, "jwt")) == [
        ("claude", "assistant", "JWT by claude"),
        ("codex", "assistant", "JWT by codex"),
        ("codex", "user", "JWT to codex"),
        ("gemini", "assistant", "JWT by gemini"),
        ("pi", "user", "JWT to pi"),
    ]


def test_a_compression_in_gemini_adds_no_turn(cli, home, repo):
    turns = [
        ("user", "Use JWT"),
        ("user", "<state_snapshot>JWT was chosen</state_snapshot>"),
        ("gemini", "Got it. Thanks for the additional context!"),
        ("user", "Use JWT"),
    ]
    records = [{"id": str(n), "type": kind, "content": text} for n, (kind, text) in enumerate(turns)]
    said_again = {"id": "9", "type": "user", "content": "Use JWT"}
    path = home / ".gemini/tmp/api/chats/session-a.jsonl"
    write(path, *records, {"$patch": {"removeIds": ["0"]}}, said_again)
    (path.parents[1] / ".project_root").write_text(str(repo))
    assert found(cli, "jwt") == [("gemini", "user", "Use JWT")]
    assert [turn["text"] for turn in cli.json("history --around 1 -n 9")["turns"]] == ["Use JWT"] * 2


def test_a_question_finds_its_passage_and_the_turns_around_it(cli, repo, session):
    answer = "Some background. " * 60 + "So we authenticate with short-lived tokens.\n\x1b[2J" + " More." * 60
    recent = (datetime.now(UTC) - timedelta(days=20)).isoformat()
    write(session, claude(repo, "Old authentication idea"), claude(repo, "What did we decide about lunch?"))
    write(session, claude(repo, answer, "assistant", timestamp=recent), claude(repo, "Good"))

    heading, text = cli.ok("history 'What did we decide about authentication last month?'").splitlines()
    assert heading == f"#3 claude · {recent[:10]} · assistant"
    assert "short-lived tokens" in text and len(text) < 340 and "\x1b" not in text
    assert [turn["id"] for turn in cli.json("history --around '#3' -n 1")["turns"]] == [2, 3, 4]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我们决定用令牌做认证", "认证方案"),
        ("認証はトークンにした", "トークン"),
        ("인증은 토큰으로 한다", "토큰"),
        ("Le déploiement \ud83d", "deploiement"),
        ("Set retry-after in api.py", """'"retry-after" AND (api.py* NEAR'"""),
    ],
)
def test_any_script_and_any_punctuation(cli, repo, session, text, query):
    write(session, claude(repo, text), claude(repo, "Unrelated 方向"))

    assert len(found(cli, query)) == 1


def test_the_index_is_private_redacted_and_holds_only_what_was_asked_for(cli, home, repo, session):
    write(session, claude(repo, "Deploy with DB_PASSWORD=tr0ub4dor-x9Qz"))
    write(session.with_name("two.jsonl"), claude(f"{repo}-other", "Deploy elsewhere"))

    assert found(cli, "deploy") == [("claude", "user", "Deploy with DB_PASSWORD=[redacted]")]
    stored = history_index().read_bytes()
    assert b"tr0ub4dor" not in stored and b"elsewher" not in stored
    assert stat.S_IMODE(history_index().stat().st_mode) == 0o600
    assert (len(found(cli, "deploy --all")), len(found(cli, "deploy"))) == (2, 1)


def test_indexing_goes_on_from_a_half_written_line(cli, repo, session):
    second = json.dumps(claude(repo, "Queue two"))
    write(session, claude(repo, "Queue one"), tail="not json\n" + second[:30])
    assert len(found(cli, "queue")) == 1
    write(session, tail=second[30:])
    assert len(found(cli, "queue")) == 2

    session.write_text("")
    write(session, *(claude(repo, f"Queue rewritten {number}") for number in range(3)))
    assert len(found(cli, "queue")) == 3
    session.unlink()
    cli.ok("history --clear")
    assert "No transcripts" in cli("history queue").stderr


def test_an_archived_and_compressed_conversation_is_still_one(cli, home, repo):
    records = codex("session_meta", cwd=str(repo)), codex("event_msg", type="user_message", message="Use SQS")
    plain = write(home / ".codex/sessions/2026/03/04/rollout-a.jsonl", *records)
    assert len(found(cli, "sqs")) == 1
    write(plain, codex("event_msg", type="agent_message", message="SQS it is"))
    (archive := home / ".codex/archived_sessions").mkdir()
    (archive / "rollout-a.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    (archive / "rollout-b.jsonl.zst").write_bytes(b"damaged")
    plain.unlink()

    assert "not valid Zstandard" in cli("history sqs").stderr
    assert len(found(cli, "sqs")) == 2


def test_bad_input_gets_one_line(cli):
    assert "words" in cli.refused("history") and "words" in cli.refused("history '?!'")
    assert "no index" in cli.refused("history --around 1")
    cli.ok("history anything")
    assert "no turn #1" in cli.refused("history --around 1")
    history_index().write_text("not a database " * 100)
    assert "--clear" in cli.refused("history anything")


@pytest.mark.parametrize("host", HOSTS)
def test_each_hosts_prompts_and_calls_are_read_once_with_their_outcomes(cli, home, repo, host):
    calls = ("make", "no rule", 2), ("rm -rf build", "", None), ("make all", "done", 0)
    conversation(host, home, repo, "Build it", *calls)

    [transcript] = find_transcripts()
    events = list(events_in(transcript))
    assert [(event.prompt or event.call.command, event.outcome) for event in events] == [
        ("Build it", None),
        ("make", "failed"),
        ("rm -rf build", "stopped"),
        ("make all", "succeeded"),
    ]
    assert "no rule" in events[1].output
    assert found(cli, "build") == [(host, "user", "Build it")]


def test_edits_are_read_with_their_text(cli, home, repo, session):
    edit = {"file_path": "a.py", "old_string": "x", "new_string": "y"}
    write(
        session,
        claude(repo, [{"type": "tool_use", "id": "1", "name": "Edit", "input": edit}], "assistant"),
        claude(repo, [{"type": "tool_result", "tool_use_id": "1", "content": "Done"}]),
    )
    patch = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch"
    write(
        home / ".codex/sessions/rollout-a.jsonl",
        codex("response_item", type="custom_tool_call", call_id="1", name="apply_patch", input=patch),
        codex("response_item", type="custom_tool_call_output", call_id="1", output="Success. Updated a.py"),
    )
    events = [event for transcript in find_transcripts() for event in events_in(transcript)]
    assert [(*event.call.edits[0][:3], event.outcome) for event in events] == [
        ("a.py", "x", "y", "succeeded")
    ] * 2


def result(content, **more):
    return {
        "message": {"content": [{"type": "tool_result", "tool_use_id": "t1", "content": content, **more}]}
    }


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (
            {
                "type": "attachment",
                "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "use Redis"},
            },
            "use Redis",
        ),
        (
            {
                "message": {
                    "content": "<command-name>/plan</command-name>\n<command-args>use Redis</command-args>"
                }
            },
            "use Redis",
        ),
        (
            result("User has answered: Redis") | {"toolUseResult": {"answers": {"Which queue?": "Redis"}}},
            "Which queue? Redis",
        ),
        (
            result("The user doesn't want to proceed. To go on, the user said:\nno Redis", is_error=True),
            "no Redis",
        ),
    ],
    ids=["while the agent works", "a command's arguments", "an answer", "a reason for refusing"],
)
def test_whatever_a_person_typed_is_found_as_theirs(cli, repo, session, record, said):
    write(session, claude(repo, "") | record)

    assert found(cli, "redis") == [("claude", "user", said)]


@pytest.mark.parametrize(
    "text",
    [
        "[Request interrupted by user]",
        "[Request interrupted by user for tool use]",
        "<task-notification>\n<status>completed</status>\n</task-notification>\nRead the output file",
    ],
)
def test_what_nobody_typed_is_not_indexed(cli, repo, session, text):
    write(session, claude(repo, text))

    assert found(cli, "interrupted output") == []


def test_a_subagents_task_is_not_the_users(cli, home, repo, session):
    task = "Find every caller of chargeCard"
    write(session.with_suffix("") / "subagents/agent-a1.jsonl", claude(repo, task, isSidechain=True))
    write(
        home / ".codex/sessions/rollout-a.jsonl",
        codex("session_meta", cwd=str(repo), source={"subagent": "review"}),
        codex("event_msg", type="user_message", message=f"{task}, please"),
    )
    gemini = write(home / ".gemini/tmp/api/chats/a/b.jsonl", {"kind": "subagent"})
    (gemini.parents[2] / ".project_root").write_text(str(repo))
    found(cli, "chargeCard")
    write(gemini, {"id": "1", "type": "user", "content": task})

    assert [role for _, role, _ in found(cli, "chargeCard")] == ["assistant"] * 3


def test_only_the_request_of_an_editors_prompt_is_indexed(cli, home, repo):
    tabs = "# Context from my IDE setup:\n\n## Open tabs:\n- invoice.py: billing/invoice.py\n\n"
    conversation("codex", home, repo, f"{tabs}## My request for Codex:\nupdate the changelog")

    assert found(cli, "invoice changelog") == [("codex", "user", "update the changelog")]


@pytest.mark.parametrize("role", ["user", "assistant"])
@pytest.mark.parametrize(
    "text",
    [
        "Why does <system-reminder> show up in the logs? Filter it in Fluentd.",
        "Rename <hermit-card> to Tile in Fluentd",
        "Style <my-card>Fluentd</my-card> in blue",
    ],
)
def test_a_tag_that_is_only_mentioned_stays_and_a_real_block_goes(cli, repo, session, role, text):
    write(session, claude(repo, f"{text}\n<system-reminder>Fluentd injected</system-reminder>", role))

    assert found(cli, "fluentd") == [("claude", role, text)]


def test_a_conversation_outlives_its_worktree_and_no_other_takes_its_place(cli, home, repo):
    worktree = repo.with_name("api-fix")
    git(repo, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", str(worktree))
    conversation("claude", home, worktree, "Use SQS")
    assert len(found(cli, "sqs")) == 1
    git(repo, "worktree", "remove", str(worktree))
    conversation("claude", home, repository(worktree), "SQS in another repository", day=5)

    assert found(cli, "sqs") == [("claude", "user", "Use SQS")]


def test_conversations_follow_a_repository_that_is_moved(cli, home, repo, monkeypatch):
    conversation("claude", home, repo, "Use SQS")
    assert len(found(cli, "sqs")) == 1
    monkeypatch.chdir(repo.rename(repo.with_name("store")))

    assert len(found(cli, "sqs")) == 1


def aged(path, days):
    os.utime(path, (time.time() - days * 24 * 3600,) * 2)
    return path


@pytest.mark.parametrize("days", [0, 40])
def test_a_transcript_that_someone_deletes_leaves_the_index(cli, home, repo, days):
    deleted = aged(conversation("claude", home, repo, "Draft my resignation to Zanzibar"), days)
    aged(conversation("claude", home, repo, "Still here", day=5), 50 if days else 0)
    assert len(found(cli, "resign")) == 1
    deleted.unlink()

    assert found(cli, "resign") == []
    assert b"anzibar" not in history_index().read_bytes()


def test_a_transcript_that_its_host_clears_out_is_still_found_after_an_upgrade(cli, home, repo):
    cleared = aged(conversation("claude", home, repo, "Use SQS"), 31)
    conversation("claude", home, repo, "SQS again", day=5)
    assert len(found(cli, "sqs")) == 2
    cleared.unlink()
    with closing(sqlite3.connect(history_index())) as index:
        index.execute("PRAGMA user_version = 1")

    assert len(found(cli, "sqs")) == 2
