"""`hermit history`, on transcripts written as each host writes them."""

import json
import socket
import stat
from datetime import UTC, datetime, timedelta

import pytest
import zstandard

from hermit_cli.machine.folders import history_index
from tests.cli.conftest import Cli

AT = "2026-03-04T10:00:00.000Z"


@pytest.fixture
def cli(repo, monkeypatch):
    """With no account and no network."""
    monkeypatch.setattr(socket, "socket", None)
    for name in ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(name, raising=False)
    return Cli()


def write(path, *records, tail=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("".join(f"{json.dumps(record)}\n" for record in records) + tail)
    return path


def claude(folder, content, role="user", **more):
    return {"type": role, "cwd": str(folder), "timestamp": AT, "message": {"content": content}, **more}


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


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


def test_indexing_goes_on_from_a_half_written_line_and_outlives_the_transcript(cli, repo, session):
    second = json.dumps(claude(repo, "Queue two"))
    write(session, claude(repo, "Queue one"), tail="not json\n" + second[:30])
    assert len(found(cli, "queue")) == 1
    write(session, tail=second[30:])
    assert len(found(cli, "queue")) == 2

    session.write_text("")
    write(session, *(claude(repo, f"Queue rewritten {number}") for number in range(3)))
    assert len(found(cli, "queue")) == 3
    session.unlink()
    assert len(found(cli, "queue")) == 3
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
