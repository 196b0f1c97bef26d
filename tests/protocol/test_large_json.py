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


def test_a_restore_of_400_000_zeros_is_refused_by_its_count(user):
    refusal = user.api.post("/projects/api/restore", json={"memories": [0] * 400_000})
    assert refusal.status_code == 413 and "this has 400,000" in refusal.text


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("batch", "memories"),
        ("forget", "ids"),
        ("approve", "memories"),
        ("memories", "paths"),
        ("memories", "guards"),
        ("context", "loaded"),
        ("relevant", "exclude"),
        ("sync", "files"),
    ],
)
def test_a_list_is_refused_by_its_count_and_not_for_its_items(user, route, field):
    refusal = user.api.post(f"/projects/api/{route}", json={"text": "Use uv", field: [0] * 5000})
    assert f"`{field}` holds at most" in refusal.text and "this has 5,000" in refusal.text


@pytest.mark.parametrize("field", ["paths", "guard"])
def test_so_is_a_tools(user, field):
    refusal = user.tool("hermit_remember", project="api", text="Use uv", **{field: [0] * 5000})
    assert refusal.is_error and "this has 5,000" in refusal.text


def test_every_list_in_a_request_states_its_limit(user):
    described = user.api.get("/openapi.json").json()

    def unbounded(part, place):
        if isinstance(part, dict) and "$ref" in part:
            place = part["$ref"].rpartition("/")[2]
            part = described["components"]["schemas"][place]
        if isinstance(part, dict) and part.get("type") == "array" and "maxItems" not in part:
            yield place
        for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            yield from unbounded(child, place)

    bodies = [each.get("requestBody") for route in described["paths"].values() for each in route.values()]
    assert any(bodies) and set(unbounded(bodies, "")) == set()


@pytest.mark.parametrize("tool", ["hermit_remember", "hermit_context"])
def test_paths_in_one_string_are_refused_before_they_are_split(user, tool):
    refusal = user.tool(tool, project="api", text="Use uv", paths="a," * 600_000)
    assert refusal.is_error and "Give up to" in refusal.text
