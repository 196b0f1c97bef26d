"""The hook's one request. It uses the standard library, as httpx takes longer to load than the request."""

import json
import os
from http.client import HTTPException
from typing import Any
from urllib.parse import quote
from urllib.request import BaseHandler, HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from hermit import __version__
from hermit.errors import HermitError, Unavailable
from hermit.login import Login
from hermit.loopback import is_loopback

_MAX_BYTES = 1_000_000
_NO_SUCH_ROUTE = (404, 405)


def ask(login: Login, project: str, route: str, body: dict[str, Any]) -> dict[str, Any]:
    address = f"{login.url}/api/v1/projects/{quote(project, safe='')}/{route}"
    status, reply = _exchange(login, address, json.dumps(body).encode())
    if status in _NO_SUCH_ROUTE and route == "context":
        # A 1.0.0 server has only this.
        status, reply = _exchange(login, address, None)
    match reply:
        case dict({"text": str()}) if status == 200:
            return reply
        case {"error": {"code": "unauthorized", "message": str(message)}}:
            raise HermitError(f"{login.url} refused the key. {message}", code="unauthorized")
        case {"error": {"code": str(code), "message": str(message)}}:
            raise HermitError(message, code=code)
    if status >= 500 or status == 429:
        raise Unavailable(f"Hermit at {login.url} is unavailable (HTTP {status}).")
    raise HermitError(f"{login.url} does not answer like Hermit (HTTP {status}).", code="not_hermit")


def _exchange(login: Login, address: str, content: bytes | None) -> tuple[int, object]:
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
        with opener.open(Request(address, content, headers)) as response:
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
