"""`Idempotency-Key`: a save leaves a receipt in its own transaction, and a repeat is answered from it."""

import hmac
import json
from dataclasses import astuple, dataclass

from hermit.accounts.credentials import has_expired
from hermit.errors import Conflict, InvalidRequest
from hermit.memories.changes import Changes
from hermit.memories.writing.writer import Writer
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.storage.items import Item, Key
from hermit.storage.table import ConditionFailed
from hermit.times import DAY, ttl

MAX_KEY_LENGTH = 255
_EARLIER_LENGTHS = (9, 7)


@dataclass(frozen=True)
class Receipt:
    writer: Writer
    key: Key
    request: str

    @classmethod
    def of(cls, writer: Writer, idempotency_key: str, changes: Changes, replaces: str | None) -> "Receipt":
        if len(idempotency_key) > MAX_KEY_LENGTH:
            raise InvalidRequest(f"`Idempotency-Key` holds at most {MAX_KEY_LENGTH} characters.")

        # Keyed digests: a plain hash would let anyone with the table test a guess at the text.
        def digest(*parts: object) -> str:
            receipts_key = hmac.digest(writer.rows.key, b"receipts", "sha256")
            return hmac.digest(receipts_key, json.dumps(parts).encode(), "sha256").hex()[:32]

        # Later fields count only when given, so that receipts stored before they existed still match.
        fields = astuple(changes)
        for length in _EARLIER_LENGTHS:
            if all(field is None for field in fields[length:]):
                fields = fields[:length]
        key = keys.receipt(writer.project.id, digest(writer.call.account.id, idempotency_key))
        return cls(writer, key, digest(idempotency_key, fields, replaces))

    def earlier(self) -> Item | None:
        call = self.writer.call
        item = call.runtime.table.get(self.key) if self.writer.project.exists else None
        if item is None or has_expired(item, call.now):
            return None
        if item["revision"] > self.writer.cached.revision:
            raise ConditionFailed  # The first attempt landed just now, after this call read the head.
        if item["request"] != self.request:
            message = "This Idempotency-Key was used for a different request. Use a new key."
            raise Conflict(message, code="idempotency_conflict")
        return item

    def issued_for(self, memory_id: str, *, duplicate: bool) -> Put:
        expires_at = self.writer.call.now + DAY
        return Put(
            self.key,
            {
                "request": self.request,
                "memory": memory_id,
                "duplicate": duplicate,
                "revision": self.writer.project.head.revision + 1,
                "expiresAt": expires_at,
                "ttl": ttl(expires_at),
            },
            f"{ABSENT} OR #expiresAt <= :now",
            {"now": self.writer.call.now},
        )
