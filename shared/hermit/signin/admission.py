"""From a proven identity to its account, which the first sign-in creates."""

from contextlib import suppress

from hermit.accounts.accounts import DISABLED, Account, Provider, find_account
from hermit.errors import Forbidden
from hermit.runtime import Runtime
from hermit.signin.new_accounts import find_or_create_account
from hermit.signin.throttle import throttle
from hermit.storage import keys
from hermit.storage.actions import Update
from hermit.storage.table import ConditionFailed
from hermit.times import HOUR


def require_allowed(runtime: Runtime, provider: Provider, subject: str) -> None:
    if not runtime.settings.admits(subject):
        identity = "GitHub id" if provider == "github" else "wallet"
        raise Forbidden(f"This Hermit is private. Ask whoever runs it to allow your {identity}, {subject}.")


def admit(
    runtime: Runtime, provider: Provider, subject: str, source: str, login: str | None = None
) -> Account:
    require_allowed(runtime, provider, subject)
    account = find_account(runtime.reads(), provider, subject)
    if account is None:
        # Wallets cost nothing to make, and each new account gets free credit.
        throttle(runtime, "sign-up", source, HOUR)
        return find_or_create_account(runtime, provider, subject, login)
    if account.disabled:
        raise Forbidden(DISABLED)
    if login and login != account.login:
        with suppress(ConditionFailed):  # Deleted just now, which signing in will report.
            renamed = Update(keys.account(account.id), "SET #login = :login", values={"login": login})
            runtime.table.commit([renamed])
    return account
