"""A team's name, which people read, and its slug, which agents write in `slug/project`."""

import re
import secrets
import unicodedata

from hermit.errors import InvalidRequest
from hermit.redaction import REDACTED, redact

MAX_NAME = 60
MAX_SLUG = 40

_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
# Latin letters that Unicode does not take apart into a plain letter and an accent, and apostrophes.
_RESPELLED = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "'": "", "’": ""}
)


def clean_name(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > MAX_NAME:
        raise InvalidRequest(f"A team's name holds at most {MAX_NAME} characters; this has {len(name):,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidRequest("A team's name cannot hold control characters or invalid Unicode.")
    name = unicodedata.normalize("NFC", redact(name).text).strip()
    if not any(character.isalnum() for character in name.replace(REDACTED, "")):
        raise InvalidRequest("A team's name needs a letter or a digit, and cannot be a secret.")
    return name


def slug_for(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.replace(REDACTED, " ").casefold()).translate(_RESPELLED)
    plain = "".join(character for character in plain if not unicodedata.combining(character))
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_SLUG].rstrip("-")
    # A name in another script leaves nothing to make a slug of, or only a number.
    is_telling = plain.isascii() or re.search("[a-z]", slug)
    return slug if slug and is_telling else f"team-{secrets.token_hex(3)}"


def clean_slug(slug: str) -> str:
    folded = slug.strip().lower()
    if not is_slug(folded) or redact(slug).changed:
        raise InvalidRequest(
            f"A team's slug is up to {MAX_SLUG} letters and digits with single hyphens between them, "
            "such as acme-labs, and cannot be a secret."
        )
    return folded


def is_slug(text: str) -> bool:
    return len(text) <= MAX_SLUG and bool(_SLUG.fullmatch(text))
