"""Looking through a wallet's latest transactions for burns that nobody claimed."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from hermit.burns import rows
from hermit.burns.node import FINALIZED, Node, NodeUnavailable, UnknownVersion, failure
from hermit.burns.verdict import Burned, Unreadable, judge
from hermit.burns.verifying import MAX_CHAIN, credit_once, next_delay
from hermit.burns.watching import FIRST_DELAY_SECONDS, Look
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.storage.table import ConditionFailed

# What one look may cost: a request for the token accounts, one for each list, one for each transaction.
MAX_TOKEN_ACCOUNTS = 4
LISTED = 100
EXAMINED_AT_ONCE = 20
# The end of a signature is enough to recognise it by.
_MARK_LENGTH = 12


def look_for_burns(runtime: Runtime, look: Look) -> None:
    """Credits what it finds and queues the next look. Raises if the queue should keep this message."""
    watch, account = runtime.reads().get_many([keys.burn_watch(look.account), keys.account(look.account)])
    if not (account and runtime.settings.burning_is_on):
        return
    if not watch or watch["ticket"] != look.watch:
        # A first look can arrive before its watch is stored.
        if look.attempt == 0:
            replace(look, attempt=1).send(runtime, FIRST_DELAY_SECONDS)
        return
    if watch["mint"] != runtime.settings.mint or _has_changed_hands(runtime, look.account, watch["wallet"]):
        return
    is_last, wait = look.attempt + 1 >= MAX_CHAIN, 0
    try:
        is_done = _examine(runtime, look.account, watch) and runtime.clock() >= watch["deadline"]
    except NodeUnavailable as error:
        if is_last:
            raise  # So it ends in the dead-letter queue, where the operator sees it.
        is_done, wait = False, error.retry_after or 0
    if not (is_done or is_last):
        delay = next_delay(FIRST_DELAY_SECONDS, look.attempt, wait)
        replace(look, attempt=look.attempt + 1).send(runtime, delay)


def _has_changed_hands(runtime: Runtime, account_id: str, wallet: str) -> bool:
    """Unlinking ends no search, as the burn may be signed already. Another account's wallet is its own."""
    holder = runtime.table.get(keys.identity("wallet", wallet))
    return holder is not None and holder["account"] != account_id


def _examine(runtime: Runtime, account_id: str, watch: Item) -> bool:
    """Whether every listed transaction has now been examined."""
    node = Node(runtime.settings.solana_rpc_url)
    listed = _latest_signatures(node, watch)
    examined = set(watch["examined"]).intersection(map(_mark, listed))
    new = [signature for signature in listed if _mark(signature) not in examined]
    try:
        for signature in new[:EXAMINED_AT_ONCE]:
            # One that the node cannot show yet stays new.
            with suppress(Unreadable):
                if burned := _burn_in(node, signature, watch):
                    found = {"signature": signature, "wallet": watch["wallet"], "claimedAt": runtime.clock()}
                    credit_once(runtime, account_id, found, burned)
                examined.add(_mark(signature))
    finally:
        if new:
            with suppress(ConditionFailed):  # The account or its wallet has gone.
                runtime.table.commit([rows.note_examined(account_id, watch, sorted(examined))])
    return examined.issuperset(map(_mark, new))


def _burn_in(node: Node, signature: str, watch: Item) -> Burned | None:
    try:
        verdict = judge(node.finalized_transaction(signature), watch["mint"], watch["wallet"])
    except UnknownVersion:
        # Anyone can send one to the wallet, and it must not hide the burns behind it.
        return None
    return verdict if isinstance(verdict, Burned) else None


def _latest_signatures(node: Node, watch: Item) -> list[str]:
    """Newest first, of the wallet's accounts for this token, so that its other business costs nothing.

    There is no cursor: a node that lags, or does not know the signature to stop at, would move it wrongly.
    """
    entries: list[Any] = []
    try:
        held = node.token_accounts(watch["wallet"], watch["mint"])
        addresses = [*watch["tokenAccounts"], *sorted(held, key=held.__getitem__, reverse=True)]
        for address in list(dict.fromkeys(addresses))[:MAX_TOKEN_ACCOUNTS]:
            entries += node.ask("getSignaturesForAddress", address, FINALIZED | {"limit": LISTED})
        entries.sort(key=lambda entry: entry["slot"], reverse=True)
        return list(dict.fromkeys(entry["signature"] for entry in entries if entry["err"] is None))
    except (LookupError, TypeError, ValueError):
        raise failure("getSignaturesForAddress", "unreadable answer") from None


def _mark(signature: str) -> str:
    return signature[-_MARK_LENGTH:]
