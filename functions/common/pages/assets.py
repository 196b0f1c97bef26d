"""The files in `static/`, served under a fingerprint of them all so that browsers may keep them for good.

The fingerprint is a folder, not a query, so a module's relative imports carry it too.
"""

import hashlib
from functools import cache
from pathlib import Path

from aws_lambda_powertools.event_handler import Response

from hermit.errors import NotFound

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def static_url(name: str) -> str:
    return f"/static/{_fingerprint()}/{name}"


def static_file(name: str, fingerprint: str | None = None) -> Response[str]:
    if name not in _files():
        raise NotFound("There is no such file.")
    # During a deployment a page may ask for another release's file, which must not be kept as that.
    caching = "public, max-age=31536000, immutable" if fingerprint == _fingerprint() else "no-cache"
    headers = {"Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return Response(200, f"{_TYPES[Path(name).suffix]}; charset=utf-8", _files()[name], headers)


@cache
def _files() -> dict[str, str]:
    paths = sorted((Path(__file__).parent / "static").iterdir())
    return {path.name: path.read_text(encoding="utf-8") for path in paths if path.suffix in _TYPES}


@cache
def _fingerprint() -> str:
    return hashlib.sha256(repr(_files()).encode()).hexdigest()[:10]
