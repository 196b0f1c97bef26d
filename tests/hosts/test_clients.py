"""`hermit connect` and the hook, checked by each real host against `hermit serve`. See real.py."""

import json
import re
import sys

import pytest

from tests.hosts.real import GEMINI_QUIET, HOSTS
from tests.support import work
from tests.support.memories import save

STANDING = "Deploys go out on Tuesdays"
GUARDED = "The sundial is never polished by an agent"
NAMES = list(HOSTS)


@pytest.fixture(scope="module")
def demo(server):
    user = server.first_user()
    work.teach(user, "acme/api")
    work.import_rules_files(user, "acme/api")
    save(user, STANDING, "acme/api", pinned=True)
    save(user, GUARDED, "acme/api", guards=["run sh polish.sh"])
    return user


@pytest.fixture(autouse=True)
def logged_in(machine, demo):
    machine.hermit("login", "--url", demo.instance.url, given=demo.key)


@pytest.mark.parametrize("name", NAMES)
def test_the_model_is_handed_each_memory_at_its_moment(machine, connected, name):
    host = connected(name)
    heard = host.converse(work.PROMPT, host.read(work.FILE), host.shell(work.COMMAND))
    assert heard[0].count(STANDING) == heard[-1].count(STANDING) == 1
    work.assert_each_came_with_its_event(heard)
    work.assert_each_files_rule_came_once(heard[-1])
    if name not in ("hermes", "opencode"):
        work.assert_history_has_the_conversation(machine.repo, machine.environment, name, host.model.closing)


@pytest.mark.parametrize("name", NAMES)
def test_a_guard_holds_a_command_once_and_says_why(machine, connected, name):
    (machine.repo / "polish.sh").write_text("echo polished >> log.txt\n")
    host = connected(name)
    polish, note = host.shell("sh polish.sh"), host.shell("echo between >> log.txt")
    heard = host.converse("Hello", polish, note, polish)
    assert (machine.repo / "log.txt").read_text().split() == ["between", "polished"]
    assert heard[1].count(GUARDED) == heard[0].count(GUARDED) + 1


@pytest.mark.parametrize(("first", "second"), list(zip(NAMES, [*NAMES[1:], NAMES[0]], strict=True)))
def test_a_failure_that_was_fixed_in_one_host_is_answered_in_another(machine, connected, first, second):
    failing = 'echo "Error: cannot find module generated/stubs" >&2; exit 1'
    (machine.repo / "build.sh").write_text(f"test -e stubs || {{ {failing}; }}\n")
    (machine.repo / "generate.sh").write_text("touch stubs\n")
    host = connected(first)
    host.converse("Hello", *map(host.shell, ["sh build.sh", "sh generate.sh", "sh build.sh"]))
    (machine.repo / "stubs").unlink()
    host = connected(second)
    before, after = host.converse("Hello", host.shell("sh build.sh"))
    assert "failed this way before" in after and after.count("sh generate.sh") > before.count(
        "sh generate.sh"
    )


@pytest.mark.parametrize(
    ("name", "auth"),
    [
        ("claude", "login"),
        ("claude", "env"),
        ("gemini", "login"),
        ("gemini", "env"),
        ("qwen", "login"),
        ("qwen", "env"),
        ("opencode", "env"),
    ],
)
def test_the_host_lists_hermit_as_connected_until_undone(machine, connected, demo, name, auth):
    if auth == "env":
        machine.environment["HERMIT_KEY"] = demo.key
    host = connected(name, "--auth", auth)
    assert re.search(r"hermit\b.*(?<!dis)connected", host.run("mcp", "list"), re.IGNORECASE)
    host.connect("--undo")
    assert "hermit" not in host.run("mcp", "list")


@pytest.mark.parametrize(
    ("name", "auth"),
    [("codex", "login"), ("codex", "env"), ("copilot", "login"), ("copilot", "env"), ("opencode", "login")],
)
def test_the_model_gets_the_tools_wherever_the_login_is_kept(machine, connected, demo, name, auth):
    if auth == "env":
        machine.environment["HERMIT_KEY"] = demo.key
    elif name == "codex":
        # Codex keeps this variable from the command that prints the headers.
        machine.environment["XDG_CONFIG_HOME"] = str((machine.home / ".config").rename(machine.home / "etc"))
    flags = ["-c", "mcp_servers.hermit.required=true"] if name == "codex" else []
    host = connected(name, "--auth", auth)
    host.converse("Hello", flags=flags)
    assert "hermit_recall" in json.dumps(host.model.requests[-1]["tools"])


@pytest.mark.parametrize("name", ["gemini", "copilot", "opencode", "pi"])
def test_work_goes_on_once_hermit_is_uninstalled(machine, connected, name):
    """These take a hook that fails for a denial."""
    host = connected(name)
    for path in machine.home.rglob("*.json"):
        path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    host.converse("Hello", host.shell("touch done.txt"))
    assert (machine.repo / "done.txt").exists()


@pytest.mark.parametrize("name", ["claude", "codex", "qwen", "copilot", "opencode"])
def test_a_subagent_gets_the_standing_rules(connected, name):
    host = connected(name)
    if name == "codex":
        # The subagent works in the background, and would be ended with its parent.
        host.model.requests_before_closing = 3
        calls = [("multi_agent_v1.spawn_agent", {"message": "Count the files"})]
    else:
        # Qwen Code takes no text for a subagent before its first tool result.
        calls = [(host.errand[0], host.errand[1] | {"prompt": "Count the files"}), host.shell("true")]
    *_, last = (each for each in host.converse("Good day", *calls) if "Good day" not in each)
    assert last.count(STANDING) == 1


def test_claude_code_gets_each_memory_once_when_resumed_and_again_after_compaction(machine, connected):
    # Without it, Claude Code reads AGENTS.md.
    (machine.repo / "CLAUDE.md").unlink()
    claude = connected("claude")
    claude.converse(work.PROMPT)
    for prompts in ([work.PROMPT], ["/compact", work.PROMPT]):
        for prompt in prompts:
            heard = claude.converse(prompt, flags=["--continue"])
        assert heard[-1].count(STANDING) == heard[-1].count(work.RULE) == 1
        work.assert_each_files_rule_came_once(heard[-1])


def test_opencode_gets_each_memory_once_when_resumed(connected):
    opencode = connected("opencode")
    opencode.converse(work.PROMPT)
    [heard] = opencode.converse(work.PROMPT, flags=["--continue"])
    assert heard.count(work.PROMPT) == 2 and heard.count(STANDING) == heard.count(work.RULE) == 1


def test_opencode_gets_the_memory_again_after_compaction(connected):
    opencode = connected("opencode")
    opencode.model.tokens_at_first = 200_000
    heard = opencode.converse("Hello", *[opencode.shell("true")] * 2)
    # The model's one answer serves as the summary.
    assert heard[-1].partition(opencode.model.closing)[2].count(STANDING) == 1


def test_a_guard_that_opencodes_model_saves_holds_at_once(machine, connected):
    opencode = connected("opencode")
    rule = {"project": "acme/api", "text": "Leave no marker", "guard": "run touch marker"}
    heard = opencode.converse("Hello", ("hermit_hermit_remember", rule), opencode.shell("touch marker"))
    assert "repeat the call" in heard[-1] and not (machine.repo / "marker").exists()


def test_codex_gets_the_memory_again_after_compaction(connected):
    codex = connected("codex")
    heard = codex.converse("Hello", codex.shell("true"), flags=["-c", "model_auto_compact_token_limit=30000"])
    # The model's one answer serves as the summary.
    assert codex.model.closing in heard[1] and heard[1].count(STANDING) == 1


def test_gemini_cli_gets_the_memory_again_after_a_compression(machine, connected):
    gemini = connected("gemini")
    eager = '{"model": {"compressionThreshold": 0.01},'
    machine.write(".gemini/settings.json", GEMINI_QUIET.replace("{", eager, 1))
    gemini.connect()
    # It compresses only whole earlier turns, and only if they are most of the conversation.
    gemini.converse("Hello there. " * 3000)
    heard = gemini.converse("Go on", *[gemini.read("migrate.sh")] * 2, flags=["--resume", "latest"])
    after_summary = heard[-1].partition("Some work was done")[2]
    assert STANDING in after_summary.partition("functionResponse")[2]
    found = json.loads(machine.hermit("history", "--json", "go work thanks"))["results"]
    assert [turn["text"] for turn in found] == ["Go on"]
