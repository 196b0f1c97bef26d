"""A backup is a ZIP archive of the database, as it was at one moment, and the root key."""

import io
import tempfile
import zipfile
import zlib
from pathlib import Path

from hermit.errors import HermitError
from hermit_local.database import Database
from hermit_local.folder import DATABASE, ROOT_KEY, Folder, write_private


def save_backup(folder: Folder, database: Database, archive: Path) -> None:
    if archive.exists():
        raise HermitError(f"{archive} already exists. Choose another name.")
    if not archive.parent.is_dir():
        raise HermitError(f"There is no folder {archive.parent}.")
    with folder.explained(), tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        database.copy_to(Path(scratch) / DATABASE)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
            packed.write(Path(scratch) / DATABASE, DATABASE)
            packed.write(folder.path / ROOT_KEY, ROOT_KEY)
        write_private(archive, content.getvalue())


def restore_backup(archive: Path, path: Path) -> None:
    folder = Folder(path)
    with folder.owned(), folder.explained():
        if not folder.is_new or (path / ROOT_KEY).exists():
            raise HermitError(f"{path} already holds Hermit's data. Move it aside, or choose another --data.")
        # A log left from another database would be replayed into this one.
        (path / f"{DATABASE}-wal").unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=path) as scratch:
            _unpack(archive, Folder(Path(scratch)))
            for name in (ROOT_KEY, DATABASE):
                (Path(scratch) / name).replace(path / name)


def _unpack(archive: Path, scratch: Folder) -> None:
    try:
        with zipfile.ZipFile(archive) as packed:
            for name in (ROOT_KEY, DATABASE):
                write_private(scratch.path / name, packed.read(name))
    except (zipfile.BadZipFile, KeyError, EOFError, zlib.error):
        raise HermitError(f"{archive} is damaged, or was not made by `hermit admin backup`.") from None
    with scratch.opened() as stack:
        if stack.database.read("PRAGMA quick_check") != [("ok",)]:
            raise HermitError(f"The database in {archive} is damaged.")
