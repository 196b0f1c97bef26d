"""The hooks during the work. Most run in this process; test_command.py runs the command itself."""

import json
import os
import random
import subprocess
import sys

import httpx
import pytest

from hermit_cli.machine.choices import Choices, save_choices
from hermit_cli.machine.folders import history_index, state_folder
from hermit_cli.machine.repository import other_names, project_name
from hermit_cli.session import turn
from hermit_cli.session.searches import MAX_SEARCH, search_for_error, search_for_prompt
from hermit_cli.session.typed import typed
from tests.support import secrets, work
from tests.support.agents import git, remember, repository
from tests.support.hooks import HOSTS, Agent

ERROR = "Error: the schema lock is held"
PATCH = f"*** Begin Patch\n*** Update File: {work.FILE}\n@@\n-a\n+b\n*** End Patch"


def test_a_scoped_rule_that_is_saved_during_the_session_comes_with_its_file(host, demo):
    claude = host()
    remember(demo, "acme/api", "Never drop a column", paths=["db/**"])
    claude.prompt("Tidy the imports of the mailer")
    assert "Never drop a column" in claude.read("db/a.sql").context


def test_a_scoped_rule_that_the_agent_saves_counts_from_its_next_call(host, demo):
    claude = host()
    remember(demo, "acme/api", "Never drop a column", paths=["db/**"])
    claude("PostToolUse", tool_name="mcp__hermit__hermit_remember")
    assert "Never drop a column" in claude.read("db/a.sql").context


def test_a_corrected_rule_comes_again_once(host, demo):
    old = remember(demo, "acme/api", "Deploy on Fridays")
    claude = host()
    remember(demo, "acme/api", "Never deploy on Fridays", replaces=old)
    first, second = (claude.prompt("Deploy this on Friday") for _ in range(2))
    assert "Never deploy on Fridays" in first and second == ""


def test_a_lesson_from_the_start_comes_again_at_its_error(host, demo):
    remember(demo, "acme/api", work.FIX, kind="lesson")
    claude = host()
    assert work.FIX in claude.opening
    assert claude.run(work.COMMAND, ERROR, fails=True).context.count(work.FIX) == 1


NOTIFICATION = "<task-notification>\n<result>No, we always use tabs here</result>\n</task-notification>"


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": f"{NOTIFICATION}\nRead the output file to retrieve the result: /tmp/b1.output"},
        {"prompt": f"[SYSTEM NOTIFICATION - NOT USER INPUT]\n{NOTIFICATION}"},
        {"prompt": work.PROMPT, "source": "loop_wakeup"},
        {"prompt": work.PROMPT, "limit": 0},
        {"prompt": "yes, do that one"},
    ],
)
def test_a_prompt_that_cannot_get_an_answer_makes_no_request(host, sent, fields):
    claude = host()
    del sent[:]
    assert (claude("UserPromptSubmit", **fields), sent) == ("", [])


@pytest.mark.parametrize(
    "first", ["", "## Active file: billing/a.py\n\n## Active selection of the file:\nrefund(cents)\n\n"]
)
def test_only_the_request_of_an_editors_prompt_is_searched(host, sent, first):
    tabs = f"# Context from my IDE setup:\n\n{first}## Open tabs:\n- invoice.py: billing/invoice.py\n\n"
    host("codex").prompt(f"{tabs}## My request for Codex:\nupdate the changelog")
    assert sent[-1]["prompt"] == "update the changelog"


def test_a_start_only_host_gets_nothing_else(host, repo, sent):
    save_choices("claude", Choices(start_only=True))
    assert "Never push" in host().opening
    del sent[:]
    assert (Agent("claude", repo, "two").read(work.FILE).context, sent) == ("", [])


def test_a_scoped_rules_file_counts_as_loaded_only_when_claude_code_reads(host, cli, repo):
    (rules := repo / ".claude/rules/api.md").parent.mkdir(parents=True)
    rules.write_text('---\npaths: ["src/api/**"]\n---\n- Handlers never raise\n')
    cli.ok("import")
    assert "never raise" in host(session="a").run("sed -i s/x/y/ src/api/a.ts").context
    assert "never raise" in host(session="b")(
        "PostToolUse", tool_name="Write", tool_input={"file_path": "src/api/b.ts"}
    )
    assert host(session="c").read("src/api/a.ts").context == ""


def test_a_resumed_session_gets_only_what_is_new_or_reworded(host, demo):
    old = remember(demo, "acme/api", "Use yarn")
    claude = host()
    remember(demo, "acme/api", "Use pnpm", replaces=old)
    resumed = claude(source="resume")
    assert "Use pnpm" in resumed and "Never push" in claude.opening and "Never push" not in resumed
    assert "loaded earlier" in resumed and "loaded earlier" not in claude(source="compact")


@pytest.mark.parametrize(
    ("client", "event", "tool", "given"),
    [
        ("claude", "PreToolUse", "Edit", {"file_path": work.FILE}),
        ("claude", "PostToolUse", "Bash", {"command": "cd billing && wc -l 'ledger.py'"}),
        ("codex", "PostToolUse", "apply_patch", {"command": PATCH}),
        ("codex", "PostToolUse", "Bash", {"command": ["bash", "-lc", f"pytest {work.FILE}::test_a"]}),
        ("codex", "PostToolUse", "Bash", {"command": "cat > billing/new.py <<'EOF'\nit's new\nEOF"}),
        ("codex", "PostToolUse", "Bash", {"cmd": "nl ledger.py", "workdir": "billing"}),
        ("gemini", "AfterTool", "read_many_files", {"include": ["**/*.md", work.FILE]}),
        ("cursor", "postToolUse", "Write", json.dumps({"path": work.FILE})),
    ],
)
def test_a_file_brings_its_rules_however_it_is_touched(host, client, event, tool, given):
    agent = host(client)
    assert work.SCOPED_RULE not in agent.opening
    assert work.SCOPED_RULE in agent(event, tool_name=tool, tool_input=given)


def test_a_tool_call_with_nothing_to_deliver_makes_no_request(host, sent, home):
    claude = host()
    claude.read(work.FILE)
    del sent[:]
    for file in (work.FILE, "billing/other.py", "README.md", str(home / "billing" / "ledger.py"), "a\0b"):
        assert claude.read(file).context == ""
    claude(
        "PostToolUse", tool_name="Bash", tool_input={"command": "cat log"}, tool_response={"stdout": ERROR}
    )
    claude("PostToolUseFailure", tool_name="Bash", tool_input={"command": "grep a b"}, error="Exit code 1")
    claude(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": "x"}, error=ERROR, is_interrupt=True
    )
    assert claude("Stop") == claude("UserPromptSubmit", prompt="/clear") == "" and sent == []


@pytest.mark.parametrize("client", HOSTS)
def test_a_failure_is_asked_about_by_its_command_and_its_telling_line(host, sent, client):
    host(client).run(work.COMMAND, ERROR, fails=True)
    assert [body["error"] for body in sent if "error" in body] == [f"{work.COMMAND}\n{ERROR}"]


@pytest.mark.parametrize(("output", "status", "requests"), [("the lock is held", 3, 1), (ERROR, 0, 0)])
def test_codexs_transcript_says_how_a_command_ended(host, sent, home, output, status, requests):
    item = {"type": "CommandExecution", "id": "c1", "aggregated_output": '"exit_code":9', "exit_code": status}
    (transcript := home / "rollout.jsonl").write_text(json.dumps({"item": item}, separators=(",", ":")))
    call = {"tool_input": {"command": "make"}, "tool_response": output, "tool_use_id": "c1"}
    host("codex")("PostToolUse", transcript_path=str(transcript), **call)
    assert sum("error" in body for body in sent) == requests


def test_gemini_gets_its_memory_with_the_prompt_after_clear_and_after_a_real_compression(host, home, sent):
    gemini = host("gemini")
    (transcript := home / "session.jsonl").write_text("{}\n")
    gemini.given |= {"session_id": "two", "transcript_path": str(transcript)}
    assert gemini(source="clear") == "" and len(sent) == 2
    assert "Never push" in gemini("BeforeAgent", prompt="Hello")
    gemini("PreCompress", trigger="auto")
    assert gemini("BeforeAgent", prompt="Hello") == ""
    transcript.write_text('{}\n{"text": "<state_snapshot>Work</state_snapshot>"}\n')
    assert "Never push" in gemini("AfterTool") and gemini("AfterTool") == ""
    gemini("PreCompress", trigger="manual")
    assert "Never push" in gemini("BeforeAgent", prompt="Hello")
    gemini.given["session_id"] = "three"
    assert "Never push" in gemini(source="resume") and gemini("BeforeAgent", prompt="Hello") == ""


@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_cursor_running_claude_codes_hooks_too_reads_once(cli, demo, repo, sent, has_own_hooks):
    remember(demo, "acme/api", "Never push to main")
    if has_own_hooks:
        cli.ok("connect cursor")
    given = {"cursor_version": "3.27", "conversation_id": "c"}
    answers = [Agent(client, repo)("sessionStart", **given) for client in ("claude", "cursor")]
    assert ["Never push" in answer for answer in answers] == [not has_own_hooks, has_own_hooks]
    assert len(list(filter(None, sent))) <= 1
    Agent("cursor", repo)("preCompact", **given)
    assert "Never push" in Agent("cursor", repo)("postToolUse", **given)


def test_a_start_that_failed_is_made_up_for_and_an_outage_is_silent(host, url, closed_url, monkeypatch, sent):
    monkeypatch.setenv("HERMIT_URL", closed_url)
    monkeypatch.setattr(turn, "_ONE_OUTAGE_SECONDS", 0)
    claude = host()
    assert 'Call hermit_context with project "acme/api' in claude.opening
    for number in range(9):
        assert claude.run("make", f"Error {number}", fails=True).context == ""
    assert len(sent) <= 4
    monkeypatch.setenv("HERMIT_URL", url)
    assert "Never push" in claude.prompt("Hello") and work.SCOPED_RULE in claude.read(work.FILE).context


def test_one_blip_is_one_failure(host, url, closed_url, monkeypatch):
    claude = host()
    monkeypatch.setenv("HERMIT_URL", closed_url)
    monkeypatch.setattr(turn, "_ONE_OUTAGE_SECONDS", 60)
    assert not any(claude.read(work.FILE).context for _ in range(3))
    monkeypatch.setenv("HERMIT_URL", url)
    assert work.SCOPED_RULE in claude.read(work.FILE).context


def test_parallel_hooks_give_a_memory_once_and_keep_no_text(host, repo):
    claude = host()
    claude("UserPromptSubmit", prompt=work.PROMPT)
    given = claude.given | {"hook_event_name": "PostToolUse", "tool_input": {"file_path": work.FILE}}
    patient = "from hermit_cli.session import running; running._WORK_SECONDS = 60; running.run_hook([])"
    (event := repo / "event.json").write_text(json.dumps(given))
    files = [event.open() for _ in range(4)]
    hooks = [
        subprocess.Popen([sys.executable, "-c", patient], stdin=file, stdout=subprocess.PIPE)
        for file in files
    ]
    assert sum(hook.communicate()[0].count(work.SCOPED_RULE.encode()) for hook in hooks) == 1
    for file in files:
        file.close()
    [kept] = (state_folder() / "conversations").iterdir()
    assert kept.stat().st_mode & 0o077 == kept.parent.stat().st_mode & 0o077 == 0
    assert not any(word in kept.read_bytes() for word in (b"refund", b"edger", b"push", b"acme"))


def test_old_state_is_removed_and_damaged_or_unwritable_state_loses_no_memory(host, monkeypatch, repo):
    claude = host()
    [kept] = (state_folder() / "conversations").iterdir()
    (old := kept.with_name("old.db")).touch()
    os.utime(old, (0, 0))
    kept.write_text("not a database " * 20)
    assert "Never push" in claude() and not old.exists()
    monkeypatch.setenv("XDG_STATE_HOME", str(repo / "migrate.sh"))
    assert "Never push" in claude() and work.SCOPED_RULE in claude.read(work.FILE).context


@pytest.mark.parametrize(
    ("client", "loaded"),
    [
        ("claude", [".claude/rules/a.md", "AGENTS.md", "CLAUDE.md"]),
        ("codex", ["AGENTS.md", "billing/AGENTS.override.md"]),
        ("gemini", ["GEMINI.md", "docs/rules.md"]),
        ("cursor", [".cursor/rules/always.mdc", "AGENTS.md"]),
    ],
)
def test_the_server_is_told_the_folder_and_what_this_host_loads_itself(host, repo, sent, client, loaded):
    files = {"CLAUDE.md": "@AGENTS.md, not `@GEMINI.md`", "AGENTS.md": "@CLAUDE.md", "docs/rules.md": ""}
    files |= {".cursor/rules/always.mdc": "---\nalwaysApply: true\n---", ".cursor/rules/asked.mdc": ""}
    files |= dict.fromkeys([".claude/rules/a.md", "billing/AGENTS.md", "billing/AGENTS.override.md"], "")
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    (repo / "GEMINI.md").symlink_to("docs/rules.md")
    assert work.SCOPED_RULE in host(client, repo / "billing").opening
    assert (sent[-1]["loaded"], sent[-1]["paths"]) == (loaded, ["billing"])


def test_running_a_command_in_a_folder_does_not_make_codex_load_its_rules(host, repo, sent):
    (repo / "billing" / "AGENTS.md").touch()
    call = {"cwd": str(repo / "billing"), "tool_input": {"command": "cat ledger.py"}}
    assert work.SCOPED_RULE in host("codex")("PostToolUse", **call) and "loaded" not in sent[-1]


def test_a_missing_path_is_named_on_its_line_and_a_doubtful_one_is_not(host, demo, repo):
    (repo / ".gitignore").write_text("billing/out/\n")
    (repo / "deploy.sh").touch()
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")
    git(repo, "rm", "deploy.sh")
    gone = ["billing/tax.py", "src/app.ts", "deploy.sh"]
    fine = [
        work.FILE,
        "ledger.py",
        "billing/out/a.js",
        "Node.js",
        "lodash/fp.js",
        "`origin/main`",
        "src/foo.py",
        "tests/test_file.py",
    ]
    for path in (*gone, *fine):
        remember(demo, "acme/api", f"Look at {path} first")
    opening = host().opening
    assert all(f"{path} first (missing in this checkout: {path})" in opening for path in gone)
    assert opening.count("missing in") == len(gone) and opening.count("Look at") == len(gone + fine)


def test_the_start_mentions_history_once_there_is_an_index(host):
    assert "hermit history" not in host().opening
    history_index().touch()
    assert host().opening.count("hermit history") == 1


def test_a_teams_name_for_the_repository_is_followed_and_said(cli, impostor, repo):
    reply = {"project": "zed/shop", "revision": "1", "total": 1, "opening": [], "memories": [], "closing": []}
    impostor.reply = lambda _: httpx.Response(200, json=reply)
    told = Agent("claude", repo).send("SessionStart")
    assert 'Use project "zed/shop"' in told.context and "acme/api in zed/shop" in told.notice


def test_a_repositorys_other_names_are_known_and_its_own_stays(tmp_path):
    def names(folder):
        name = project_name(None, folder)
        return [each.partition("~")[0] for each in (name, *other_names(folder, name))]

    fork = repository(
        tmp_path / "shop", upstream="git@h.example:acme/shop.git", origin="git@h.example:me/shop"
    )
    assert names(fork) == ["me/shop", "acme/shop", "shop"]
    inner = repository(fork / "ui", origin="git@h.example:acme/ui.git")
    git(fork, "submodule", "add", "./ui", "ui")
    assert names(inner) == ["acme/ui", "me/shop", "ui"]
    spellings = {
        "https://acme.visualstudio.com/Retail/_git/till": "Retail/till",
        "https://acme.visualstudio.com/DefaultCollection/Retail/_git/till": "DefaultCollection/Retail-till",
        "git@ssh.dev.azure.com:v3/acme/Retail/till": "acme/Retail-till",
        "https://acme@dev.azure.com/acme/Retail/_git/till": "acme/Retail-till",
    }
    for number, (remote, own) in enumerate(spellings.items()):
        found = names(repository(tmp_path / str(number), origin=remote))
        assert found[0] == own and set(spellings.values()) <= set(found)


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nPRIVATE\n```",
        "2026-01-02 10:00:01 PRIVATE\n" * 9,
        "if (PRIVATE) {\n    a = PRIVATE\n}",
        "A line of a PRIVATE letter\n" * 4000,
        "<ide_selection>PRIVATE</ide_selection>",
        "PRIVATE" * 40,
        secrets.make("private_key", random.Random(0)),
    ],
    ids=["fenced", "log", "code", "document", "wrapped", "blob", "key"],
)
def test_a_prompt_travels_without_what_was_pasted(pasted):
    assert (
        search_for_prompt(typed(f"Why is this slow?\n{pasted}\nPlease fix it"))
        == "Why is this slow? Please fix it"
    )


def test_a_search_is_short_and_holds_no_secret():
    token = secrets.make("github", random.Random(0))
    prompt = search_for_prompt(f"Log in with {token} and " + "go on " * 900)
    output = "PRIVATE row\n" * 500 + f"\x1b[31mfatal: {token} was refused\x1b[0m\nPRIVATE row"
    assert prompt.startswith("Log in with and go on") and len(prompt) <= MAX_SEARCH
    assert search_for_error(f"TOKEN={token} git push", output) == "TOKEN= git push\nfatal: was refused"
