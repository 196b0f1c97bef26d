"""A data folder: the database, the root key that opens it, and the lock of the one process that owns it."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cryptography.exceptions import InvalidTag

from hermit.encryption import LocalRootKey, new_key
from hermit.errors import HermitError
from hermit.files import replacing
from hermit.settings import Settings
from hermit_local.database import Database, NewerDatabase
from hermit_local.stack import Stack

DATABASE = "hermit.db"
ROOT_KEY = "root.key"

_INCOMING = "incoming.db"
_KEY_CHECK = "root key check"


class FolderBusy(HermitError):
    """Another process owns the folder."""


class UnusableKey(Exception):
    """The message completes "the root key …"."""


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
            with self.explained():
                self._undo_filling()
            yield
        finally:
            os.close(lock)

    @contextmanager
    def opened(self, url: str | None = None, *, behind_proxy: bool = False) -> Iterator[Stack]:
        """`url` is the address in links unless HERMIT_URL is set. The default is the last one served."""
        with self.owned():
            with self.explained():
                database, root_key = self._unlock()
            with closing(database):
                settings = read_settings(url or database.note("url"))
                yield Stack(database, replace(settings, is_behind_proxy=behind_proxy), root_key)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HermitError(f"Cannot use {error.filename or self.path}: {error.strerror}.") from None
        except sqlite3.OperationalError as error:
            raise HermitError(f"Cannot use {self.path / DATABASE}: {error}.") from None
        except sqlite3.Error as error:
            raise HermitError(
                f"{self.path / DATABASE} is damaged ({error}). Keep this folder, and restore a backup into "
                "another with `hermit admin restore FILE --data DIR`."
            ) from None
        except UnusableKey as problem:
            raise HermitError(
                f"The root key {self.path / ROOT_KEY} {problem}, and no memory can be read without it. "
                "Put the original back, or start again in another folder with --data."
            ) from None
        except NewerDatabase:
            raise HermitError(f"{self.path} was written by a newer Hermit. Upgrade to open it.") from None

    def fill(self, make_database: Callable[[Path], bytes]) -> None:
        """Gives a new folder a database and the root key that `make_database` returns: both, or neither.

        The database takes its name last. Until then it marks the folder as unfinished, for the next owner
        to clear if this process is killed.
        """
        incoming = self.path / _INCOMING
        try:
            incoming.touch(0o600)
            root_key = make_database(incoming)
            with incoming.open("rb+") as written:
                os.fsync(written.fileno())
            write_private(self.path / ROOT_KEY, root_key)
            # A log left from another database would be replayed into this one.
            (self.path / f"{DATABASE}-wal").unlink(missing_ok=True)
            incoming.replace(self.path / DATABASE)
        finally:
            self._undo_filling()

    def _undo_filling(self) -> None:
        if self.is_new and (self.path / _INCOMING).exists():
            for pattern in (ROOT_KEY, f".{ROOT_KEY}.*", f"{_INCOMING}-*", _INCOMING):
                for leftover in self.path.glob(pattern):
                    leftover.unlink()

    def _unlock(self) -> tuple[Database, LocalRootKey]:
        key_file = self.path / ROOT_KEY
        if self.is_new and key_file.exists():
            raise HermitError(
                f"{self.path} has a root key but no {DATABASE}. Put the database back, or move {ROOT_KEY} "
                "away to start with no data."
            )
        if self.is_new:
            self.fill(_start_database)
        if not key_file.exists():
            raise UnusableKey("is missing")
        root_key = parse_root_key(key_file.read_bytes())
        # A copy or a checkout may have opened it to other users.
        if key_file.stat().st_mode & 0o077:
            key_file.chmod(0o600)
        database = Database(self.path / DATABASE, may_be_new=False)
        try:
            check_root_key(database, root_key)
        except BaseException:
            database.close()
            raise
        return database, root_key


def _start_database(path: Path) -> bytes:
    Database(path).close()
    return new_key().hex().encode() + b"\n"


def parse_root_key(content: bytes) -> LocalRootKey:
    try:
        secret = bytes.fromhex(content.decode("ascii"))
    except ValueError:
        secret = b""
    if len(secret) != len(new_key()):
        raise UnusableKey("is damaged")
    return LocalRootKey(secret)


def check_root_key(database: Database, root_key: LocalRootKey) -> None:
    """A database is bound to the first key that opens it."""
    try:
        if check := database.note(_KEY_CHECK):
            root_key.unwrap(bytes.fromhex(check), _KEY_CHECK)
        else:
            database.set_note(_KEY_CHECK, root_key.wrap(new_key(), _KEY_CHECK).hex())
    except (InvalidTag, ValueError):
        raise UnusableKey("is not the key of this data") from None


def read_settings(url: str | None) -> Settings:
    try:
        settings = Settings.from_environment(
            {**os.environ, "HERMIT_URL": os.environ.get("HERMIT_URL") or url or ""}
        )
    except ValueError as error:
        raise HermitError(str(error)) from None
    return replace(settings, is_local=True)


def write_private(path: Path, content: bytes) -> None:
    """Whole or not at all, and readable by this user only."""
    with replacing(path, private=True) as file:
        file.write(content)
