"""A body's values are counted before any of them is built."""

import json
import tracemalloc

import pytest

from hermit.errors import InvalidRequest, TooLarge
from hermit.gateway import MAX_JSON_VALUES, parse_json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("value", ["0", "{}", "[]", r'"\""'])
def test_too_many_values_are_refused_in_no_more_memory_than_the_body(value, encoding):
    raw = f"[{','.join([value] * (MAX_JSON_VALUES + 1))}]".encode(encoding)
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="JSON values"):
            parse_json(raw)
        assert tracemalloc.get_traced_memory()[1] < 2 * len(raw)
    finally:
        tracemalloc.stop()


def test_commas_and_brackets_in_text_are_not_values():
    body = {"text": '[{,\\",' * MAX_JSON_VALUES}
    assert parse_json(json.dumps(body).encode()) == body
    with pytest.raises(InvalidRequest, match="not valid JSON"):
        parse_json(b'["' + b'\\",' * MAX_JSON_VALUES)


def test_a_restore_of_zeros_is_refused_whole(user):
    refusal = user.api.post("/projects/api/restore", json={"memories": [0] * 1_400_000})
    assert refusal.status_code == 413 and user.credit() == 50


def test_other_routes_take_far_fewer_values(hermit):
    admin, zeros = hermit.user("demo", "admin"), [0] * 30_000
    assert admin.api.post("/keys", json={"name": "CI", "projects": zeros}).status_code == 413
    assert admin.http().post("/mcp", json={"jsonrpc": "2.0", "id": 1, "params": zeros}).status_code == 413
