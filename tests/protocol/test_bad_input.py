"""Bad input is told what to change. It is never a 500 and never a charge."""

import json

import pytest

from tests.support.memories import error_of, save

MEMORIES = "/projects/shop/memories"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"text": ', "not valid JSON"),
        (b"\xff\xfe\xfd", "UTF-8"),
        ("[]", "JSON object"),
        ("", "`text` is required"),
        ('{"text": 7}', "`text` should be a valid string"),
        ('{"text": " \\u200b "}', "empty"),
        (json.dumps({"text": "x" * 2001}), "2,000 characters"),
        ('{"text": "a", "kind": "rumour"}', "fact, decision"),
        ('{"text": "a", "pinned": "perhaps"}', "`pinned`"),
        ('{"text": "a", "expires": "Friday"}', "when it expires"),
        ('{"text": "a", "expires": "9999-12-31T23:59:59-23:00"}', "when it expires"),
        ('{"text": "a", "replaces": "that one"}', "8 hex digits"),
        (json.dumps({"text": "a", "model": "m" * 101}), "The model"),
        ('{"text": "a \\ud800"}', "surrogate"),
        ('{"text": "a", "model": "\\udc00"}', "surrogate"),
        ('{"text": "a", "n": ' + "9" * 5000 + "}", "too long"),
        ('{"text": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ("[" * 10_000, "nested"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_bad_body_is_refused_with_its_cause(user, body, cause):
    response = user.api.post(MEMORIES, content=body)
    assert error_of(response) == (400, "invalid_request")
    assert cause in response.json()["error"]["message"]
    assert user.credit() == 50


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (f"{MEMORIES}?limit=0", "`limit`"),
        (f"{MEMORIES}?limit=201", "200"),
        (f"{MEMORIES}?kind=rumour", "The kind"),
        (f"{MEMORIES}?cursor=nonsense", "That cursor"),
        (f"{MEMORIES}?q={'x' * 2001}", "2,000"),
        (f"{MEMORIES}?team=", "`team` is empty"),
        ("/projects/shop/context?budget=huge", "auto, full, digest"),
        ("/projects/shop/context?maxTokens=3", "at least 20"),
        ("/projects/shop/context?maxTokens=many", "`maxTokens`"),
        ("/projects/shop/export?format=pdf", "json or md"),
        ("/memories/zzz/history", "8 hex digits"),
    ],
    ids=lambda value: value[:45],
)
def test_a_bad_parameter_is_refused_with_its_cause(user, address, cause):
    save(user, "Use pnpm")
    response = user.api.get(address)
    assert error_of(response) == (400, "invalid_request")
    assert cause in response.json()["error"]["message"]
    assert user.credit() == 49.95


def test_a_huge_body_and_an_unknown_route_get_the_json_error(user):
    assert error_of(user.api.post(MEMORIES, json={"text": "x" * 2_000_000})) == (413, "too_large")
    assert error_of(user.api.get("/nothing/here")) == (404, "not_found")


@pytest.mark.parametrize("header", [None, "Bearer", "Basic abc", "Bearer hmt_key_unknown", "Bearer \u00e9"])
def test_a_missing_or_unknown_key_is_unauthorized(hermit, header):
    headers = {"Authorization": header.encode("latin-1")} if header else {}
    assert error_of(hermit.http().get("/api/v1/me", headers=headers)) == (401, "unauthorized")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("remember", {"project": "shop"}, "`text` is required"),
        ("remember", {"project": "shop", "text": ""}, "empty"),
        ("remember", {"project": ["shop"], "text": "a"}, "`project` should be a valid string"),
        ("remember", {"project": "shop", "text": "a \ud800"}, "surrogate"),
        ("recall", {"query": "a", "limit": -1}, "1 to 200"),
        ("update", {"id": "0123abcd"}, "something to change"),
        ("update", {"id": "0123abcd", "text": "a"}, "No memory has the id"),
        ("forget", {"id": "all"}, "8 hex digits"),
        ("import", {"project": "shop", "text": "x" * 300_000}, "200 KB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_a_tool_error_that_says_what_to_change(user, tool, arguments, cause):
    params = {"name": f"hermit_{tool}", "arguments": arguments}
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    response = user.http().post("/mcp", content=message, headers={"Content-Type": "application/json"})

    assert response.json()["result"]["isError"]
    assert cause in response.json()["result"]["content"][0]["text"]
    assert user.credit() == 50
