"""A call: one authenticated request, with its own view of the table. Every use case takes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from hermit.accounts.accounts import Account, load_account
from hermit.accounts.credentials import Credential, Scope
from hermit.errors import Forbidden, ReadOnly, Unauthorized, Unavailable
from hermit.runtime import Runtime
from hermit.storage.actions import Action
from hermit.storage.reads import Reads
from hermit.storage.table import ConditionFailed

T = TypeVar("T")

# With the table's own patience for the last attempt, still within a request's 29 seconds.
_PATIENCE_SECONDS = 18


@dataclass(frozen=True)
class Call:
    runtime: Runtime
    reads: Reads
    credential: Credential
    now: int
    vectors: dict[str, bytes | None] = field(default_factory=dict, repr=False, compare=False)
    """The texts that this call has embedded, so that waiting for storage or retrying does not waste them."""

    @property
    def account(self) -> Account:
        account = load_account(self.reads, self.credential.account_id)
        if account is None:
            raise Unauthorized("This account no longer exists.")
        return account

    @property
    def in_app(self) -> bool:
        return self.credential.kind == "browser"

    def require(self, scope: Scope) -> None:
        if not self.credential.allows(scope):
            held = f"Yours has {self.credential.scope} access."
            if scope == "admin":
                raise Forbidden(f"This needs an admin key, or the app. {held}")
            raise ReadOnly(f"This needs a key with write access. {held}")
        if scope == "admin" and self.credential.projects is not None:
            # It could otherwise make itself a key with no limit.
            raise Forbidden("This needs an admin key that is not limited to projects, or the app.")

    def commit(self, actions: Sequence[Action], *, yields: bool = False) -> None:
        self.runtime.table.commit(actions, yields=yields)
        self.reads.expire()

    def retrying(self, attempt: Callable[[], T]) -> T:
        return retrying(self.runtime, self.reads, attempt)


def retrying(runtime: Runtime, reads: Reads, attempt: Callable[[], T]) -> T:
    """Runs read, decide, commit until the commit's conditions hold.

    A failed condition is never interpreted. The next attempt reads afresh, and then either goes
    through or meets the real reason to refuse.
    """
    for _ in runtime.table.attempts(_PATIENCE_SECONDS):
        try:
            return attempt()
        except ConditionFailed:
            reads.expire()
    raise Unavailable("Too many changes are being made at once, and this one was not. Try again in a moment.")
