"""`hermit connect`, checked by the real Claude Code, Codex and Gemini CLI against `hermit serve`.

None has an account. Telemetry and update checks are off, and their proxy is a listener that forwards
nothing: a test fails if a client asks it for anything. Each writes its transcripts under
`machine.home`; run with --basetemp to keep them.
"""

import json
import re
import select
import socket
import subprocess
import sys

import pytest

from tests.support import hosts, work
from tests.support.agents import repository, start_warm
from tests.support.memories import save
from tests.support.models import AnthropicModel, GeminiModel, ResponsesModel
from tests.support.served import Served

PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini": "@google/gemini-cli@0.72.0",
}
CLAUDE_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)
CODEX_QUIET = """\
check_for_update_on_startup = false
model = "stand-in"
model_provider = "local"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false }

# A model on this machine, so that Codex has no reason to call its vendor.
[model_providers.local]
name = "local"
base_url = "MODEL_URL"
request_max_retries = 0
stream_max_retries = 0
"""
CODEX_UNATTENDED = ("--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access")
GEMINI_QUIET = """\
{
  // Nothing goes to the vendor.
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}
"""


class Machine:
    """A scratch home folder, logged in to Hermit, with a clone of acme/api."""

    def __init__(self, folder, environment):
        self.home, self.environment = folder / "home", environment
        self.repo = repository(folder / "api", origin="git@code.example:acme/api.git")
        work.lay_out(self.repo)
        work.write_rules_files(self.repo)

    def write(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, *command, given="", check=True):
        done = subprocess.run(
            command,
            input=given,
            cwd=self.repo,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    def assert_history(self, host, model):
        work.assert_history_has_the_conversation(self.repo, self.environment, host, model.closing)

    def hermit(self, *arguments, given=""):
        return self.run(sys.executable, "-m", "hermit_cli", *arguments, given=given)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    server = Served(tmp_path_factory.mktemp("served"))
    try:
        user = start_warm(server).first_user()
        work.teach(user, "acme/api")
        work.import_rules_files(user, "acme/api")
        save(user, "Deploys go out on Tuesdays", "acme/api", pinned=True)
        yield user
    finally:
        server.close()


@pytest.fixture
def proxy():
    """A listener that never answers. What connects to it waits in its backlog, and is found at the end."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        if select.select([listener], [], [], 0)[0]:
            with listener.accept()[0] as caller:
                pytest.fail(f"The client tried to leave this machine: {caller.recv(200)}")


@pytest.fixture
def model(request):
    kinds = {"claude": AnthropicModel, "codex": ResponsesModel, "gemini": GeminiModel}
    [host] = kinds.keys() & set(request.fixturenames)
    with kinds[host]() as stand_in:
        yield stand_in


@pytest.fixture
def machine(tmp_path, demo, proxy):
    proxies = {"http_proxy": proxy, "https_proxy": proxy, "all_proxy": proxy, "no_proxy": "127.0.0.1"}
    proxies |= {name.upper(): value for name, value in proxies.items()}
    machine = Machine(tmp_path, hosts.clean_environment(tmp_path / "home") | proxies)
    machine.hermit("login", "--url", demo.instance.url, given=demo.key)
    return machine


@pytest.fixture
def claude(machine, model):
    machine.environment |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "none"}
    machine.environment |= dict.fromkeys(CLAUDE_QUIET, "1") | {"ENABLE_CLAUDEAI_MCP_SERVERS": "false"}
    # The launcher that the package offers for an install without scripts.
    modules = hosts.npm_install("claude", [PACKAGES["claude"]]).parent
    return "node", modules / "@anthropic-ai" / "claude-code" / "cli-wrapper.cjs"


@pytest.fixture
def codex(machine, model):
    machine.write(".codex/config.toml", CODEX_QUIET.replace("MODEL_URL", model.url))
    return hosts.npm_install("codex", [PACKAGES["codex"]]) / "codex"


@pytest.fixture
def gemini(machine, model):
    machine.environment |= {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "none"}
    machine.write(".gemini/settings.json", GEMINI_QUIET)
    machine.write(".gemini/trustedFolders.json", json.dumps({str(machine.repo): "TRUST_FOLDER"}))
    return hosts.npm_install("gemini", [PACKAGES["gemini"]]) / "gemini"


@pytest.fixture(params=["login", "env"])
def auth(request, machine, demo):
    if request.param == "env":
        machine.environment["HERMIT_KEY"] = demo.key
    return request.param


def assert_the_subagent_had_the_rules(model):
    of_subagent = next(heard for heard in model.heard if "Count the files" in heard and '"Hello' not in heard)
    assert of_subagent.count("Deploys go out on Tuesdays") == 1
    work.assert_each_files_rule_came_once(of_subagent)


def test_claude_code_lists_hermit_as_connected_until_undone(machine, claude, auth):
    machine.hermit("connect", "claude", "--auth", auth)
    assert re.search(r"hermit: .* Connected", machine.run(*claude, "mcp", "list"))
    machine.hermit("connect", "claude", "--undo")
    assert "hermit" not in machine.run(*claude, "mcp", "list")


def test_claude_code_hands_its_model_each_memory_at_its_moment(machine, claude, model):
    machine.hermit("connect", "claude")
    model.script = [
        ("Read", {"file_path": str(machine.repo / work.FILE)}),
        ("Bash", {"command": work.COMMAND}),
    ]
    machine.run(*claude, "--print", work.PROMPT, "--allowedTools", "Bash")
    assert "Deploys go out on Tuesdays" in model.heard[0]
    work.assert_each_came_with_its_event(model.heard)
    work.assert_each_files_rule_came_once(model.heard[-1])
    machine.assert_history("claude", model)


def test_claude_code_gets_each_memory_once_when_resumed_and_again_after_compaction(machine, claude, model):
    # Without it, Claude Code reads AGENTS.md.
    (machine.repo / "CLAUDE.md").unlink()
    machine.hermit("connect", "claude")
    machine.run(*claude, "--print", work.PROMPT)
    for prompts in ([work.PROMPT], ["/compact", work.PROMPT]):
        for prompt in prompts:
            machine.run(*claude, "--continue", "--print", prompt)
        assert model.heard[-1].count("Deploys go out on Tuesdays") == model.heard[-1].count(work.RULE) == 1
        work.assert_each_files_rule_came_once(model.heard[-1])


def test_a_claude_code_subagent_gets_the_standing_rules(machine, claude, model):
    machine.hermit("connect", "claude")
    errand = {"description": "Look", "prompt": "Count the files", "subagent_type": "general-purpose"}
    model.script = [("Agent", errand | {"run_in_background": False})]
    machine.run(*claude, "--print", "Hello", "--allowedTools", "Agent")
    assert_the_subagent_had_the_rules(model)


def test_codex_lists_hermit_until_undone(machine, codex, demo):
    machine.hermit("connect", "codex")
    assert re.search(rf"hermit +{demo.instance.url}/mcp .* enabled", machine.run(codex, "mcp", "list"))
    machine.hermit("connect", "codex", "--undo")
    assert "No MCP servers" in machine.run(codex, "mcp", "list")


def test_codex_gives_its_model_the_memory_and_the_tools(machine, codex, model, auth):
    machine.hermit("connect", "codex", "--auth", auth)
    options = ["-c", "mcp_servers.hermit.required=true", "--dangerously-bypass-hook-trust"]
    printed = machine.run(codex, "exec", *options, "Hello", check=False)
    assert "Deploys go out on Tuesdays" in model.heard[0] and "hermit_recall" in model.heard[0], printed


def test_codex_hands_its_model_each_memory_at_its_moment(machine, codex, model):
    machine.hermit("connect", "codex")
    model.script = [
        ("exec_command", {"cmd": command}) for command in (f"sed -n 1,9p {work.FILE}", work.COMMAND)
    ]
    machine.run(codex, "exec", *CODEX_UNATTENDED, work.PROMPT)
    work.assert_each_came_with_its_event(model.heard)
    work.assert_each_files_rule_came_once(model.heard[-1])
    machine.assert_history("codex", model)


def test_codex_gets_the_memory_again_after_compaction(machine, codex, model):
    machine.hermit("connect", "codex")
    model.script = [("exec_command", {"cmd": "true"})]
    machine.run(codex, "exec", *CODEX_UNATTENDED, "-c", "model_auto_compact_token_limit=30000", "Hello")
    # The model's one answer serves as the summary.
    assert model.closing in model.heard[1] and model.heard[1].count("Deploys go out on Tuesdays") == 1


def test_a_codex_subagent_gets_the_standing_rules(machine, codex, model):
    machine.hermit("connect", "codex")
    model.script = [("multi_agent_v1.spawn_agent", {"message": "Count the files"})]
    # The subagent works in the background, and would be ended with its parent.
    model.requests_before_closing = 3
    machine.run(codex, "exec", *CODEX_UNATTENDED, "Hello")
    assert_the_subagent_had_the_rules(model)


def test_gemini_cli_lists_hermit_as_connected_until_undone(machine, gemini, demo):
    machine.environment["HERMIT_KEY"] = demo.key
    machine.hermit("connect", "gemini")
    assert re.search(r"hermit: .* Connected", machine.run(gemini, "mcp", "list"))
    machine.hermit("connect", "gemini", "--undo")
    assert "hermit:" not in machine.run(gemini, "mcp", "list")


def test_gemini_cli_hands_its_model_each_memory_at_its_moment(machine, gemini, model):
    machine.hermit("connect", "gemini")
    model.script = [("read_file", {"file_path": work.FILE}), ("run_shell_command", {"command": work.COMMAND})]
    machine.run(gemini, "--model", "stand-in", "--yolo", "--prompt", work.PROMPT)
    assert model.heard[-1].count("Deploys go out on Tuesdays") == 1
    work.assert_each_came_with_its_event(model.heard)
    work.assert_each_files_rule_came_once(model.heard[-1])
    machine.assert_history("gemini", model)


def test_gemini_cli_gets_the_memory_again_after_a_compression(machine, gemini, model):
    eager = '{"model": {"compressionThreshold": 0.01},'
    machine.write(".gemini/settings.json", GEMINI_QUIET.replace("{", eager, 1))
    machine.hermit("connect", "gemini")
    # It compresses only whole earlier turns, and only if they are most of the conversation.
    machine.run(gemini, "--model", "stand-in", "--prompt", "Hello there. " * 3000)
    model.script = [("read_file", {"file_path": "migrate.sh"})] * 2
    machine.run(gemini, "--model", "stand-in", "--resume", "latest", "--prompt", "Go on")
    after_summary = model.heard[-1].partition("Some work was done")[2]
    assert "Deploys go out on Tuesdays" in after_summary.partition("functionResponse")[2]
    found = json.loads(machine.hermit("history", "--json", "go work thanks"))["results"]
    assert [turn["text"] for turn in found] == ["Go on"]
