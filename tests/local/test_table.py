"""The local table behaves as DynamoDB does, and keeps what it acknowledges."""

import json
import os
import sqlite3

import pytest
from botocore.exceptions import ClientError

from hermit.errors import Unavailable
from hermit.storage.actions import ABSENT, Delete, Put, Update
from hermit.storage.items import Key, encode_key
from hermit.storage.table import ConditionFailed
from hermit.times import ttl
from hermit_local import clients, table
from hermit_local.emulator import success
from hermit_local.folder import Folder
from tests.support.faults import ALWAYS, Fault

A, B = Key("P", "a"), Key("P", "b")


def add_one(key):
    return Update(key, "ADD #n :one", values={"one": 1})


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("prefix", ["", "M#"])
def test_a_range_is_paged_in_the_same_order_as_ministack_gives(hermit, prefix, descending):
    names = ["A", "M", "M#", "M#1", "M#10", "M#2", "M#é", "M#😀", "M#\uffff", "M$", "Z"]
    for name in names:
        hermit.runtime.table.commit([Put(Key("P", name), {"bulk": "x" * 300_000}), Put(Key("Q", name), {})])
    with hermit.faults.recording() as requests:
        found = [item["SK"] for item in hermit.runtime.table.query("P", prefix, descending=descending)]
    assert found == sorted((name for name in names if name.startswith(prefix)), reverse=descending)
    assert len(requests) > 1
    # A projection makes the request one for ministack.
    page = hermit.runtime.client("dynamodb").query(**requests[0].parameters, ProjectionExpression="SK")
    assert [item["SK"]["S"] for item in page["Items"]] == found[: page["Count"]] != []


@pytest.mark.parametrize("keys", [[A, A], [Key("P", str(n)) for n in range(101)], [Key("", "a")]])
def test_an_invalid_batch_is_refused(hermit, keys):
    with pytest.raises(ClientError, match="ValidationException"):
        hermit.runtime.client("dynamodb").batch_get_item(
            RequestItems={"hermit": {"Keys": [encode_key(key) for key in keys]}}
        )


def test_conditions_hold_for_items_that_ministack_has_let_go(hermit, monkeypatch):
    monkeypatch.setattr(table, "_MAX_LOADED", 0)
    hermit.runtime.table.commit([Put(A, {"n": 1, "B": b"\x00\xff"})])
    with pytest.raises(ConditionFailed):
        hermit.runtime.table.commit([Put(B, {}), Put(A, {}, ABSENT)])
    hermit.runtime.table.commit([add_one(A)])
    assert hermit.items() == [{"PK": "P", "SK": "a", "n": 2, "B": b"\x00\xff", "v": 3}]


@pytest.mark.parametrize("fault", sorted(set(Fault) - {Fault.DENIED}, key=str))
def test_a_transaction_is_applied_once_through_a_fault(hermit, fault):
    hermit.runtime.table.commit([Put(A, {"n": 0})])
    rule = hermit.faults.fail(fault, times=2)
    hermit.runtime.table.commit([add_one(A)])
    assert (rule.fired, hermit.runtime.table.get(A)["n"]) == (2, 1)


def test_a_write_that_the_disk_refuses_leaves_nothing_behind(hermit):
    hermit.runtime.table.commit([Put(A, {"n": 0})])
    [(pages,)] = hermit.stack.database.read("PRAGMA page_count")
    hermit.stack.database.read(f"PRAGMA max_page_count = {pages}")
    with pytest.raises(Unavailable):
        hermit.runtime.table.commit([add_one(A), Put(B, {"bulk": "x" * 50_000})])
    hermit.runtime.table.commit([add_one(A)])
    assert [(item["SK"], item["n"]) for item in hermit.items()] == [("a", 1)]


def test_expired_items_are_removed(hermit):
    hermit.runtime.table.commit([Put(A, {"ttl": ttl(hermit.clock()) + 60}), Put(B, {})])
    hermit.remove_expired()
    assert len(hermit.items()) == 2
    hermit.clock.advance(minutes=2)
    hermit.remove_expired()
    assert [item["SK"] for item in hermit.items()] == ["b"]
    hermit.runtime.table.commit([Put(A, {}, ABSENT)])


def test_a_deleted_item_leaves_no_trace_in_any_file(tmp_path):
    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.iterdir())

    old, new = os.urandom(16).hex(), os.urandom(16).hex()
    with Folder(tmp_path).opened() as stack:
        stack.runtime.table.commit([Put(A, {"body": old * 300}), Put(B, {})])
        stack.runtime.table.commit([Put(A, {"body": new})])
        assert new.encode() in on_disk()
        stack.runtime.table.commit([Delete(A)])
        assert old.encode() not in on_disk() and new.encode() not in on_disk()


def test_the_file_holds_plain_dynamodb_items(tmp_path):
    with Folder(tmp_path).opened() as stack:
        stack.runtime.table.commit([Put(A, {"n": 1})])
    [(item,)] = sqlite3.connect(tmp_path / "hermit.db").execute("SELECT item FROM items")
    assert json.loads(item) == encode_key(A) | {"n": {"N": "1"}, "v": {"N": "3"}}


def test_the_users_aws_settings_have_no_say(monkeypatch, tmp_path):
    (tmp_path / "config").write_text("not an ini file")
    for name, value in {
        "AWS_PROFILE": "missing",
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "config"),
        "AWS_DEFAULTS_MODE": "no such mode",
        "AWS_RETRY_MODE": "no such mode",
        "AWS_USE_FIPS_ENDPOINT": "true",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "AWS_ENDPOINT_URL": "not a url",
        "AWS_CA_BUNDLE": str(tmp_path / "missing"),
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("A connection was opened."))
    monkeypatch.setattr(clients, "_session", clients._session.__wrapped__)
    client = clients.local_client("dynamodb", lambda *_: success({"TableNames": ["local"]}))
    assert client.list_tables()["TableNames"] == ["local"]


def test_a_repeated_update_keeps_its_condition_and_reaches_the_file_and_later_transactions(hermit):
    below_three = Update(A, "ADD #n :one", "#n < :most", {"one": 1, "most": 3})
    hermit.runtime.table.commit([Put(A, {"n": 0})])
    for _ in range(3):
        hermit.runtime.table.update_at_most_once(below_three)
    with pytest.raises(ConditionFailed):
        hermit.runtime.table.update_at_most_once(below_three)
    assert hermit.runtime.table.get(A)["n"] == 3
    hermit.runtime.table.commit([add_one(A)])
    assert hermit.runtime.table.get(A)["n"] == 4


def test_storage_that_stays_unavailable_logs_why(hermit, caplog):
    hermit.faults.fail(Fault.CONFLICT, times=ALWAYS)
    with pytest.raises(Unavailable):
        hermit.runtime.table.commit([Put(A, {})])
    assert caplog.records[-1].code == "TransactionCanceledException TransactionConflict"
