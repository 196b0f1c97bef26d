"""Checking a claim against the chain, and crediting it once."""

from contextlib import suppress
from dataclasses import replace

from hermit.accounts.calls import retrying
from hermit.burns.claims import Check
from hermit.burns.node import Node, NodeUnavailable, failure
from hermit.burns.verdict import Burned, Refused, Unreadable, judge
from hermit.credit.ledger import add_credit
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put, Update
from hermit.storage.table import ConditionFailed

# Delays double up to SQS's limit, which covers the hour in 13 checks. Lambda takes a chain of more
# than 16 invocations for a runaway loop, and stops it.
_LONGEST_DELAY_SECONDS = 900
_NOT_FOUND = (
    "Solana has no finalized transaction with this signature so far. Check the signature, "
    "and claim it again to have it looked up again."
)
_NOT_REACHED = "Solana could not be reached. The burn is not lost: claim it again."
_CREDITED_BEFORE = "This burn has already been credited. Each burn counts once."


def verify_claim(runtime: Runtime, check: Check) -> None:
    """Settles the claim or queues the next check. Raises if the queue should keep this message."""
    claim = runtime.table.get(keys.claim(check.account, check.signature))
    if claim is None or claim["status"] != "pending":
        return
    overdue, is_latest = runtime.clock() >= claim["deadline"], claim["ticket"] == check.ticket
    wait = 0
    try:
        verdict = _ask_chain(runtime, check.signature, claim["wallet"])
    except NodeUnavailable as error:
        if overdue and is_latest:
            _note(runtime, check, "pending", _NOT_REACHED)
            raise  # So it ends in the dead-letter queue, where the operator sees it.
        verdict, wait = None, error.retry_after or 0
    if isinstance(verdict, Burned):
        _credit(runtime, check, claim["wallet"], verdict)
    elif isinstance(verdict, Refused):
        _note(runtime, check, "rejected", verdict.reason, claim["ticket"])
    elif is_latest and overdue:
        _note(runtime, check, "pending", _NOT_FOUND)
    elif is_latest:
        delay = min(max(2 << check.attempt, wait), _LONGEST_DELAY_SECONDS)
        replace(check, attempt=check.attempt + 1).send(runtime, delay)


def _ask_chain(runtime: Runtime, signature: str, wallet: str) -> Burned | Refused | None:
    if not runtime.settings.burning_is_on:
        raise failure("getTransaction", "burning is off")
    transaction = Node(runtime.settings.solana_rpc_url).finalized_transaction(signature)
    try:
        return None if transaction is None else judge(transaction, runtime.settings.mint, wallet)
    except Unreadable:
        raise failure("getTransaction", "unreadable answer") from None


def _credit(runtime: Runtime, check: Check, wallet: str, burn: Burned) -> None:
    reads = runtime.reads()
    claim_key, record_key = keys.claim(check.account, check.signature), keys.burn(burn.signature, wallet)

    def attempt() -> None:
        claim, record, credit = reads.get_many([claim_key, record_key, keys.credit(check.account)])
        # If the account was deleted, nothing is recorded, and the wallet can claim with its next account.
        if claim is None or credit is None or claim["status"] != "pending":
            return
        if record:
            _note(runtime, check, "rejected", _CREDITED_BEFORE, claim["ticket"])
            return
        now = runtime.clock()
        settled = "SET #status = :credited, #amount = :amount REMOVE #reason, #ttl"
        values = {"credited": "credited", "pending": "pending", "amount": burn.amount}
        runtime.table.commit(
            [
                Put(record_key, {"amount": burn.amount, "creditedAt": now}, ABSENT),
                Update(claim_key, settled, "#status = :pending", values),
                *add_credit(check.account, burn.amount, "burn", now, burn.signature),
            ]
        )

    retrying(runtime, reads, attempt)


def _note(runtime: Runtime, check: Check, status: str, reason: str, ticket: str | None = None) -> None:
    values = {"status": status, "reason": reason, "pending": "pending", "ticket": ticket or check.ticket}
    key, change = keys.claim(check.account, check.signature), "SET #status = :status, #reason = :reason"
    with suppress(ConditionFailed):  # Settled, or claimed again, since it was read.
        runtime.table.commit([Update(key, change, "#status = :pending AND #ticket = :ticket", values)])
