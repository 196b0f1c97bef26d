"""State that the other side carries for Hermit, sealed so that it can neither be read nor changed.

Registrations, wallet challenges and trips to GitHub all travel this way, which is why no request
from someone who has not signed in can add to the table.
"""

import base64
import json
import zlib
from contextlib import suppress
from typing import Any

from cryptography.exceptions import InvalidTag

from hermit.encryption import seal, unseal
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.storage.table import ConditionFailed


def seal_text(runtime: Runtime, purpose: str, value: Any) -> str:
    """URL-safe text that opens only for the same purpose. Compressed, as it has to fit URLs and cookies."""
    plain = zlib.compress(json.dumps(value, separators=(",", ":")).encode(), wbits=-15)
    return base64url(seal(_key(runtime), plain, purpose))


def open_text(runtime: Runtime, purpose: str, text: str) -> Any:
    """None for anything that Hermit did not seal for this purpose."""
    key = _key(runtime)
    try:
        plain = unseal(key, base64.urlsafe_b64decode(text + "=="), purpose)
    except (InvalidTag, ValueError):
        return None
    return json.loads(zlib.decompress(plain, wbits=-15))


def stamp(runtime: Runtime, statement: str) -> str:
    """Random hex digits that also prove that Hermit made the statement."""
    return seal(_key(runtime), b"", statement).hex()


def is_stamped(runtime: Runtime, statement: str, digits: str) -> bool:
    key = _key(runtime)
    try:
        unseal(key, bytes.fromhex(digits), statement)
    except (InvalidTag, ValueError):
        return False
    return True


def base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _key(runtime: Runtime) -> bytes:
    """One for the deployment, made on first use and wrapped by the root key like any owner's."""
    key = keys.sealing_key()
    while not (item := runtime.table.get(key)):
        with suppress(ConditionFailed):  # Another instance made it first.
            runtime.table.commit([Put(key, {"dataKey": runtime.keyring.new_data_key(key.pk)}, ABSENT)])
    return runtime.keyring.data_key(key.pk, item["dataKey"])
