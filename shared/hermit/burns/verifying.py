"""Checking a claim against the chain, and crediting it once."""

from contextlib import suppress
from dataclasses import replace

from hermit.accounts.calls import retrying
from hermit.burns import rows
from hermit.burns.claims import Check
from hermit.burns.node import Node, NodeUnavailable, failure
from hermit.burns.verdict import Burned, Refused, Unreadable, judge
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.storage.table import ConditionFailed

# Lambda stops a chain of 16 invocations as a runaway loop. It counts by invocation, not by message,
# which is why template.yaml hands the verifier one message at a time.
MAX_CHAIN = 12

_FIRST_DELAY_SECONDS = 4
_LONGEST_DELAY_SECONDS = 900
_NOT_FOUND = (
    "Solana showed no finalized transaction with this signature in an hour of checks. "
    "Check the signature. If it is right, claim it again."
)
_NOT_REACHED = "Solana could not be reached. The burn is not lost: claim it again."
_CREDITED_BEFORE = "This burn has already been credited. Each burn counts once."


def verify_claim(runtime: Runtime, check: Check) -> None:
    """Settles the claim or queues the next check. Raises if the queue should keep this message."""
    claim = runtime.table.get(keys.claim(check.account, check.signature))
    if claim is None or claim["status"] != "pending":
        return
    is_last = runtime.clock() >= claim["deadline"] or check.attempt + 1 >= MAX_CHAIN
    is_latest, wait = claim["ticket"] == check.ticket, 0

    def explain(status: str, reason: str) -> None:
        with suppress(ConditionFailed):
            runtime.table.commit([rows.explain_claim(check.account, claim, status, reason)])

    try:
        verdict = _ask_chain(runtime, check.signature, claim["wallet"])
    except NodeUnavailable as error:
        if is_last and is_latest:
            explain("pending", _NOT_REACHED)
            raise  # So it ends in the dead-letter queue, where the operator sees it.
        verdict, wait = None, error.retry_after or 0
    if isinstance(verdict, Burned):
        if not credit_once(runtime, check.account, claim, verdict):
            explain("rejected", _CREDITED_BEFORE)
    elif isinstance(verdict, Refused):
        explain("rejected", verdict.reason)
    elif is_latest and is_last:
        # Not for good: a node may merely lack the history, so claiming again starts afresh.
        explain("rejected", _NOT_FOUND)
    elif is_latest:
        delay = next_delay(_FIRST_DELAY_SECONDS, check.attempt, wait)
        replace(check, attempt=check.attempt + 1).send(runtime, delay)


def next_delay(first: int, attempt: int, at_least: int) -> int:
    """Doubles, up to the longest that SQS allows."""
    return min(max(first << attempt, at_least), _LONGEST_DELAY_SECONDS)


def credit_once(runtime: Runtime, account_id: str, claim: Item, burn: Burned) -> bool:
    """False if the burn had been credited before, to this account or another."""
    reads = runtime.reads()

    def attempt() -> bool:
        record, credit = reads.get_many([keys.burn(burn.signature, claim["wallet"]), keys.credit(account_id)])
        # If the account was deleted, nothing is recorded, and the wallet's next account gets the burn.
        if credit and not record:
            runtime.table.commit(rows.credit_burn(account_id, claim, burn, runtime.clock()))
        return not record

    return retrying(runtime, reads, attempt)


def _ask_chain(runtime: Runtime, signature: str, wallet: str) -> Burned | Refused | None:
    if not runtime.settings.burning_is_on:
        raise failure("getTransaction", "burning is off")
    transaction = Node(runtime.settings.solana_rpc_url).finalized_transaction(signature)
    try:
        return None if transaction is None else judge(transaction, runtime.settings.mint, wallet)
    except Unreadable:
        raise failure("getTransaction", "unreadable answer") from None
