"""Creating the account of an identity that has none."""

import secrets
from typing import Any

from hermit.accounts.accounts import IDENTITY_ATTRIBUTES, Account, Provider, find_account
from hermit.credit.allowance import opening_allowance
from hermit.credit.ledger import open_credit
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.storage.table import ConditionFailed
from hermit.teams.guests import Door


def find_or_create_account(
    runtime: Runtime, provider: Provider, subject: str, login: str | None = None
) -> Account:
    while not (account := find_account(runtime.reads(), provider, subject)):
        try:
            return create_account(runtime, provider, subject, login)
        except ConditionFailed:
            continue  # A sign-in beside this one made the account first.
    return account


def create_account(
    runtime: Runtime, provider: Provider, subject: str, login: str | None, door: Door | None = None
) -> Account:
    account_id, now = secrets.token_hex(8), runtime.clock()
    profile: dict[str, Any] = {
        "id": account_id,
        "login": login,
        IDENTITY_ATTRIBUTES[provider]: subject,
        "createdAt": now,
        "dataKey": runtime.keyring.new_data_key(keys.account_owner(account_id)),
    }
    if door:
        profile |= {"guestOf": door.team.slug, "teams": frozenset([door.team.slug])}
    runtime.table.commit(
        [
            Put(keys.identity(provider, subject), {"account": account_id}, ABSENT),
            Put(keys.account(account_id), profile, ABSENT),
            *open_credit(account_id, opening_allowance(runtime, provider, subject, now), now),
            *(door.entering(account_id) if door else ()),
        ]
    )
    return Account.from_item(profile)
