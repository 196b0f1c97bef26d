"""A backup is a ZIP archive of the database, as it was at one moment, and the root key."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from hermit.errors import HermitError
from hermit.files import replacing
from hermit_local.damage import damage_in
from hermit_local.database import Database
from hermit_local.folder import DATABASE, ROOT_KEY, Folder, UnusableKey, check_root_key, parse_root_key

_LONGEST_KEY_FILE = 1000
_MOST_NAMED = 10


def save_backup(folder: Folder, database: Database, archive: Path) -> None:
    if archive.exists():
        raise HermitError(f"{archive} already exists. Choose another name.")
    if not archive.parent.is_dir():
        raise HermitError(f"There is no folder {archive.parent}.")
    with folder.explained(), tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        copy, root_key = Path(scratch) / DATABASE, (folder.path / ROOT_KEY).read_bytes()
        database.copy_to(copy)
        if fault := _fault_in(copy, root_key) or _damage_inside(copy, root_key):
            raise HermitError(f"Nothing was saved, because the data in {folder.path} is damaged: {fault}.")
        with (
            replacing(archive, private=True) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed,
        ):
            packed.write(copy, DATABASE)
            packed.write(folder.path / ROOT_KEY, ROOT_KEY)


def restore_backup(archive: Path, path: Path) -> None:
    folder = Folder(path)

    def unpack(database: Path) -> bytes:
        try:
            with zipfile.ZipFile(archive) as packed, packed.open(ROOT_KEY) as key_file:
                root_key = key_file.read(_LONGEST_KEY_FILE)
                with packed.open(DATABASE) as source, database.open("wb") as target:
                    shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, KeyError, EOFError, zlib.error):
            raise HermitError(f"{archive} is damaged, or was not made by `hermit admin backup`.") from None
        if fault := _fault_in(database, root_key):
            raise HermitError(f"The data in {archive} is damaged: {fault}.")
        return root_key

    with folder.owned(), folder.explained():
        if not folder.is_new or (path / ROOT_KEY).exists():
            raise HermitError(f"{path} already holds Hermit's data. Move it aside, or choose another --data.")
        folder.fill(unpack)


def _damage_inside(path: Path, root_key: bytes) -> str | None:
    """A restore does not ask this: an archive with one bad memory is better than none."""
    with closing(Database(path, may_be_new=False)) as database:
        found = list(damage_in(database, parse_root_key(root_key)))
    more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
    remedy = "Forget a damaged memory by its id, or restore an earlier backup"
    return f"{', '.join(found[:_MOST_NAMED])}{more}. {remedy}" if found else None


def _fault_in(path: Path, root_key: bytes) -> str | None:
    """Saving and restoring both ask this, so that whatever was saved can be restored."""
    try:
        with closing(Database(path, may_be_new=False)) as database:
            check_root_key(database, parse_root_key(root_key))
    except sqlite3.OperationalError:
        raise  # A full disk, say, which is no fault of the data.
    except sqlite3.DatabaseError as error:
        return str(error)
    except UnusableKey as problem:
        return f"its root key {problem}"
    return None
