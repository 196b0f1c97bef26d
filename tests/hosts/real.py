"""The real hosts, each with a scripted model on loopback and a scratch home folder.

None has an account. Telemetry and update checks are off, and their proxy is a listener that forwards
nothing: a test fails if a host asks it for anything. Run with --basetemp to keep their transcripts.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support import hosts, work
from tests.support.agents import repository
from tests.support.models import AnthropicModel, ChatModel, GeminiModel, ResponsesModel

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
OPENCODE_QUIET = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE")


class Machine:
    """A scratch home folder, with a clone of acme/api."""

    def __init__(self, folder, variables):
        self.home = folder / "home"
        self.environment = hosts.clean_environment(self.home) | variables
        self.repo = repository(folder / "api", origin="git@code.example:acme/api.git")
        work.lay_out(self.repo)
        work.write_rules_files(self.repo)

    def write(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def run(self, *command, given="", check=True):
        options = {"capture_output": True, "text": True, "timeout": 300}
        done = subprocess.run(command, input=given, cwd=self.repo, env=self.environment, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    def hermit(self, *arguments, given=""):
        return self.run(sys.executable, "-m", "hermit_cli", *arguments, given=given)


class Host:
    """`prepare` installs it and points it at its model. `unattended` makes it answer one prompt and end."""

    Model = ChatModel
    shell_tool, command_field = "bash", "command"
    read_tool, path_field = "read", "path"

    def __init__(self, machine, model):
        self.machine, self.model, self.name = machine, model, type(self).__name__.lower()
        self.program = self.prepare(machine, model.url)

    def run(self, *arguments, **options):
        return self.machine.run(*self.program, *arguments, **options)

    def converse(self, prompt, *calls, flags=()):
        """The requests that the model got. It makes the `calls`, one a reply."""
        earlier, self.model.script = len(self.model.heard), list(calls)
        self.run(*self.unattended, prompt, *flags)
        return self.model.heard[earlier:]

    def shell(self, command):
        return self.shell_tool, {self.command_field: command}

    def read(self, file):
        return self.read_tool, {self.path_field: str(self.machine.repo / file)}

    def connect(self, *flags):
        return self.machine.hermit("connect", self.name, *flags)

    def installed(self):
        return hosts.npm_install(self.name, [self.package])


class Claude(Host):
    package, Model = "@anthropic-ai/claude-code@2.1.358", AnthropicModel
    unattended = ("--allowedTools", "Bash,Agent", "--print")
    shell_tool, read_tool, path_field = "Bash", "Read", "file_path"
    errand = (
        "Agent",
        {"description": "Look", "subagent_type": "general-purpose", "run_in_background": False},
    )

    def prepare(self, machine, url):
        machine.environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
        machine.environment |= dict.fromkeys(CLAUDE_QUIET, "1") | {"ENABLE_CLAUDEAI_MCP_SERVERS": "false"}
        # The launcher that the package offers for an install without scripts.
        return "node", self.installed().parent / "@anthropic-ai" / "claude-code" / "cli-wrapper.cjs"


class Codex(Host):
    package, Model = "@openai/codex@0.177.3", ResponsesModel
    unattended = ("exec", *CODEX_UNATTENDED)
    shell_tool, command_field = "exec_command", "cmd"

    def prepare(self, machine, url):
        machine.write(".codex/config.toml", CODEX_QUIET.replace("MODEL_URL", url))
        return [self.installed() / "codex"]

    def read(self, file):
        return self.shell(f"sed -n 1,9p {file}")


class Gemini(Host):
    package, Model = "@google/gemini-cli@0.72.0", GeminiModel
    unattended = ("--model", "stand-in", "--yolo", "--prompt")
    shell_tool, read_tool, path_field = "run_shell_command", "read_file", "file_path"

    def prepare(self, machine, url):
        machine.environment |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}
        machine.write(".gemini/settings.json", GEMINI_QUIET)
        machine.write(".gemini/trustedFolders.json", {str(machine.repo): "TRUST_FOLDER"})
        return [self.installed() / "gemini"]


class Qwen(Host):
    package = "@qwen-code/qwen-code@0.24.4"
    unattended = ("--auth-type", "openai", "--yolo", "--prompt")
    shell_tool, read_tool, path_field = "run_shell_command", "read_file", "file_path"
    errand = ("agent", Claude.errand[1])

    def prepare(self, machine, url):
        machine.environment |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "OPENAI_MODEL": "stand-in"}
        machine.environment |= {"QWEN_CODE_DISABLE_PRECONNECT": "1", "QWEN_DISABLE_AUTO_TITLE": "1"}
        quiet = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        machine.write(".qwen/settings.json", quiet)
        return [self.installed() / "qwen"]


class Copilot(Host):
    package = "@github/copilot@1.0.102"
    unattended = ("--allow-all", "--prompt")
    read_tool = "view"
    errand = ("task", {"description": "Look", "agent_type": "explore", "name": "look", "mode": "sync"})

    def prepare(self, machine, url):
        machine.environment |= {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_MODEL": "stand-in"}
        machine.environment |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        return [self.installed() / "copilot"]

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}


class OpenCode(Host):
    package = "opencode-ai@1.19.5"
    unattended = ("run", "--title", "Work")
    path_field = "filePath"
    errand = ("task", {"description": "Look", "subagent_type": "general"})
    shell = Copilot.shell

    def prepare(self, machine, url):
        machine.environment |= {f"OPENCODE_DISABLE_{each}": "1" for each in OPENCODE_QUIET}
        # At each start it would fetch the package that plugins may import.
        machine.environment["npm_config_offline"] = "true"
        models = {"stand-in": {"limit": {"context": 100_000, "output": 1000}}}
        local = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": models}
        machine.write(
            ".config/opencode/opencode.json", {"model": "local/stand-in", "provider": {"local": local}}
        )
        # Its install script would only link the platform's build.
        return sorted(self.installed().parent.glob("opencode-*-*/bin/opencode"))[:1]


class Pi(Host):
    package = "@earendil-works/pi-coding-agent@1.10.0"
    unattended = ("--model", "local/stand-in", "--print")

    def prepare(self, machine, url):
        machine.environment |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        local = {
            "baseUrl": url,
            "api": "openai-completions",
            "apiKey": "none",
            "models": [{"id": "stand-in"}],
        }
        machine.write(".pi/agent/models.json", {"providers": {"local": local}})
        return [self.installed() / "pi"]


class Hermes(Host):
    package = "hermes-agent==0.19.0"
    unattended = ()
    shell_tool, read_tool = "terminal", "read_file"

    def prepare(self, machine, url):
        programs = hosts.pip_install(self.package)
        machine.environment["PATH"] += f"{os.pathsep}{programs}"
        machine.environment |= {"HERMES_DISABLE_LAZY_INSTALLS": "1", "MODEL_URL": f"{url}/v1"}
        machine.write(".hermes/config.yaml", "model:\n  context_length: 128000\n")
        return programs / "python", "-P", Path(__file__).with_name("hermes_driver.py")


HOSTS = {host.__name__.lower(): host for host in Host.__subclasses__()}
