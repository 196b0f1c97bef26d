"""An account, and the identities that open it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hermit.credit.allowance import opening_allowance
from hermit.credit.ledger import open_credit
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put
from hermit.storage.items import Item
from hermit.storage.reads import Reads
from hermit.storage.table import ConditionFailed

Provider = Literal["github", "wallet", "operator"]

# The attribute of the account that holds each provider's name for it.
IDENTITY_ATTRIBUTES: Mapping[Provider, str] = {
    "github": "githubId",
    "wallet": "wallet",
    "operator": "operatorName",
}


@dataclass(frozen=True)
class Account:
    id: str
    login: str | None
    github_id: str | None
    wallet: str | None
    operator_name: str | None
    created_at: int
    data_key: bytes
    projects: frozenset[str]
    teams: frozenset[str]

    @classmethod
    def from_item(cls, item: Item) -> "Account":
        return cls(
            id=item["id"],
            login=item.get("login"),
            github_id=item.get("githubId"),
            wallet=item.get("wallet"),
            operator_name=item.get("operatorName"),
            created_at=item["createdAt"],
            data_key=item["dataKey"],
            projects=item.get("projects", frozenset()),
            teams=item.get("teams", frozenset()),
        )

    @property
    def owner(self) -> str:
        return keys.account_owner(self.id)

    @property
    def display_name(self) -> str:
        return self.login or (f"{self.wallet[:4]}…{self.wallet[-4:]}" if self.wallet else self.id)


def is_admitted(settings: Settings, account: Item) -> bool:
    """Taking someone off the list of allowed users also ends the sign-ins and keys they already hold."""
    return "operatorName" in account or settings.admits(account.get("githubId"), account.get("wallet"))


def load_account(reads: Reads, account_id: str) -> Account | None:
    item = reads.get(keys.account(account_id))
    return Account.from_item(item) if item else None


def find_account(reads: Reads, provider: Provider, subject: str) -> Account | None:
    identity = reads.get(keys.identity(provider, subject))
    return load_account(reads, identity["account"]) if identity else None


def find_or_create_account(
    runtime: Runtime, provider: Provider, subject: str, login: str | None = None
) -> Account:
    while not (account := find_account(runtime.reads(), provider, subject)):
        try:
            return _create(runtime, provider, subject, login)
        except ConditionFailed:
            continue  # A sign-in beside this one made the account first.
    return account


def _create(runtime: Runtime, provider: Provider, subject: str, login: str | None) -> Account:
    account_id, now = secrets.token_hex(8), runtime.clock()
    profile: dict[str, Any] = {
        "id": account_id,
        "login": login,
        IDENTITY_ATTRIBUTES[provider]: subject,
        "createdAt": now,
        "dataKey": runtime.keyring.new_data_key(keys.account_owner(account_id)),
    }
    runtime.table.commit(
        [
            Put(keys.identity(provider, subject), {"account": account_id}, ABSENT),
            Put(keys.account(account_id), profile, ABSENT),
            *open_credit(account_id, opening_allowance(runtime, provider, subject, now), now),
        ]
    )
    return Account.from_item(profile)
