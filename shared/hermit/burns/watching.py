"""Asking for a wallet's burns to be looked for, so that credit never depends on a page staying open."""

import secrets
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.burns import rows
from hermit.burns.claims import burning_wallet, send_later
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.times import MINUTE

FIRST_DELAY_SECONDS = 15
# A prepared transaction lands within about a minute, or never. The rest is for a node that lags.
_AFTER_PREPARING = 10 * MINUTE
_AFTER_ASKING = MINUTE
_TOKEN_ACCOUNTS_KEPT = 3


@dataclass(frozen=True)
class Look:
    """Each new watch draws a new ticket, which ends the chain of looks that holds the old one."""

    account: str
    watch: str
    attempt: int = 0

    def send(self, runtime: Runtime, delay_seconds: int = 0) -> None:
        send_later(
            runtime, self, delay_seconds, "Hermit cannot follow burns just now. Try again in a moment."
        )


def watch_prepared(call: Call, token_account: str) -> None:
    """The token account is named, as one that is emptied and closed is no longer listed as the wallet's."""
    _watch(call, _AFTER_PREPARING, FIRST_DELAY_SECONDS, token_account)


def find_burns(call: Call) -> None:
    """Asking more than once a minute adds nothing, since the last watch is still looking."""
    wallet, earlier = burning_wallet(call), call.reads.get(keys.burn_watch(call.account.id))
    if earlier and earlier["wallet"] == wallet and 0 <= call.now - earlier["startedAt"] < _AFTER_ASKING:
        return
    # An account has one search at a time, and the one for a wallet that was just unlinked must finish.
    if not (earlier and earlier["wallet"] != wallet and is_watched(call)):
        _watch(call, _AFTER_ASKING, 0)


def is_watched(call: Call) -> bool:
    watch = call.reads.get(keys.burn_watch(call.account.id))
    return watch is not None and call.now < watch["deadline"]


def _watch(call: Call, duration: int, delay_seconds: int, *token_accounts: str) -> None:
    look = Look(call.account.id, secrets.token_hex(8))
    # Queued first: a ticket that no message holds would end the search under way and start none.
    look.send(call.runtime, delay_seconds)

    def attempt() -> None:
        subject = {"wallet": burning_wallet(call), "mint": call.runtime.settings.mint}
        earlier = call.reads.get(keys.burn_watch(look.account))
        kept = earlier if earlier and subject.items() <= earlier.items() else {}
        named = dict.fromkeys([*token_accounts, *kept.get("tokenAccounts", [])])
        watch = {
            "ticket": look.watch,
            "startedAt": call.now,
            "deadline": max(call.now + duration, kept.get("deadline", 0)),
            "tokenAccounts": list(named)[:_TOKEN_ACCOUNTS_KEPT],
            "examined": kept.get("examined", []),
        }
        call.commit(rows.start_watch(look.account, subject | watch, earlier))

    call.retrying(attempt)
