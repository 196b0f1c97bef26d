"""A read may see a transaction's items at different moments. No instance keeps the old one."""

import pytest

from hermit.storage.actions import Put, Update
from hermit.storage.items import key_of
from tests.support.faults import ALWAYS
from tests.support.memories import exported, fill, save, texts

CHANGES = {
    "edit": (lambda user, old: save(user, "Use Vitest", replaces=old), ["Use pnpm", "Use Vitest"]),
    "add": (lambda user, _: save(user, "Use tabs"), ["Use pnpm", "Use Jest", "Use tabs"]),
    "forget": (lambda user, old: user.api.delete(f"/memories/{old}"), ["Use pnpm"]),
}


@pytest.fixture
def old(user):
    save(user, "Use pnpm")
    return save(user, "Use Jest")["id"]


def lag(hermit, prefix, reads):
    hermit.faults.lag.reads_of = lambda key: reads if key.sk.startswith(prefix) else 0


def as_the_first_release_wrote(hermit):
    for item in hermit.items():
        if item["SK"].startswith("MEMORY#"):
            hermit.runtime.table.commit([Update(key_of(item), "REMOVE #revision")])
        elif item["SK"] == "HEAD":
            bare = {"log": item["recent"].replace("+", "")}
            hermit.runtime.table.commit([Update(key_of(item), "SET #recent = :log", values=bare)])


@pytest.mark.parametrize("is_old_data", [False, True])
@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_row_that_lags_its_head_is_waited_for(hermit, user, old, change, is_warm, is_old_data):
    if is_old_data:
        as_the_first_release_wrote(hermit)
    reader, (make, expected) = user.on(hermit.instance()), CHANGES[change]
    if is_warm:
        texts(reader)
    lag(hermit, "MEMORY#", 3)
    make(user.on(hermit.instance()), old)

    assert texts(reader) == expected
    assert hermit.faults.lag.fired or (change, is_warm) == ("forget", True)


def test_a_row_that_stays_late_fails_the_call_and_a_pin_does_not_write_the_old_text_back(hermit, user, old):
    lag(hermit, "MEMORY#", ALWAYS)
    save(user.on(hermit.instance()), "Use Vitest", replaces=old)

    assert user.api.patch(f"/memories/{old}", json={"pinned": True}).status_code == 503
    hermit.faults.clear()
    assert user.api.patch(f"/memories/{old}", json={"pinned": True}).json()["memory"]["text"] == "Use Vitest"


def test_rows_that_are_ahead_of_their_head_are_seen_all_together(hermit, user, old):
    hermit.faults.lag.reads_of = lambda key: 2 if key.sk == "HEAD" else int("MEMORY#" < key.sk < "MEMORY#8")
    fill(user, [f"Fact {number}" for number in range(40)])

    assert len(texts(user.on(hermit.instance()))) == 42 and hermit.faults.lag.fired > 2


def test_a_copy_that_is_stale_for_any_other_reason_never_replaces_a_newer_row(hermit, user, old):
    save(user.on(hermit.instance()), "Use Vitest", replaces=old)
    head = next(item for item in hermit.items() if item["SK"] == "HEAD")
    hermit.runtime.table.commit([Put(key_of(head), head | {"recent": "- - -"})])

    assert user.api.patch(f"/memories/{old}", json={"pinned": True}).status_code == 200
    [_, pinned] = exported(user.on(hermit.instance()))
    assert (pinned["text"], pinned["pinned"]) == ("Use Vitest", True)
