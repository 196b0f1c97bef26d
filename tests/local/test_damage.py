"""Damaged data folders, and commands that are killed while they fill one."""

import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from hermit.errors import HermitError
from hermit_local.backups import save_backup
from hermit_local.folder import Folder
from tests.support.hermit import Instance
from tests.support.memories import save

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


@pytest.fixture
def used(data):
    """A data folder with an edited memory, a synced file and a deleted project. Gives the memory's id."""
    with Folder(data).opened() as stack:
        user = Instance(stack, stack.runtime).user("demo")
        saved = save(user, "Use pnpm")["id"]
        user.api.patch(f"/memories/{saved}", json={"text": "Use bun"}).raise_for_status()
        imported = {"text": "- Keep commits small", "filename": "AGENTS.md", "sync": True}
        user.api.post("/projects/shop/import", json=imported).raise_for_status()
        save(user, "Gone", "old")
        user.api.delete("/projects/old").raise_for_status()
    return saved


@pytest.mark.parametrize(
    ("row", "after", "named"),
    [
        ("MEMORY#{}", '"body":{"B":"', "damaged: memory {}"),
        ("MEMORY#{}", '"bo', "damaged: memory {}"),
        ("MEMORY#{}", '"SK":{"S":"MEMORY#', "damaged: memory {}"),
        ("MEMORY#{}", '"body"', "damaged: memory {}"),
        ("HISTORY#{}#0", '"body":{"B":"', "an earlier version of memory {}"),
        ("SOURCES", '"body":{"B":"', "a SOURCES item"),
        ("HEAD", '"key":{"B":"', "a HEAD item"),
        ("PROFILE", '"dataKey":{"B":"', "a PROFILE item"),
    ],
)
def test_one_changed_byte_fails_the_backup_and_is_named(
    run, refusal, data, tmp_path, used, row, after, named
):
    assert run("admin", "backup", tmp_path / "sound.zip").exit_code == 0
    with closing(sqlite3.connect(data / "hermit.db")) as database, database:
        [(item,)] = database.execute("SELECT item FROM items WHERE sk = ?", [row.format(used)])
        at = item.index(after) + len(after)
        changed = item[:at] + ("B" if item[at] == "A" else "A") + item[at + 1 :]
        database.execute("UPDATE items SET item = ? WHERE item = ?", [changed, item])
    assert named.format(used) in refusal("admin", "backup", tmp_path / "bad.zip")
    assert not (tmp_path / "bad.zip").exists()


def test_a_row_missing_from_the_index_fails_the_backup(refusal, data, tmp_path, used):
    with closing(sqlite3.connect(data / "hermit.db")) as database:
        database.execute("VACUUM")
    content = (data / "hermit.db").read_bytes()
    # In the index a key is followed by its row's number, and in the table by the item.
    key = f"ID#{used}POINTER".encode()
    [at] = [
        at
        for at in range(len(content))
        if content.startswith(key, at) and content[at + len(key) :][:2] != b'{"'
    ]
    (data / "hermit.db").write_bytes(content[:at] + key[:-1] + b"S" + content[at + len(key) :])
    assert "missing from index" in refusal("admin", "backup", tmp_path / "bad.zip")
