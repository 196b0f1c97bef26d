"""Damaged data folders, and commands that are killed while they fill one."""

import subprocess
import sys
import zipfile

import pytest

from hermit.errors import HermitError
from hermit_local.backups import save_backup
from hermit_local.folder import Folder

PAGE = 4096
# Ends the process, with no cleaning up, just before a file would take the given name.
KILLED = """
import os, sys
from pathlib import Path
from hermit_local.backups import restore_backup

archive, folder, name = sys.argv[1:]
sys.addaudithook(lambda event, given: event == "os.rename" and Path(given[1]).name == name and os._exit(9))
restore_backup(Path(archive), Path(folder))
"""


def zero_a_page(database):
    with database.open("rb+") as file:
        file.seek(PAGE)
        file.write(bytes(PAGE))


@pytest.mark.parametrize(
    "damage",
    [
        zero_a_page,
        lambda database: database.write_bytes(b""),
        lambda database: database.write_bytes(b"S"),
        lambda database: database.write_bytes(database.read_bytes()[: 3 * PAGE]),
    ],
)
def test_a_damaged_database_is_refused_and_left_as_it_is(run, refusal, data, tmp_path, damage):
    run("admin", "key", "demo")
    damage(data / "hermit.db")
    before = (data / "hermit.db").read_bytes()
    for command in (
        ("admin", "key", "demo"),
        ("admin", "backup", tmp_path / "a.zip"),
        ("serve", "--port", 0),
    ):
        assert "hermit.db is damaged" in refusal(*command)
    assert (data / "hermit.db").read_bytes() == before and list(tmp_path.iterdir()) == [data]


def test_a_missing_database_is_not_taken_for_a_new_install(run, refusal, data):
    run("admin", "key", "demo")
    (data / "hermit.db").unlink()
    assert "has a root key but no hermit.db" in refusal("admin", "key", "demo")
    assert (data / "root.key").exists()


@pytest.mark.parametrize("damaged", ["hermit.db", "root.key"])
def test_damage_under_a_running_server_fails_the_backup(run, data, tmp_path, damaged):
    run("admin", "key", "demo")
    with Folder(data).opened() as stack:
        stack.database.erase_traces()
        zero_a_page(data / damaged) if damaged == "hermit.db" else (data / damaged).write_text("00" * 32)
        stack.database.read("PRAGMA shrink_memory")
        with pytest.raises(HermitError, match="Nothing was saved"):
            save_backup(Folder(data), stack.database, tmp_path / "backup.zip")
    assert list(tmp_path.iterdir()) == [data]


def test_an_archive_of_an_empty_database_restores_nothing(run, refusal, data, tmp_path):
    with zipfile.ZipFile(tmp_path / "empty.zip", "w") as packed:
        packed.writestr("hermit.db", "")
        packed.writestr("root.key", "00" * 32)
    assert "is damaged" in refusal("admin", "restore", tmp_path / "empty.zip")
    assert [path.name for path in data.iterdir()] == ["lock"]


@pytest.mark.parametrize("name", ["root.key", "hermit.db"])
def test_a_killed_restore_can_be_run_again_and_leaves_nothing_behind(run, tmp_path, name):
    archive, new = tmp_path / "backup.zip", tmp_path / "new"
    run("admin", "key", "demo")
    run("admin", "backup", archive)
    assert subprocess.run([sys.executable, "-c", KILLED, archive, new, name], timeout=60).returncode == 9
    assert run("admin", "restore", archive, "--data", new).exit_code == 0
    assert sorted(path.name for path in new.iterdir()) == ["hermit.db", "lock", "root.key"]
    assert run("admin", "grant", "demo", 1, "--data", new).exit_code == 0
