"""Whether an address is this machine's own."""

import re
from urllib.parse import urlsplit

_HOST = re.compile(r"localhost|127(?:\.[0-9]{1,3}){3}|::1")


def is_loopback_host(host: str | None) -> bool:
    return _HOST.fullmatch(host or "") is not None


def is_loopback(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and is_loopback_host(parts.hostname)
