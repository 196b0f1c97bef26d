"""What the service is, and whether it runs. A hook reads this before a request, so it stays light."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hermit.settings_folder import settings_folder


class Process(NamedTuple):
    pid: int
    is_current: bool
    """False once Hermit has been upgraded under it, or the record has changed."""


class Service(NamedTuple):
    port: int
    data: str
    python: str
    manager: str | None
    """None if none was found, and empty if it refused the service, so that it is not asked again."""
    settings: dict[str, str]
    """The server's environment variables, as a service manager does not pass on a shell's."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> Path:
        return Path(self.data, "service.log")

    @property
    def pid_file(self) -> Path:
        """The running process holds a lock on it, so a pid that is left from a crash is never believed."""
        return Path(self.data, "service.pid")

    def command(self) -> list[str]:
        return [self.python, "-P", "-m", "hermit_cli", "service", str(record_file())]

    def process(self) -> Process | None:
        import fcntl

        with suppress(OSError), self.pid_file.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                held = json.load(file)
                return Process(held["pid"], held["stamp"] == self.stamp(held["code"]))
        return None

    def stamp(self, code: str) -> str:
        """`code` is a file of the installed package. An upgrade writes it anew, even at the same version."""
        with suppress(OSError):
            found = Path(code).stat()
            return json.dumps([self, found.st_ino, found.st_mtime_ns])
        return ""


def record_file() -> Path:
    return settings_folder() / "service.json"


def saved_service(file: Path | None = None) -> Service | None:
    """A damaged record counts as none, so that `hermit setup` can replace it."""
    try:
        return Service(**json.loads((file or record_file()).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_free(port: int) -> bool:
    with socket.socket() as probe, suppress(OSError):
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))
        return True
    return False


def served_at(data: Path) -> str | None:
    """The address of whichever server has the folder now, such as a `hermit serve` in a terminal."""
    import sqlite3
    from contextlib import closing

    from hermit_local.control import connect

    if os.name != "posix" or not (connection := connect(data)):
        return None
    address = f"{(data / 'hermit.db').absolute().as_uri()}?mode=ro"
    with connection, closing(sqlite3.connect(address, uri=True)) as database:
        return str(database.execute("SELECT value FROM notes WHERE name = 'url'").fetchone()[0])
