"""The rate limit for requests that carry no credential to count them on."""

import hashlib
import ipaddress
import math
from contextlib import suppress

from hermit.accounts.calls import retrying
from hermit.errors import RateLimited
from hermit.gateway import Event
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Put, Update
from hermit.storage.table import OutcomeUnknown
from hermit.times import MINUTE, SECOND, ttl

# Callers share a fixed number of counters, so that no number of addresses can grow the table.
BUCKETS = 16_384
_CLOCK_SKEW = 5 * SECOND


def source_of(event: Event) -> str:
    """The caller's network. One IPv6 subscriber has a whole /64 to send from."""
    source = str(event["requestContext"]["http"].get("sourceIp", ""))
    with suppress(ValueError):
        address = ipaddress.IPv6Address(source)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return source


def throttle(runtime: Runtime, action: str, caller: str, period: int = MINUTE) -> None:
    """Counts one request. Each action has its own count, and a period starts with its first request."""
    bucket = int.from_bytes(hashlib.sha256(caller.encode()).digest()) % BUCKETS
    key, limit, reads = keys.throttle(action, bucket), runtime.settings.rate_limit, runtime.reads()

    def count() -> None:
        counter, now = reads.get(key), runtime.clock()
        # A period that ends too far ahead began before the clock was set back.
        latest = now + period + _CLOCK_SKEW
        if counter is None or not now < counter["endsAt"] <= latest:
            fresh = {"endsAt": now + period, "requests": 1, "ttl": ttl(now + period)}
            is_over = "attribute_not_exists(PK) OR #endsAt <= :now OR #endsAt > :latest"
            runtime.table.commit([Put(key, fresh, is_over, {"now": now, "latest": latest})])
        elif counter["requests"] < limit:
            one_more = Update(key, "ADD #requests :one", "#requests < :limit", {"one": 1, "limit": limit})
            runtime.table.update_at_most_once(one_more)
        else:
            wait = math.ceil((counter["endsAt"] - now) / SECOND)
            raise RateLimited(f"Too many sign-in requests. Try again in {wait} seconds.", wait)

    with suppress(OutcomeUnknown):
        retrying(runtime, reads, count)
