"""A root key wraps one data key per owner, which wraps one key per project, which seals its memories.

So one KMS call opens all of an owner's projects, moving a project wraps one key again, and deleting
a project destroys one.
"""

import os
import threading
import time
from collections.abc import Callable
from typing import Any, Protocol

from botocore.exceptions import BotoCoreError, ClientError
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from hermit.errors import Unavailable
from hermit.logs import log_failure

_NONCE_BYTES = 12
_KEEP_SECONDS = 300


def new_key() -> bytes:
    return os.urandom(32)


def seal(key: bytes, plain: bytes, bound_to: str) -> bytes:
    # Drawn here, from the kernel: anything prepared earlier would repeat across restored snapshots.
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, plain, bound_to.encode())


def unseal(key: bytes, sealed: bytes, bound_to: str) -> bytes:
    return unsealer(key)(sealed, bound_to)


def unsealer(key: bytes) -> Callable[[bytes, str], bytes]:
    """For many values under one key, as setting the cipher up takes longer than a short value does."""
    decrypt = AESGCM(key).decrypt
    return lambda sealed, bound_to: decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], bound_to.encode())


class RootKey(Protocol):
    def wrap(self, key: bytes, owner: str) -> bytes: ...

    def unwrap(self, wrapped: bytes, owner: str) -> bytes: ...


class LocalRootKey:
    """The root key of a data folder."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def wrap(self, key: bytes, owner: str) -> bytes:
        return seal(self._secret, key, owner)

    def unwrap(self, wrapped: bytes, owner: str) -> bytes:
        return unseal(self._secret, wrapped, owner)


class KmsRootKey:
    def __init__(self, client: Callable[[], Any], key_id: str) -> None:
        self._client = client
        self._key_id = key_id

    def wrap(self, key: bytes, owner: str) -> bytes:
        return bytes(self._ask("encrypt", owner, Plaintext=key)["CiphertextBlob"])

    def unwrap(self, wrapped: bytes, owner: str) -> bytes:
        return bytes(self._ask("decrypt", owner, CiphertextBlob=wrapped)["Plaintext"])

    def _ask(self, operation: str, owner: str, **payload: bytes) -> Any:
        try:
            send = getattr(self._client(), operation)
            return send(KeyId=self._key_id, EncryptionContext={"owner": owner}, **payload)
        except (BotoCoreError, ClientError) as error:
            log_failure(error)
            raise Unavailable("The encryption key could not be reached. Try again in a moment.") from error


class Keyring:
    """Keeps owners' data keys for a few minutes: a KMS call per request would cost more than the request."""

    def __init__(self, root: RootKey) -> None:
        self._root = root
        self._open: dict[tuple[str, bytes], bytes] = {}
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def new_data_key(self, owner: str) -> bytes:
        """A fresh key for an account or team, wrapped for storing."""
        return self._root.wrap(new_key(), owner)

    def data_key(self, owner: str, wrapped: bytes) -> bytes:
        with self._lock:
            if time.monotonic() - self._since > _KEEP_SECONDS:
                self._open, self._since = {}, time.monotonic()
            key = self._open.get((owner, wrapped))
        if key is None:
            key = self._open[owner, wrapped] = self._root.unwrap(wrapped, owner)
        return key
