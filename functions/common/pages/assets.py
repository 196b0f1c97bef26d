"""The files in `static/`, served under a fingerprint of them all so that browsers may keep them for good.

The fingerprint is a folder, not a query, so a module's relative imports carry it too.
Each request takes a Lambda, so files of one type can be asked for together.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from aws_lambda_powertools.event_handler import Response

from hermit.errors import NotFound

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def static_url(name: str, *others: str) -> str:
    """Scripts that are asked for together must neither import nor export."""
    return f"/static/{_fingerprint()}/{','.join([name, *others])}"


def image_url(name: str) -> str:
    """The image itself, which saves its request."""
    return f"data:image/svg+xml,{quote(_files()[name].strip())}"


def static_file(name: str, fingerprint: str | None = None) -> Response[str]:
    names, suffix = dict.fromkeys(name.split(",")), Path(name).suffix
    if not all(one in _files() and one.endswith(suffix) for one in names):
        raise NotFound("There is no such file.")
    parts = [_files()[one] for one in names]
    if suffix == ".js" and len(parts) > 1:
        parts = [f"{{\n{part}}}" for part in parts]  # A block each, so that their names cannot clash.
    text = re.sub(r'url\("([\w-]+\.svg)"\)', lambda image: f'url("{image_url(image[1])}")', "\n".join(parts))
    # During a deployment a page may ask for another release's file, which must not be kept as that.
    caching = "public, max-age=31536000, immutable" if fingerprint == _fingerprint() else "no-cache"
    headers = {"Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return Response(200, f"{_TYPES[suffix]}; charset=utf-8", text, headers)


@cache
def _files() -> dict[str, str]:
    paths = sorted((Path(__file__).parent / "static").iterdir())
    return {path.name: path.read_text(encoding="utf-8") for path in paths if path.suffix in _TYPES}


@cache
def _fingerprint() -> str:
    return hashlib.sha256(repr(_files()).encode()).hexdigest()[:10]
