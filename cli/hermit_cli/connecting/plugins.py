"""Copying the Hermes or Pi plugin to where its host looks, and taking it out again."""

import re
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

from hermit.errors import InvalidRequest
from hermit.login import saved_login
from hermit_cli.connecting.clients import folder_from
from hermit_cli.machine.files import write_whole

PLUGINS = {"hermes": "Hermes Agent", "pi": "Pi"}

# A plugin that finds this file beside it sends nothing during the work.
_START_ONLY = "start-only"
_SHIPPED = (".py", ".yaml", ".js", ".json")
_HERMES_PROVIDER = re.compile(
    r"""^memory:.*(?:\n(?:[ \t#].*|\r?))*?\s+provider: *["']?([\w-]*)""", re.MULTILINE
)


class Plugin:
    def __init__(self, name: str) -> None:
        self._name, self.title = name, PLUGINS[name]
        if name == "hermes":
            self._home = folder_from("HERMES_HOME", Path.home() / ".hermes")
            self.folder = self._home / "plugins" / "hermit"
        else:
            self._home = folder_from("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent").expanduser()
            self.folder = self._home / "extensions" / "hermit"

    @property
    def is_installed(self) -> bool:
        return any((self.folder / name).is_file() for name in self._shipped())

    @property
    def is_current(self) -> bool:
        return all(self._holds(name, text) for name, text in self._shipped().items())

    @property
    def is_start_only(self) -> bool:
        return (self.folder / _START_ONLY).exists()

    def install(self, *, start_only: bool) -> list[Path]:
        """What changed. A link to a checkout is replaced, so that nothing is written into the checkout."""
        if self.folder.is_symlink():
            self.folder.unlink()
        wanted = self._shipped() | ({_START_ONLY: ""} if start_only else {})
        changes = [name for name, text in wanted.items() if not self._holds(name, text)]
        for name in changes:
            write_whole(self.folder / name, wanted[name])
        if self.is_start_only and not start_only:
            (self.folder / _START_ONLY).unlink()
            changes.append(_START_ONLY)
        switched = self._tell_hermes("", "config", "set", "memory.provider", "hermit")
        return [self.folder] * bool(changes) + switched

    def remove(self) -> list[Path]:
        """A file that someone else put in the folder stays."""
        switched = self._tell_hermes("hermit", "memory", "off")
        if not self.is_installed:
            return switched
        if self.folder.is_symlink():
            self.folder.unlink()
        else:
            for name in (*self._shipped(), _START_ONLY):
                (self.folder / name).unlink(missing_ok=True)
            shutil.rmtree(self.folder / "__pycache__", ignore_errors=True)
            if not any(self.folder.iterdir()):
                self.folder.rmdir()
        return [self.folder, *switched]

    def next_steps(self) -> list[str]:
        steps = list(filter(None, [self.switch_to_set()]))
        if self.is_installed:
            steps.append(
                f"Restart {self.title}" + ("." if saved_login() else " with HERMIT_KEY in its environment.")
            )
        return steps

    def switch_to_set(self) -> str | None:
        """What only the user can do about the host's own settings."""
        if self._name == "pi":
            is_twice = self.is_installed and re.search(
                r"integrations[/\\]+pi", self._setting("settings.json")
            )
            return "Pi also loads Hermit from a checkout: `pi remove` that one." if is_twice else None
        provider = self._provider()
        if not self.is_installed:
            return "Run `hermes memory off`." if provider == "hermit" else None
        instead = f" in place of {provider}" if provider else ""
        return (
            None
            if provider == "hermit"
            else f"Run `hermes memory setup hermit` to turn the plugin on{instead}."
        )

    def _tell_hermes(self, if_provider: str, *arguments: str) -> list[Path]:
        """Hermes edits its own settings. It has one provider at a time, and another is never displaced."""
        if (
            self._name != "hermes"
            or self._provider() != if_provider
            or not (program := shutil.which("hermes"))
        ):
            return []
        done = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise InvalidRequest(f"`hermes {' '.join(arguments)}` failed. Run it yourself to see why.")
        return [self._home / "config.yaml"]

    def _provider(self) -> str:
        return found[1] if (found := _HERMES_PROVIDER.search(self._setting("config.yaml"))) else ""

    def _setting(self, name: str) -> str:
        path = self._home / name
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""

    def _shipped(self) -> dict[str, str]:
        listed = (files("hermit_integrations") / self._name).iterdir()
        return {
            file.name: file.read_text(encoding="utf-8") for file in listed if file.name.endswith(_SHIPPED)
        }

    def _holds(self, name: str, text: str) -> bool:
        return (self.folder / name).is_file() and (self.folder / name).read_bytes() == text.encode()
