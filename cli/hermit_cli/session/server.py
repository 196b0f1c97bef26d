"""The hook's requests. They use the standard library, as httpx takes longer to load than the request."""

import json
import os
from http.client import HTTPException
from typing import Any
from urllib.request import BaseHandler, HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from hermit import __version__
from hermit.errors import HermitError, Unavailable
from hermit.login import Login
from hermit.loopback import is_loopback
from hermit_cli.service.waking import wake

_MAX_BYTES = 6_000_000


def request(
    login: Login, method: str, path: str, body: dict[str, Any] | None = None, *, expected: str = ""
) -> dict[str, Any]:
    """`path` follows /api/v1. `expected` is a field that shows the reply to be Hermit's."""
    wake(login.url)
    content = None if body is None else json.dumps(body).encode()
    status, reply = _exchange(login, method, f"{login.url}/api/v1{path}", content)
    match reply:
        case dict() if status < 300 and (expected in reply or not expected):
            return reply
        case {"error": {"code": "unauthorized", "message": str(message)}}:
            raise HermitError(f"{login.url} refused the key. {message}", code="unauthorized")
        case {"error": {"code": str(code), "message": str(message)}}:
            raise HermitError(message, code=code)
    if status >= 500 or status == 429:
        raise Unavailable(f"Hermit at {login.url} is unavailable (HTTP {status}).")
    raise HermitError(f"{login.url} does not answer like Hermit (HTTP {status}).", code="not_hermit")


def _exchange(login: Login, method: str, address: str, content: bytes | None) -> tuple[int, object]:
    headers = {
        "Authorization": f"Bearer {login.key}",
        "Content-Type": "application/json",
        "User-Agent": f"hermit-hook/{__version__}",
    }
    # Built by hand, so that it follows no redirect: the key goes nowhere else.
    opener = OpenerDirector()
    opener.add_handler(_secure_handler() if address.startswith("https:") else HTTPHandler())
    if not is_loopback(login.url):
        opener.add_handler(ProxyHandler())
    try:
        with opener.open(Request(address, content, headers, method=method)) as response:
            status, received = response.status, response.read(_MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise Unavailable(f"Cannot reach {login.url} ({getattr(error, 'reason', error)}).") from error
    try:
        return status, json.loads(received)
    except (ValueError, RecursionError):
        return status, None


def _secure_handler() -> BaseHandler:
    """It trusts what the other commands trust."""
    import ssl

    import certifi

    is_chosen = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return HTTPSHandler(context=ssl.create_default_context(cafile=None if is_chosen else certifi.where()))
