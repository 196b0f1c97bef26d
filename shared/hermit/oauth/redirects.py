"""Where a client may have the browser sent back to."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import SplitResult, urlencode, urlsplit

from hermit.loopback import is_loopback

MAX_URL_LENGTH = 600

# RFC 3986's characters, less `#`. Without a backslash or a space, browsers and `urlsplit` see the same host.
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[A-Za-z0-9._~:/?\[\]@!$&'()*+,;=%-]+")
_HOST = re.compile(r"[a-z0-9._-]+|[0-9a-f:.]+")
# What a browser handles itself, where an app's own scheme leaves it.
_BROWSER_SCHEMES = frozenset(
    {"about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript", "mailto"}
    | {"vbscript", "view-source", "ws", "wss"}
)


def split_url(url: str) -> SplitResult | None:
    """None unless it is absolute and plain: no fragment, no user name, nothing that parsers differ on."""
    if len(url) > MAX_URL_LENGTH or not _URI.fullmatch(url):
        return None
    try:
        parts = urlsplit(url)
        if parts.port == 0 or "@" in parts.netloc:
            return None
    except ValueError:
        return None
    return None if parts.scheme in ("http", "https") and not _HOST.fullmatch(parts.hostname or "") else parts


def is_acceptable(uri: str) -> bool:
    """HTTPS, loopback, or an app's own scheme (RFC 8252 §7.1), which Cursor cannot register without."""
    parts = split_url(uri)
    return (
        parts is not None
        and parts.scheme not in _BROWSER_SCHEMES
        and (parts.scheme != "http" or is_loopback(uri))
    )


def is_registered(uri: str, registered: Sequence[str]) -> bool:
    """An exact match, except that a program on the user's computer takes any free port (RFC 8252 §7.3)."""
    if not is_acceptable(uri):
        return False
    return uri in registered or (is_loopback(uri) and _portless(uri) in map(_portless, registered))


def destination(uri: str) -> str:
    """What the consent page shows. An app's scheme is named, as its "host" could pose as a website's."""
    parts = urlsplit(uri)
    return parts.netloc.lower() if parts.scheme in ("http", "https") else f"{parts.scheme}://"


def with_parameters(uri: str, parameters: Mapping[str, str | None]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{uri}{'&' if '?' in uri else '?'}{query}"


def _portless(uri: str) -> tuple[str | None, ...]:
    parts = urlsplit(uri)
    return parts.scheme, parts.hostname, parts.path or "/", parts.query
