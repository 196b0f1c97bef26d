"""What a request saved, kept for a day under its `Idempotency-Key`. A repeat is told that."""

import hmac
import json
from typing import Any

from hermit.accounts.calls import Call
from hermit.accounts.credentials import has_expired
from hermit.encryption import seal, unseal
from hermit.memories.cache.instance import rows_of
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.storage.items import Key
from hermit.times import DAY, ttl


def receipt(call: Call, project: Project, request: str, outcome: object) -> Put:
    """`request` is the key, and whatever tells this request from another that reuses it."""
    secret, key = _place(call, project, request)
    body = seal(secret, json.dumps(outcome).encode(), f"{project.id}/{key.sk}")
    return Put(key, {"body": body, "expiresAt": call.now + DAY, "ttl": ttl(call.now + DAY)})


def earlier_outcome(call: Call, project: Project, request: str | None) -> Any:
    if not (request and project.exists):
        return None
    secret, key = _place(call, project, request)
    if (item := call.runtime.table.get(key)) is None or has_expired(item, call.now):
        return None
    return json.loads(unseal(secret, item["body"], f"{project.id}/{key.sk}"))


def _place(call: Call, project: Project, request: str) -> tuple[bytes, Key]:
    secret = rows_of(call.runtime, project).key
    digest = hmac.digest(secret, json.dumps(["batch", call.account.id, request]).encode(), "sha256")
    return secret, keys.receipt(project.id, digest.hex()[:32])
