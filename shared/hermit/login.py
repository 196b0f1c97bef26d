"""Which server to call, and with which key. A key goes only to the server that it was given for."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from hermit.errors import InvalidRequest, Unauthorized
from hermit.loopback import is_loopback
from hermit.settings_folder import settings_folder

DEFAULT_URL = "http://127.0.0.1:4376"

_ADDRESS = re.compile(r"(https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?)((?:/[\w.~-]*)*)", re.IGNORECASE)


class Login(NamedTuple):
    url: str
    key: str

    def __repr__(self) -> str:
        return f"Login({self.url!r})"


def login_file() -> Path:
    return settings_folder() / "login.json"


def current_login(url: str | None = None) -> Login:
    url = parse_url(url) if url else current_url()
    if key := environment_key(url):
        return Login(url, key)
    saved = saved_login()
    if saved and saved.url == url:
        return saved
    elsewhere = f" The saved key is for {saved.url}." if saved else ""
    raise Unauthorized(f"Not logged in to {url}.{elsewhere} Run `hermit login`, or set HERMIT_KEY.")


def current_url(otherwise: str = DEFAULT_URL) -> str:
    saved = saved_login()
    return _environment_url() or (saved.url if saved else otherwise)


def environment_key(url: str) -> str | None:
    key = os.environ.get("HERMIT_KEY", "").strip()
    return parse_key(key) if key and _environment_url() in (None, url) else None


def saved_login() -> Login | None:
    """A damaged file counts as none, so that `hermit login` can replace it."""
    try:
        saved = json.loads(login_file().read_bytes())
        return Login(parse_url(str(saved["url"])), parse_key(str(saved["key"])))
    except (FileNotFoundError, ValueError, KeyError, TypeError, InvalidRequest):
        return None


def parse_url(written: str) -> str:
    """People paste the MCP, API or app address as often as the origin."""
    written = written.strip()
    if "://" not in written:
        written = ("http://" if is_loopback(f"http://{written}") else "https://") + written
    if not (address := _ADDRESS.fullmatch(written)):
        # Not quoted: it may hold a password.
        raise InvalidRequest(
            "Hermit's address (HERMIT_URL or --url) must look like https://hermit.example, "
            "with no user name or query."
        )
    # A larger number would wrap round, and the key would go to some other port.
    if int(address[2] or 0) > 65535:
        raise InvalidRequest(f"Hermit's address has port {address[2]}, but ports end at 65535.")
    return address[1].lower() + re.sub(r"/(mcp|api/v1|app)$", "", address[3].rstrip("/"))


def parse_key(written: str) -> str:
    key = written.strip("\ufeff \t\r\n").removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]{1,4096}", key):
        raise InvalidRequest("That is not an API key. A key is one word, made in the app under Keys.")
    return key


def _environment_url() -> str | None:
    written = os.environ.get("HERMIT_URL", "").strip()
    return parse_url(written) if written else None
