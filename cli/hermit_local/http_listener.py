"""HTTP on a loopback port."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hermit.logs import log_failure
from hermit.loopback import is_loopback, is_loopback_host
from hermit_local.gateway import MAX_PAYLOAD_BYTES, Request, Response, refusal, too_large
from hermit_local.ports import bind as bind

Respond = Callable[[Request], Future[Response]]
Packet = dict[str, Any]

# For a request's headers to arrive, and then again for its body.
SENDING_SECONDS = 10.0
_MAX_HEAD_BYTES = 64 * 1024


def address_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving(
    listener: socket.socket, respond: Respond, public_url: str, behind_proxy: bool = False
) -> Iterator[None]:
    config = uvicorn.Config(
        _Application(respond, public_url),
        http=_ImpatientProtocol,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=behind_proxy,
        forwarded_allow_ips="127.0.0.1",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
        listener.close()


class _ImpatientProtocol(HttpToolsProtocol):
    """uvicorn would wait for ever for the rest of a request's headers, and keep however much arrives."""

    _deadline: asyncio.TimerHandle | None = None
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_headers()

    def data_received(self, data: bytes) -> None:
        self._await_headers()
        earlier = self.cycle
        super().data_received(data)
        if self.cycle is not earlier or (self.cycle and not self.cycle.response_complete):
            self._stop_waiting()
        else:
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES:
                self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _await_headers(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(SENDING_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline, self._head_bytes = None, 0


class _Application:
    def __init__(self, respond: Respond, public_url: str) -> None:
        self._respond = respond
        self._public_url = public_url

    async def __call__(
        self,
        scope: Packet,
        receive: Callable[[], Awaitable[Packet]],
        send: Callable[[Packet], Awaitable[None]],
    ) -> None:
        try:
            async with asyncio.timeout(SENDING_SECONDS):
                body = await _read_body(receive)
        except TimeoutError:
            response = refusal(408, "timeout", f"The body did not arrive in {SENDING_SECONDS:g} seconds.")
            response.headers.append(("connection", "close"))
        else:
            if body is None:
                return
            response = await self._answer(_request(scope, body))
        encoded = [(name.encode(), value.encode(errors="replace")) for name, value in response.headers]
        has_body = response.status not in (204, 304)
        if has_body:
            encoded.append((b"content-length", b"%d" % len(response.body)))
        await send({"type": "http.response.start", "status": response.status, "headers": encoded})
        await send({"type": "http.response.body", "body": response.body if has_body else b""})

    async def _answer(self, request: Request) -> Response:
        if foreign := self._foreign_header(request):
            message = f"This Hermit refuses that {foreign}. To reach it by another name, set HERMIT_URL."
            return refusal(403, "forbidden", message)
        if len(request.body) > MAX_PAYLOAD_BYTES:
            return too_large()
        try:
            return await asyncio.wrap_future(self._respond(request))
        except Exception as error:
            log_failure(error)
            return refusal(
                500, "internal_error", "Hermit failed on this request, and the failure was logged."
            )

    def _foreign_header(self, request: Request) -> str | None:
        """Any site that the user visits can send requests to loopback, or point its own name at it."""
        hosts = [value for name, value in request.headers if name == "host"]
        host = _host_name(f"//{hosts[0]}") if len(hosts) == 1 else ""
        if not is_loopback_host(host):
            if host != _host_name(self._public_url):
                return "Host"
            if self._public_url.startswith("https:"):
                return None  # It came through the operator's proxy, so the functions decide, as on AWS.
        for origin in (value for name, value in request.headers if name == "origin"):
            # A form on our own page sends `null` when the page withholds its referrer.
            own_form = origin == "null" and ("sec-fetch-site", "same-origin") in request.headers
            if not (own_form or origin == self._public_url or is_loopback(origin)):
                return "Origin"
        return None


def _request(scope: Packet, body: bytes) -> Request:
    target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
    headers = [(name.decode("latin-1"), value.decode(errors="replace")) for name, value in scope["headers"]]
    return Request(scope["method"], target.decode(errors="replace"), headers, body, scope["client"][0])


async def _read_body(receive: Callable[[], Awaitable[Packet]]) -> bytes | None:
    """None if the client left. The excess of a large body is read and dropped, so the refusal is heard."""
    body = bytearray()
    while (packet := await receive())["type"] == "http.request":
        if len(body) <= MAX_PAYLOAD_BYTES:
            body += packet["body"]
        if not packet.get("more_body"):
            return bytes(body)
    return None


def _host_name(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""
