"""An operator's view of accounts, however they signed in: listing, disabling, and their keys.

These commands scan the table, which no request does. So they need no list of accounts to be kept,
and see those made by any release.
"""

import re
from dataclasses import dataclass

from hermit.accounts.accounts import Account, find_account, load_account
from hermit.accounts.calls import retrying
from hermit.accounts.credentials import Credential, list_credentials
from hermit.accounts.membership import load_membership, load_memberships
from hermit.credit.balance import Credit
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Delete, Update
from hermit.storage.table import ConditionFailed
from hermit.teams import rows
from hermit.teams.roster import Spending
from hermit.times import month_of

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}")


@dataclass(frozen=True)
class User:
    """This month's usage: `credit` is all that the account pays for, `in_teams` its own calls in teams."""

    account: Account
    credit: Credit
    in_teams: Spending
    pays_for: list[str]


def list_users(runtime: Runtime) -> list[User]:
    """By name."""
    accounts = sorted(_all_accounts(runtime), key=lambda account: (account.display_name.lower(), account.id))
    return _described(runtime, accounts)


def set_disabled(runtime: Runtime, name: str, disabled: bool) -> User:
    """Nothing is deleted: every key, app and browser is refused while it lasts, and works again after."""
    account = named_account(runtime, name)
    change = "SET #disabledAt = :now" if disabled else "REMOVE #disabledAt"
    try:
        runtime.table.commit([Update(keys.account(account.id), change, values={"now": runtime.clock()})])
    except ConditionFailed:
        raise unknown_account(name) from None
    return _described(runtime, [named_account(runtime, account.id)])[0]


def make_owner(runtime: Runtime, name: str, slug: str) -> None:
    """For a team whose only owner has been disabled, and which nobody could otherwise manage."""
    account, reads = named_account(runtime, name), runtime.reads()

    def attempt() -> None:
        if slug not in account.teams or not (membership := load_membership(reads, account.id, slug)):
            raise NotFound(f"{name} is in no team of that name. `hermit admin users` lists their teams.")
        team = membership.team
        runtime.table.commit([rows.set_role(team, account.id, "owner"), rows.update_team(team)])

    retrying(runtime, reads, attempt)


def list_keys_of(runtime: Runtime, name: str) -> list[Credential]:
    return list_credentials(runtime.table, named_account(runtime, name).id, "key", runtime.clock())


def revoke_keys_of(runtime: Runtime, name: str, key_id: str | None) -> list[Credential]:
    """One key, or with None all of them."""
    doomed = [key for key in list_keys_of(runtime, name) if key_id in (None, key.id)]
    if key_id is not None and not doomed:
        raise NotFound(f"{name} has no key with that id. `hermit admin keys {name}` lists them.")
    for key, item in runtime.table.get_many(key.key for key in doomed).items():
        tokens = [keys.token(item["tokenHash"])] if "tokenHash" in item else []
        runtime.table.commit([Delete(each) for each in (key, *tokens)])
    return doomed


def named_account(runtime: Runtime, name: str) -> Account:
    """By the name that an operator gave it, its id, its wallet, `github:ID`, or else its GitHub login."""
    reads = runtime.reads()
    if github := re.fullmatch(r"github:([0-9]{1,20})", name):
        account = find_account(reads, "github", github[1])
    else:
        account = (
            find_account(reads, "operator", operator_name(name))
            or load_account(reads, name)
            or find_account(reads, "wallet", name)
            or _with_login(runtime, name)
        )
    if account is None:
        raise unknown_account(name)
    return account


def operator_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidRequest(
            "An account's name is 1 to 64 letters, digits and . _ @ + -, and starts with a letter or digit."
        )
    return name.lower()


def unknown_account(name: str) -> NotFound:
    return NotFound(
        f"There is no account named {name}. `hermit admin users` lists them, "
        "and `hermit admin key NAME` makes one."
    )


def _with_login(runtime: Runtime, login: str) -> Account | None:
    found = [account for account in _all_accounts(runtime) if (account.login or "").lower() == login.lower()]
    if len(found) > 1:
        # GitHub lets someone else take a login that was given up.
        ids = " or ".join(sorted(account.id for account in found))
        raise Conflict(f"More than one account is called {login}. Name it by its id: {ids}.")
    return found[0] if found else None


def _all_accounts(runtime: Runtime) -> list[Account]:
    prefix, sort_key = keys.account("")
    return [Account.from_item(item) for item in runtime.table.scan(sort_key) if item["PK"].startswith(prefix)]


def _described(runtime: Runtime, accounts: list[Account]) -> list[User]:
    reads, month = runtime.reads(), month_of(runtime.clock())
    for account in accounts:
        places = (key for slug in account.teams for key in (keys.team(slug), keys.member(slug, account.id)))
        reads.expect([keys.credit(account.id), *places])

    def describe(account: Account) -> User:
        item = reads.get(keys.credit(account.id))
        credit = Credit.from_item(item) if item else Credit(month, 0, 0)
        memberships = load_memberships(reads, account.id, sorted(account.teams))
        return User(
            account,
            credit.in_month(month, runtime.settings.allowance),
            Spending.sum([Spending.of(one.member, month) for one in memberships]),
            [one.team.slug for one in memberships if one.team.payer == account.id],
        )

    return list(map(describe, accounts))
