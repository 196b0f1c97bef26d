"""One allowance a month for each sign-in identity, even if its account is deleted and made anew."""

import hashlib

from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.storage.items import Key
from hermit.times import DAY, month_of, ttl


def opening_allowance(runtime: Runtime, provider: str, subject: str, now: int) -> int:
    mark = runtime.table.get(_mark_key(provider, subject, now))
    return min(int(mark["left"]), runtime.settings.allowance) if mark else runtime.settings.allowance


def mark_allowance_left(provider: str, subject: str, left: int, now: int) -> Put:
    return Put(_mark_key(provider, subject, now), {"left": left, "ttl": ttl(now + 31 * DAY)})


def _mark_key(provider: str, subject: str, now: int) -> Key:
    # The month is in the hash, so a mark that DynamoDB has yet to remove is never found in a later one.
    return keys.allowance_mark(hashlib.sha256(f"{month_of(now)}#{provider}#{subject}".encode()).hexdigest())
