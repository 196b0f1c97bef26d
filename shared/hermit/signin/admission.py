"""From a proven identity to its account, which the first sign-in creates if the operator allows it."""

from contextlib import suppress

from hermit.accounts.accounts import DISABLED, Account, Provider, find_account
from hermit.accounts.calls import retrying
from hermit.errors import Forbidden
from hermit.runtime import Runtime
from hermit.signin.new_accounts import create_account, find_or_create_account
from hermit.signin.throttle import throttle
from hermit.storage import keys
from hermit.storage.actions import Update
from hermit.storage.table import ConditionFailed
from hermit.teams import guests
from hermit.times import HOUR


def require_allowed(runtime: Runtime, provider: Provider, subject: str, invite: str = "") -> None:
    """`invite` is any text that may hold an invite's token, such as the page that the person came for."""
    reads = runtime.reads()
    account = find_account(reads, provider, subject)
    if _is_let_in(runtime, account, subject):
        return
    # Someone whom the operator took off the list does not come back as a guest.
    if (token := guests.token_in(invite)) and (account is None or account.guest_of):
        guests.open_door(runtime, reads, token)
        return
    identity = "GitHub id" if provider == "github" else "wallet"
    raise Forbidden(
        f"This Hermit is private. Open a team's invite link, or ask whoever runs it to allow your "
        f"{identity}, {subject}."
    )


def admit(
    runtime: Runtime,
    provider: Provider,
    subject: str,
    source: str,
    login: str | None = None,
    invite: str = "",
) -> Account:
    require_allowed(runtime, provider, subject, invite)
    account = find_account(runtime.reads(), provider, subject)
    if account is None:
        # Wallets cost nothing to make, and each new account gets free credit.
        throttle(runtime, "sign-up", source, HOUR)
    elif account.disabled:
        raise Forbidden(DISABLED)
    if not _is_let_in(runtime, account, subject):
        return _admit_guest(runtime, provider, subject, login, guests.token_in(invite))
    if account is None:
        return find_or_create_account(runtime, provider, subject, login)
    if login and login != account.login:
        with suppress(ConditionFailed):  # Deleted just now, which signing in will report.
            renamed = Update(keys.account(account.id), "SET #login = :login", values={"login": login})
            runtime.table.commit([renamed])
    return account


def _is_let_in(runtime: Runtime, account: Account | None, subject: str) -> bool:
    if account is None:
        return runtime.settings.sign_up == "open" or subject in runtime.settings.allowed_users
    return account.is_guest or runtime.settings.admits(subject)


def _admit_guest(
    runtime: Runtime, provider: Provider, subject: str, login: str | None, token: str
) -> Account:
    """The account and its place in the team commit together, so a link for one makes one account."""
    reads = runtime.reads()

    def attempt() -> Account:
        account = find_account(reads, provider, subject)
        if account and _is_let_in(runtime, account, subject):
            return account
        door = guests.open_door(runtime, reads, token)
        if account is None:
            return create_account(runtime, provider, subject, login, door)
        entering = [] if door.team.slug in account.teams else door.entering(account.id)
        runtime.table.commit([*entering, door.noted_on(account.id)])
        return account

    return retrying(runtime, reads, attempt)
