"""A batch that changes memories as well as adding some is seen whole or not at all."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from hermit.accounts.authentication import authenticate
from hermit.batches.writing import apply_batch
from hermit.errors import Conflict, Unavailable
from hermit.memories.reading.view import open_view
from hermit.projects.destination import writing_to
from hermit.storage import keys
from tests.support.faults import ALWAYS, Fault
from tests.support.memories import exported, save, texts

OLD = [f"Rule {number} is old" for number in range(50)]
NEW = [*(text.replace("old", "new") for text in OLD), "One more"]


@pytest.fixture(autouse=True)
def _old_rules(user):
    user.api.post("/projects/shop/import", json={"text": "\n".join(f"- {text}" for text in OLD)})


def reword(user, size=50, word="new"):
    call = authenticate(user.instance.runtime, user.key)
    find = writing_to(call, "shop")
    with open_view(call, find()) as view:
        memories = list(view.oldest_first())[:size]
    changed = [(old, replace(old, text=f"{old.text[:-3]}{word}")) for old in memories]
    added = [replace(memories[0], text="One more", created_at=call.now + 1000)]
    return apply_batch(call, find, added, changed, writes=size + 1)


def history(user, memory_id):
    versions = user.api.get(f"/memories/{memory_id}/history").json()["versions"]
    return [version["text"] for version in versions]


def leftovers(hermit):
    hermit.clock.advance(minutes=16)
    hermit.deliver()
    return [item for item in hermit.items() if item.keys() & {"before", "open", "aborted"}]


@pytest.mark.parametrize("size", [10, 50])
def test_changes_keep_their_ids_and_history_and_are_charged_once(hermit, user, size):
    other = user.on(hermit.instance())
    ids, credit = [memory["id"] for memory in exported(other)], user.credit()

    [added] = reword(user, size)

    assert user.credit() == pytest.approx(credit - 0.05 * (size + 1))
    expected = [*NEW[:size], *OLD[size:], "One more"]
    assert texts(user) == texts(other) == texts(user.on(hermit.instance())) == expected
    assert [memory["id"] for memory in exported(other)] == [*ids, added.id]
    assert not leftovers(hermit)
    assert texts(user.on(hermit.instance())) == expected
    save(user, "Rule 0 is gone", replaces=ids[0])
    assert history(other, ids[0]) == ["Rule 0 is gone", NEW[0], OLD[0]]


def test_a_crash_at_any_step_changes_nothing_or_everything_and_is_swept(hermit, user):
    warm, credit = user.on(hermit.instance()), user.credit()
    for step in count():
        hermit.faults.fail(Fault.ERROR, "TransactWriteItems", after=step, times=ALWAYS)
        added = None
        with suppress(Unavailable):
            added = reword(user)
        hermit.faults.clear()
        if added:
            break
        assert texts(warm) == texts(user.on(hermit.instance())) == OLD and user.credit() == credit
        if step % 2:
            assert not leftovers(hermit)
            assert not [item for item in hermit.items() if item["SK"].startswith("HISTORY#")]

    assert step > 3 and not leftovers(hermit)
    assert texts(warm) == texts(user.on(hermit.instance())) == NEW


def test_forgetting_meanwhile_erases_every_copy_and_stops_the_batch(hermit, user):
    other = user.on(hermit.instance())
    gone = exported(other)[0]["id"]

    def forget():
        assert history(other, gone) == [OLD[0]]
        assert other.api.delete(f"/memories/{gone}").status_code == 204
        assert not [item for item in hermit.items() if gone in item["PK"] + item["SK"]]

    hermit.faults.before("TransactWriteItems", forget, containing="CREDIT")
    with pytest.raises(Conflict, match=gone):
        reword(user)
    assert not leftovers(hermit)
    assert texts(user) == texts(user.on(hermit.instance())) == OLD[1:]


def test_of_two_batches_that_change_the_same_memories_one_wins_whole(hermit, user):
    other = user.on(hermit.instance())

    def stage_and_crash():
        hermit.faults.fail(Fault.ERROR, "TransactWriteItems", after=2, times=ALWAYS)
        with pytest.raises(Unavailable):
            reword(other, word="odd")
        hermit.faults.clear()

    hermit.faults.before("TransactWriteItems", stage_and_crash, containing="CREDIT")
    reword(user)

    assert not leftovers(hermit)
    assert texts(other) == texts(user.on(hermit.instance())) == NEW


def test_a_reader_whose_head_predates_the_publishing_sees_no_part_of_it(hermit, user):

    def publish_and_tidy():
        reword(user)
        hermit.deliver()

    hermit.faults.before("Query", publish_and_tidy)
    assert texts(user.on(hermit.instance())) == NEW


def test_another_instance_reads_only_what_a_batch_changed(hermit, user):
    other = user.on(hermit.instance())
    texts(other)
    reword(user)

    with hermit.faults.recording() as requests:
        assert texts(other) == NEW
    assert not [each for each in requests if each.operation == "Query" and keys.MEMORIES in each.text]
