"""One damaged row costs only itself."""

from random import Random

import pytest

from hermit.search.model import MODEL_ID
from hermit.storage.actions import Delete, Put
from hermit.storage.items import key_of
from tests.support.memories import error_of, save, search, texts


@pytest.fixture
def row(hermit, user):
    save(user, "Redis holds sessions")
    memory = save(user, "Redis is flushed weekly")
    save(user, "Redis is flushed nightly", replaces=memory["id"])
    return next(item for item in hermit.items() if item["SK"] == f"MEMORY#{memory['id']}")


def flipped(stored, bit):
    damaged = bytearray(stored)
    damaged[bit // 8] ^= 1 << bit % 8
    return bytes(damaged)


@pytest.mark.parametrize("is_lost", [False, True])
def test_the_rest_works_and_the_row_is_named_and_can_be_forgotten(hermit, user, row, caplog, is_lost):
    damage = Delete(key_of(row)) if is_lost else Put(key_of(row), row | {"body": flipped(row["body"], 200)})
    hermit.runtime.table.commit([damage])
    hermit.clock.advance(minutes=2)
    user, memory_id = user.on(hermit.instance()), row["SK"].removeprefix("MEMORY#")

    assert texts(user) == search(user, "redis") == ["Redis holds sessions"]
    assert len(user.api.get("/memories", params={"q": "redis"}).json()["memories"]) == 1
    assert [record.memory for record in caplog.records if record.msg == "damaged memory"] == [memory_id]
    assert memory_id in "".join(user.api.get("/projects/shop/memories").json()["notices"])
    assert error_of(user.api.patch(f"/memories/{memory_id}", json={"pinned": True})) == (409, "damaged")

    assert user.api.delete(f"/memories/{memory_id}").status_code == 204
    assert not [item for item in hermit.items() if memory_id in item["PK"] + item["SK"]]
    assert not user.api.get("/projects/shop/memories").json().get("notices")
    assert user.api.get("/projects").json()["projects"][0]["memories"] == 1


def test_a_bit_flipped_anywhere_in_the_data_files_row_spares_the_others(hermit, user, row):
    database, where = hermit.stack.database, "WHERE sk = ?"
    [(stored,)] = database.read(f"SELECT CAST(item AS BLOB) FROM items {where}", row["SK"])
    # Another digit there is a later format, which is refused rather than misread.
    version = stored.index(b'"v":{"N":"') + 10
    places = [
        place for place in range(len(stored)) if place != version and not 40 < place < len(stored) - 130
    ]
    rng, memory_id = Random(1), row["SK"].removeprefix("MEMORY#")

    for place in places:
        damaged = flipped(stored, place * 8 + rng.randrange(8))
        database.read(f"UPDATE items SET item = CAST(? AS TEXT) {where}", damaged, row["SK"])
        hermit.runtime.projects.evict(row["PK"].removeprefix("PROJECT#"))
        hermit.clock.advance(minutes=2)
        assert texts(user)[0] == "Redis holds sessions", damaged
    assert user.api.delete(f"/memories/{memory_id}").status_code == 204


def test_a_damaged_vector_or_earlier_version_loses_no_text(hermit, user, row):
    earlier = next(item for item in hermit.items() if item["SK"].startswith("HISTORY#"))
    vector = {"vector": b"not one" * 9, "vectorModel": MODEL_ID}
    hermit.runtime.table.commit(
        [Put(key_of(row), row | vector), Put(key_of(earlier), earlier | {"body": b"x"})]
    )

    history = user.on(hermit.instance()).api.get(f"/memories/{row['SK'].removeprefix('MEMORY#')}/history")
    assert [version["text"] for version in history.json()["versions"]] == ["Redis is flushed nightly"]
