"""systemd and launchd, which start the service at login and after a crash."""

import os
import plistlib
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hermit.settings_folder import settings_folder

_PATIENCE_SECONDS = 15
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_WAYS_TO_THE_SESSION = ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")

_UNIT = """\
# Written by `hermit setup`, and removed by `hermit setup --undo`.
[Unit]
Description=Hermit, one memory for AI agents
StartLimitIntervalSec=60
StartLimitBurst=10

[Service]
ExecStart={command}
Restart=on-failure
RestartSec=1

[Install]
WantedBy=default.target
"""


class Manager:
    name: str
    program: str

    @property
    def file(self) -> Path:
        raise NotImplementedError

    def text(self, command: Sequence[str]) -> str:
        raise NotImplementedError

    def works(self) -> bool:
        raise NotImplementedError

    def enable(self) -> bool:
        """Reads the file and starts the service."""
        raise NotImplementedError

    def restart(self) -> bool:
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError

    def _delete_file(self) -> None:
        self.file.unlink(missing_ok=True)
        with suppress(OSError):
            self.file.parent.rmdir()
            self.file.parent.parent.rmdir()

    def _run(self, *arguments: str) -> bool:
        """With HOME pointing elsewhere, as in a trial, the account's real manager is kept out of reach."""
        import pwd

        program, environment, own_home = shutil.which(self.program), dict(os.environ), None
        if not program:
            return False
        with suppress(KeyError):
            own_home = Path(pwd.getpwuid(os.getuid()).pw_dir).resolve()
        if Path.home().resolve() != own_home:
            if str(Path(program).resolve().parent) in _SYSTEM_FOLDERS:
                return False
            environment = {
                name: each for name, each in os.environ.items() if name not in _WAYS_TO_THE_SESSION
            }
        with suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                [program, *arguments],
                env=environment,
                input=b"",
                capture_output=True,
                timeout=_PATIENCE_SECONDS,
            )
            return done.returncode == 0
        return False


class Systemd(Manager):
    name, program = "systemd", "systemctl"

    @property
    def file(self) -> Path:
        return settings_folder().parent / "systemd" / "user" / "hermit.service"

    def text(self, command: Sequence[str]) -> str:
        # Variables are expanded in the arguments, but not in the program's path (systemd.service(5)).
        words = [command[0], *(word.replace("$", "$$") for word in command[1:])]
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"})
        return _UNIT.format(command=" ".join(f'"{word.translate(escapes)}"' for word in words))

    def works(self) -> bool:
        return self._run("--user", "show-environment")

    def enable(self) -> bool:
        return self._run("--user", "daemon-reload") and self._run("--user", "enable", "--now", self.file.name)

    def restart(self) -> bool:
        return self._run("--user", "restart", "--no-block", self.file.name)

    def remove(self) -> None:
        self._run("--user", "disable", "--now", self.file.name)
        self._delete_file()
        self._run("--user", "daemon-reload")


class Launchd(Manager):
    name, program = "launchd", "launchctl"
    _LABEL = "hermit.serve"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"

    def text(self, command: Sequence[str]) -> str:
        job = {"Label": self._LABEL, "ProgramArguments": list(command), "RunAtLoad": True}
        return plistlib.dumps(job | {"KeepAlive": {"SuccessfulExit": False}}).decode()

    def works(self) -> bool:
        return self._run("print", self._domain)

    def enable(self) -> bool:
        return self._run("bootstrap", self._domain, str(self.file))

    def restart(self) -> bool:
        return self._run("kickstart", "-k", f"{self._domain}/{self._LABEL}")

    def remove(self) -> None:
        self._run("bootout", f"{self._domain}/{self._LABEL}")
        self._delete_file()

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"


MANAGERS = {manager.name: manager for manager in (Launchd(), Systemd())}
