"""A data folder: the database, the root key that opens it, and the lock of the one process that owns it."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag

from hermit.encryption import LocalRootKey, new_key
from hermit.errors import HermitError
from hermit.settings import Settings
from hermit_local.database import Database, NewerDatabase
from hermit_local.stack import Stack

DATABASE = "hermit.db"
ROOT_KEY = "root.key"

_KEY_CHECK = "root key check"


class FolderBusy(HermitError):
    """Another process owns the folder."""


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def is_new(self) -> bool:
        return not os.path.lexists(self.path / DATABASE)

    @contextmanager
    def owned(self) -> Iterator[None]:
        """The kernel drops the lock when the process ends, however it ends."""
        with self.explained():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(self.path / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FolderBusy(
                    f"Another Hermit is using {self.path}. Stop it, or choose another folder with --data."
                ) from None
            yield
        finally:
            os.close(lock)

    @contextmanager
    def opened(self, url: str | None = None) -> Iterator[Stack]:
        """`url` is the address in links unless HERMIT_URL is set. The default is the last one served."""
        with self.owned():
            with self.explained():
                database, root_key = self._unlock()
            with closing(database):
                yield Stack(database, read_settings(url or database.note("url")), root_key)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HermitError(f"Cannot use {error.filename or self.path}: {error.strerror}.") from None
        except sqlite3.Error as error:
            raise HermitError(f"Cannot use {self.path / DATABASE}: {error}.") from None
        except NewerDatabase:
            raise HermitError(f"{self.path} was written by a newer Hermit. Upgrade to open it.") from None

    def _unlock(self) -> tuple[Database, LocalRootKey]:
        if self.is_new and not (self.path / ROOT_KEY).exists():
            write_private(self.path / ROOT_KEY, new_key().hex().encode() + b"\n")
        root_key = self._read_root_key()
        if self.is_new:
            (self.path / DATABASE).touch(0o600)
        database = Database(self.path / DATABASE)
        try:
            if check := database.note(_KEY_CHECK):
                root_key.unwrap(bytes.fromhex(check), _KEY_CHECK)
            else:
                database.set_note(_KEY_CHECK, root_key.wrap(new_key(), _KEY_CHECK).hex())
        except InvalidTag:
            database.close()
            raise self._without_key("is not the key of this data") from None
        return database, root_key

    def _read_root_key(self) -> LocalRootKey:
        try:
            secret = bytes.fromhex((self.path / ROOT_KEY).read_text(encoding="ascii"))
        except FileNotFoundError:
            raise self._without_key("is missing") from None
        except ValueError:
            secret = b""
        if len(secret) != len(new_key()):
            raise self._without_key("is damaged")
        # A copy or a checkout may have opened it to other users.
        if (self.path / ROOT_KEY).stat().st_mode & 0o077:
            (self.path / ROOT_KEY).chmod(0o600)
        return LocalRootKey(secret)

    def _without_key(self, problem: str) -> HermitError:
        return HermitError(
            f"The root key {self.path / ROOT_KEY} {problem}, and no memory can be read without it. "
            "Put the original back, or start again in another folder with --data."
        )


def read_settings(url: str | None) -> Settings:
    try:
        return Settings.from_environment(
            {**os.environ, "HERMIT_URL": os.environ.get("HERMIT_URL") or url or ""}
        )
    except ValueError as error:
        raise HermitError(str(error)) from None


def write_private(path: Path, content: bytes) -> None:
    """Whole or not at all, and readable by this user only."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
