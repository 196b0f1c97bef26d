import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermit.conflicts.similarity import review_pairs, similar
from hermit.search.index import Index
from hermit.search.ranking import rank
from hermit.search.vectors import DIMENSIONS, pack


def random_vector(seed):
    return pack(np.random.default_rng(seed).standard_normal(DIMENSIONS, np.float32), 1)


def test_a_reworded_memory_is_found_only_by_its_new_words():
    index = Index()
    index.put("a", "Tests run on Jest", None)
    index.put("a", "Tests run on Vitest", None)
    assert rank([index], "jest", None, limit=5) == []
    assert rank([index], "tests vitest", None, limit=5) == ["a"]


def test_a_removed_memory_is_found_by_neither_words_nor_meaning():
    index = Index()
    index.put("a", "Tests run on Jest", random_vector(1))
    index.put("b", "Ship on Friday", random_vector(2))
    index.remove("a")
    index.remove("never there")
    assert rank([index], "jest", random_vector(1), limit=5) == []


def test_a_vector_can_be_filled_in_later():
    index = Index()
    index.put("a", "Tests run on Jest", None)
    assert rank([index], "framework", random_vector(1), limit=5) == []
    index.put("a", "Tests run on Jest", random_vector(1))
    assert rank([index], "framework", random_vector(1), limit=5) == ["a"]


def test_a_vector_of_the_wrong_size_is_refused_and_changes_nothing():
    index = Index()
    index.put("a", "Tests run on Jest", None)
    with pytest.raises(ValueError, match="385 bytes"):
        index.put("a", "Ship on Friday", b"short")
    assert rank([index], "jest", None, limit=5) == ["a"]


def test_an_index_changed_in_place_ranks_like_a_fresh_one():
    chance = random.Random(1)
    words = [f"w{number}x" for number in range(300)]
    changed, current = Index(), {}
    for step in range(2500):
        id = str(chance.randrange(400))
        current.pop(id, None)
        if chance.random() < 0.3:
            changed.remove(id)
        else:
            current[id] = (" ".join(chance.choices(words, k=60)), random_vector(step))
            changed.put(id, *current[id])
        if step % 250 == 249:
            fresh = Index()
            for id, memory in current.items():
                fresh.put(id, *memory)
            query = (" ".join(chance.choices(words, k=2)), random_vector(step))
            assert rank([changed], *query, limit=10) == rank([fresh], *query, limit=10) != []


def test_endless_edits_do_not_grow_an_index():
    index, sizes = Index(), []
    for step in range(2000):
        index.put("a", f"counter {step % 10}", None)
        sizes.append(index.nbytes)
    assert max(sizes[1000:]) <= max(sizes[:200])


AWKWARD = st.text(st.sampled_from([*"aAbZ019 _-./\\:@+#'ßİé́缓存をキ캐กя٣²ǅ\n"])) | st.text()


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(text=AWKWARD, other=AWKWARD)
def test_any_text_can_be_put_and_searched(text, other):
    index = Index()
    index.put("a", f"{text} anchor", None)
    index.put("b", other, random_vector(1))
    assert "a" in rank([index], "anchor", None, limit=5)
    assert set(rank([index], text, None, limit=5) + similar(index, other, random_vector(2))) <= {"a", "b"}
    assert len(review_pairs(index)) <= 1


def test_an_index_filled_in_bulk_ranks_like_one_filled_one_by_one():
    chance = random.Random(2)
    words = [f"word{letter}{other}" for letter in "abcdefgh" for other in "klmnopqr"]
    memories = [
        (str(number), " ".join(chance.choices(words, k=8)), random_vector(number)) for number in range(300)
    ]
    again = [("7", "reworded", None), ("new", "first", None), ("new", "second", None)]
    bulk, single = Index(), Index()
    bulk.put_many(memories)
    bulk.put_many(again)
    for memory in memories + again:
        single.put(*memory)
    for query in ("wordak wordbl", "worda", "wrodak", "reworded", "second"):
        assert rank([bulk], query, None, limit=20) == rank([single], query, None, limit=20) != []
    assert rank([bulk], "first", None, limit=5) == []
