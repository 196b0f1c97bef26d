"""Requests to Hermit, behind a circuit breaker."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

FAILURES_BEFORE_PAUSE = 5
PAUSE_SECONDS = 120

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LOCKED_OUT = (401, 402, 429)


class Failure(Exception):
    """The message is one line, fit for the model and the user."""


class Unavailable(Failure):
    """No request would have worked, and this one may work later."""


class Refused(Failure):
    """Hermit is up, and turned down this request."""

    def __init__(self, message: str, code: str = "", project: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.project = project
        """Where to write instead, if a team keeps this repository's memory."""


class Breaker:
    """After a pause, one more failure starts the next pause."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failures = 0
        self._paused_until = 0.0
        self._reason = ""

    def check(self) -> None:
        if self._clock() < self._paused_until:
            raise Unavailable(f"{self._reason} Requests are paused for up to {PAUSE_SECONDS} seconds.")

    def succeeded(self) -> None:
        with self._lock:
            self._failures, self._paused_until = 0, 0.0

    def failed(self, reason: str) -> None:
        with self._lock:
            self._failures += 1
            if self._failures >= FAILURES_BEFORE_PAUSE:
                self._reason, self._paused_until = reason, self._clock() + PAUSE_SECONDS


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the key along to the new address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Server:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        self.url = url
        self.timeout = timeout
        self._key = key
        self._breaker = Breaker()

    def tool(self, name: str, /, **arguments: Any) -> str:
        """Over MCP, which keeps a query out of the address and renders each memory as one safe line."""
        params = {"name": name, "arguments": arguments}
        reply = self._request(
            "POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        )
        try:
            text = "\n".join(part["text"] for part in reply["result"]["content"])
        except (KeyError, TypeError):
            raise self._not_hermit() from None
        if reply["result"].get("isError"):
            raise Refused(text)
        return text

    def api(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Any:
        return self._request(method, f"/api/v1{path}", body, headers)

    def of_project(
        self,
        method: str,
        project: str,
        route: str,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        return self.api(method, f"/projects/{quote(project, safe='')}/{route}", body, headers)

    def too_slow(self) -> Unavailable:
        return Unavailable(f"Hermit is unreachable at {self.url}: it did not answer in time.")

    def _request(self, method: str, path: str, body: Any, headers: Mapping[str, str] | None = None) -> Any:
        self._breaker.check()
        try:
            reply = self._read(*self._send(method, path, body, headers or {}))
        except Unavailable as error:
            self._breaker.failed(str(error))
            raise
        self._breaker.succeeded()
        return reply

    def _send(self, method: str, path: str, body: Any, headers: Mapping[str, str]) -> tuple[int, bytes]:
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": "hermit-hermes",
            **headers,
        }
        data = None if body is None else json.dumps(body).encode()
        proxies = ProxyHandler({} if urlsplit(self.url).hostname in _LOOPBACK else None)
        request = Request(self.url + path, data, headers, method=method)
        try:
            try:
                response = build_opener(proxies, _NoRedirects).open(request, timeout=self.timeout)
            except HTTPError as refusal:
                response = refusal
            with response:
                return response.status, response.read()
        except (OSError, HTTPException) as error:
            raise Unavailable(
                f"Hermit is unreachable at {self.url}: {getattr(error, 'reason', error)}."
            ) from None

    def _read(self, status: int, raw: bytes) -> Any:
        try:
            reply = None if status == 204 else json.loads(raw)
            if status < 300:
                return reply
            code, message = reply["error"]["code"], reply["error"]["message"]  # type: ignore[index]
        except (ValueError, KeyError, TypeError):
            raise self._not_hermit(f" (HTTP {status})") from None
        if status >= 500:
            raise Unavailable(f"Hermit is unreachable at {self.url}: {message}")
        if status in _LOCKED_OUT:
            raise Unavailable(f"Hermit refused: {message}")
        raise Refused(message, code, reply["error"].get("project"))  # type: ignore[index]

    def _not_hermit(self, status: str = "") -> Unavailable:
        return Unavailable(f"Hermit is unreachable at {self.url}: something else answered{status}.")
