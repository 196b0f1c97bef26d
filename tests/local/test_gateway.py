"""Requests become the events that API Gateway would send."""

import base64
import json

import httpx
import pytest

from hermit_local.gateway import MAX_PAYLOAD_BYTES, Gateway, ReplyTooLarge, Request
from hermit_local.template import read_template

gateway = Gateway(read_template().routes, clock=lambda: 0)


def event_for(target="/", headers=(), body=b""):
    return gateway.event_for(Request("POST", target, list(headers), body))


def answered(reply, request=Request("GET", "/", [])):  # noqa: B008
    return gateway.respond(request, lambda function, event: reply)


@pytest.mark.parametrize(
    ("line", "function"),
    [
        ("POST /mcp", "mcp"),
        ("GET /mcp", "mcp"),
        ("POST /mcp/", "mcp"),
        ("POST /mcpx", "web"),
        ("POST /api/v1/projects/api/import", "importer"),
        ("POST /api/v1/projects/acme%2Fapi/import", "importer"),
        ("POST /api/v1/projects/@me/acme/api/restore", "importer"),
        ("POST /api/v1/projects/a/b/c/d/import", "rest"),
        ("DELETE /api/v1/projects/acme/import", "rest"),
        ("POST /api/v1/credit/burns", "burns"),
        ("GET /api/v1/credit/burns/abc", "burns"),
        ("POST /app/burns/prepare", "burns"),
        ("GET /api/v1/me", "rest"),
        ("GET /healthz", "rest"),
        ("GET /.well-known/oauth-protected-resource/mcp", "oauth"),
        ("POST /auth/wallet/verify", "oauth"),
        ("GET /api/v1", "web"),
        ("GET /", "web"),
    ],
)
def test_the_most_specific_route_wins(line, function):
    reached = gateway.respond(Request(*line.split(), []), lambda name, event: name)
    assert json.loads(reached.body) == function


def test_the_path_is_decoded_once_and_the_query_is_not():
    event = event_for("/a%2Fb/%2525%3Fcut?q=x%20y&q=z&empty=")
    assert event["rawPath"] == "/a/b/%25"
    assert event["rawQueryString"] == "q=x%20y&q=z&empty="
    assert event["queryStringParameters"] == {"q": "x y,z", "empty": ""}


def test_repeated_headers_are_joined_and_cookies_are_listed():
    event = event_for(headers=[("X-Tag", "1"), ("x-tag", "2"), ("Cookie", "a=1; b=2")])
    assert event["headers"]["x-tag"] == "1,2"
    assert event["cookies"] == ["a=1", "b=2"]
    assert "cookie" not in event["headers"]


def test_only_text_bodies_arrive_as_text():
    assert event_for(headers=[("content-type", "application/json")], body=b"{}")["body"] == "{}"
    for kind, body in (("application/x-www-form-urlencoded", b"a=1"), ("application/json", b"\xff")):
        event = event_for(headers=[("content-type", kind)], body=body)
        assert event["isBase64Encoded"] and base64.b64decode(event["body"]) == body


def test_a_reply_sets_each_cookie_and_decodes_its_body():
    response = answered(
        {"statusCode": 201, "cookies": ["a=1", "b=2"], "body": "/w==", "isBase64Encoded": True}
    )
    assert (response.status, response.body) == (201, b"\xff")
    assert response.headers == [("set-cookie", "a=1"), ("set-cookie", "b=2")]


def test_lambdas_limits_count_the_encoded_size():
    assert answered({}, Request("POST", "/", [], bytes(5_000_000))).status == 413
    assert answered({}, Request("GET", "/" + "a" * 11_000, [])).status == 431
    with pytest.raises(ReplyTooLarge):
        answered({"statusCode": 200, "body": '"' * (MAX_PAYLOAD_BYTES // 2)})


def test_the_server_answers_only_its_own_hosts_and_origins(hermit):
    ours = [
        {},
        {"Host": "localhost:8080"},
        {"Origin": "http://localhost:6274"},
        {"Origin": "null", "Sec-Fetch-Site": "same-origin"},
    ]
    foreign = [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "other.example@localhost"},
        {"Host": "["},
        {"Origin": "https://other.example"},
        {"Origin": "null", "Sec-Fetch-Site": "cross-site"},
    ]
    with hermit.listen() as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert [client.get("/healthz", headers=headers).status_code for headers in ours] == [200] * len(ours)
        for headers in foreign:
            assert client.get("/healthz", headers=headers).json()["error"]["code"] == "forbidden", headers
        assert client.post("/mcp", content=bytes(12_000_000)).json()["error"]["code"] == "too_large"
