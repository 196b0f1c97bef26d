"""What an API Gateway HTTP API does: choose a route, make a payload 2.0 event, and read the reply."""

import base64
import json
import re
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote

from hermit.errors import HermitError
from hermit.times import to_datetime

Event = dict[str, Any]
Headers = list[tuple[str, str]]

MAX_PAYLOAD_BYTES = 6 * 1024 * 1024
_MAX_HEAD_BYTES = 10_240
_TEXT_TYPES = re.compile(r"text/|application/(json|xml|javascript|yaml)\b", re.IGNORECASE)
_SET_BY_THE_GATEWAY = ("content-length", "transfer-encoding", "connection")


@dataclass(frozen=True)
class Request:
    method: str
    # The path and query as they were sent, still encoded.
    target: str
    headers: Headers
    body: bytes = b""
    source_ip: str = "127.0.0.1"


@dataclass(frozen=True)
class Response:
    status: int
    headers: Headers
    body: bytes


class ReplyTooLarge(Exception):
    """Lambda would have refused to return this reply."""


class Gateway:
    def __init__(self, routes: Mapping[str, str], clock: Callable[[], int]) -> None:
        # Live captures show the real one decoding `%2F`, but AWS does not promise it. Tests try both.
        self.decodes_slashes = True
        self._functions = routes
        self._clock = clock
        declared = sorted(routes.keys() - {"$default"}, key=_precedence)
        self._patterns = [(key, _pattern(key)) for key in declared]

    def respond(self, request: Request, invoke: Callable[[str, Event], Any]) -> Response:
        if len(request.target) + sum(len(k) + len(v) for k, v in request.headers) > _MAX_HEAD_BYTES:
            return refusal(431, "too_large", f"The address and headers exceed {_MAX_HEAD_BYTES:,} bytes.")
        event = self.event_for(request)
        if _is_too_large(event):
            return too_large()
        reply = invoke(self._functions[event["routeKey"]], event)
        if _is_too_large(reply):
            raise ReplyTooLarge
        return _response(reply)

    def event_for(self, request: Request) -> Event:
        encoded_path, _, query = request.target.partition("?")
        if not self.decodes_slashes:
            encoded_path = re.sub("%(2[Ff])", r"%25\1", encoded_path)
        # The real gateway decodes the path, and then cuts it at a question mark that was encoded.
        path = unquote(encoded_path).partition("?")[0]
        route_key, path_parameters = self._route(request.method, path)
        sent = [(name.lower(), value) for name, value in request.headers]
        headers = _joined(pair for pair in sent if pair[0] != "cookie")
        cookies = [part.strip() for name, value in sent if name == "cookie" for part in value.split(";")]
        optional = {
            "cookies": [cookie for cookie in cookies if cookie],
            "queryStringParameters": _joined(parse_qsl(query, keep_blank_values=True)),
            "pathParameters": path_parameters,
        }
        return {
            "version": "2.0",
            "routeKey": route_key,
            "rawPath": path,
            "rawQueryString": query,
            "headers": headers | {"x-forwarded-for": request.source_ip},
            **{name: value for name, value in optional.items() if value},
            "requestContext": self._context(request, route_key, path, headers),
            **_body(request.body, headers.get("content-type", "")),
        }

    def _route(self, method: str, path: str) -> tuple[str, dict[str, str]]:
        for key, pattern in self._patterns:
            if match := pattern.fullmatch(f"{method} {path}"):
                return key, match.groupdict()
        return "$default", {}

    def _context(self, request: Request, route_key: str, path: str, headers: dict[str, str]) -> Event:
        now, host = self._clock(), headers.get("host", "localhost")
        return {
            "accountId": "000000000000",
            "apiId": "local",
            "domainName": host,
            "domainPrefix": host.partition(".")[0],
            "http": {
                "method": request.method,
                "path": path,
                "protocol": "HTTP/1.1",
                "sourceIp": request.source_ip,
                "userAgent": headers.get("user-agent", ""),
            },
            "requestId": str(uuid.uuid4()),
            "routeKey": route_key,
            "stage": "$default",
            "time": f"{to_datetime(now):%d/%b/%Y:%H:%M:%S +0000}",
            "timeEpoch": now // 1000,
        }


def refusal(status: int, code: str, message: str) -> Response:
    body = json.dumps(HermitError(message, code=code).as_json()).encode()
    return Response(status, [("content-type", "application/json")], body)


def too_large() -> Response:
    return refusal(413, "too_large", "The request is larger than 6 MB. Send less at once.")


def _precedence(route_key: str) -> tuple[bool, list[int], bool]:
    """A full match beats a greedy one, a fixed word beats a variable, and a method beats ANY."""
    method, path = route_key.split(" ")
    segments = [part.startswith("{") + part.endswith("+}") for part in path.split("/")]
    return path.endswith("+}"), segments, method == "ANY"


def _pattern(route_key: str) -> re.Pattern[str]:
    def segment(part: str) -> str:
        if not part.startswith("{"):
            return re.escape(part)
        # A greedy variable also matches nothing, which is the only way to route a trailing slash.
        return f"(?P<{part.strip('{+}')}>{'.*' if part.endswith('+}') else '[^/]+'})"

    method, path = route_key.split(" ")
    any_method = r"\S+"
    return re.compile(
        f"{any_method if method == 'ANY' else method} {'/'.join(map(segment, path.split('/')))}", re.DOTALL
    )


def _joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    joined: dict[str, str] = {}
    for name, value in pairs:
        joined[name] = f"{joined[name]},{value}" if name in joined else value
    return joined


def _body(body: bytes, content_type: str) -> Event:
    if not body:
        return {"isBase64Encoded": False}
    if _TEXT_TYPES.match(content_type):
        try:
            return {"body": body.decode(), "isBase64Encoded": False}
        except UnicodeDecodeError:
            pass
    return {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}


def _is_too_large(payload: Any) -> bool:
    return len(json.dumps(payload, ensure_ascii=False).encode(errors="replace")) > MAX_PAYLOAD_BYTES


def _response(reply: Any) -> Response:
    if not isinstance(reply, dict) or "statusCode" not in reply:
        return Response(200, [("content-type", "application/json")], json.dumps(reply).encode())
    given = [(name.lower(), str(value)) for name, value in (reply.get("headers") or {}).items()]
    headers = [pair for pair in given if pair[0] not in _SET_BY_THE_GATEWAY]
    headers += [("set-cookie", cookie) for cookie in reply.get("cookies") or ()]
    text = reply.get("body") or ""
    body = base64.b64decode(text) if reply.get("isBase64Encoded") else text.encode(errors="replace")
    return Response(int(reply["statusCode"]), headers, body)
