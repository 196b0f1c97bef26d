"""One visit to the browser. `hermit.signin.terminals` is the server's side, and says why it is safe."""

import base64
import hashlib
import os
import queue
import re
import secrets
import select
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlencode

import httpx

from hermit.errors import HermitError, InvalidRequest, Unavailable
from hermit.login import parse_key, parse_url
from hermit.loopback import is_loopback
from hermit_cli.console.terminal import remark

_PATIENCE_SECONDS = 600
_CODE = re.compile(r"hmt_cli_[A-Za-z0-9]+")


def check(url: str, invite: str = "") -> dict[str, Any]:
    """The server's own `url`, the invite's `team`, and the `refusal` that a newcomer would get."""
    return _post(url, "check", "url", invite=invite)


def key_from_browser(url: str, *, invite: str = "", scope: str = "write") -> str:
    verifier = secrets.token_urlsafe(32)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    # The sign-in's cookie belongs to the server's own name for itself.
    origin = parse_url(check(url)["url"]) if is_loopback(url) else url
    is_afar = "SSH_CONNECTION" in os.environ and not os.environ.get("BROWSER") and _can_paste()
    codes = queue.Queue[str]()
    with _listening(origin, challenge, codes) as port:
        asked = {"machine": socket.gethostname(), "challenge": challenge, "scope": scope, "invite": invite}
        asked["port"] = "" if is_afar else str(port)
        page = f"{origin}/auth/terminal?{urlencode({name: each for name, each in asked.items() if each})}"
        remark(f"Confirm {asked['machine']} in your browser, at {page}")
        if _can_paste():
            remark(
                "If the browser is on another machine, paste here the code or the address that it ends at."
            )
        if not is_afar:
            _open(page)
        code = _awaited(codes)
    if not code:
        raise InvalidRequest("You denied it in the browser, so there is no key.")
    return parse_key(_post(url, "key", "key", code=code, verifier=verifier)["key"])


def _can_paste() -> bool:
    return os.name == "posix" and sys.stdin.isatty()


def _open(page: str) -> None:
    # With no display it would choose a text browser, which would take over the terminal.
    has_display = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME")))
    if has_display or sys.platform != "linux":
        threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()


@contextmanager
def _listening(origin: str, challenge: str, codes: queue.Queue[str]) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # No other page knows this path, so none can end the wait.
            if not self.path.startswith(f"/{challenge}?"):
                return self.send_error(404)
            found = _CODE.search(self.path)
            self.send_response(303)
            self.send_header("Location", f"{origin}/auth/terminal-end" + "?allowed=yes" * bool(found))
            self.end_headers()
            return codes.put(found[0] if found else "")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _awaited(codes: queue.Queue[str]) -> str:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(queue.Empty):
            return codes.get(timeout=0.1)
        if _can_paste() and select.select([sys.stdin], [], [], 0)[0]:
            if found := _CODE.search(typed := sys.stdin.readline()):
                return found[0]
            if not typed:
                break
            remark("That is not it. The code starts with hmt_cli_.")
    raise Unavailable("No answer came from the browser. Run the command again.")


def _post(url: str, action: str, expected: str, **fields: str) -> dict[str, Any]:
    try:
        response = httpx.post(
            f"{url}/auth/terminal/{action}", data=fields, timeout=40, trust_env=not is_loopback(url)
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(f"Cannot reach Hermit at {url} ({error}). Check the address.") from error
    reply = None
    with suppress(ValueError):
        reply = response.json()
    match reply:
        case {"error_description": str(reason)}:
            raise HermitError(reason)
        case dict() if expected in reply:
            return reply
    raise Unavailable(
        f"{url} does not answer like Hermit, or is an older release (HTTP {response.status_code}). "
        "Check the address, or have the server upgraded."
    )
