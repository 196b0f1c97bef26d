"""An account, and the identities that open it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hermit.settings import Settings
from hermit.storage import keys
from hermit.storage.items import Item
from hermit.storage.reads import Reads

Provider = Literal["github", "wallet", "operator"]

# The attribute of the account that holds each provider's name for it.
IDENTITY_ATTRIBUTES: Mapping[Provider, str] = {
    "github": "githubId",
    "wallet": "wallet",
    "operator": "operatorName",
}
DISABLED = "This account has been disabled. Ask whoever runs this Hermit."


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
    disabled: bool = False
    left_teams: Mapping[str, int] = field(default_factory=dict, compare=False)
    """When it left each of the last few teams, by slug."""
    guest_of: str | None = None
    """The team whose invite let it in while sign-up was closed."""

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
            disabled="disabledAt" in item,
            left_teams=item.get("leftTeams", {}),
            guest_of=item.get("guestOf"),
        )

    @property
    def is_guest(self) -> bool:
        return self.guest_of in self.teams

    @property
    def owner(self) -> str:
        return keys.account_owner(self.id)

    @property
    def display_name(self) -> str:
        return self.login or (f"{self.wallet[:4]}…{self.wallet[-4:]}" if self.wallet else self.id)


def is_admitted(settings: Settings, account: Item) -> bool:
    """Disabling someone, or taking them off the list of allowed users, also ends what they already hold."""
    if "disabledAt" in account:
        return False
    if "operatorName" in account or account.get("guestOf") in account.get("teams", ()):
        return True
    return settings.admits(account.get("githubId"), account.get("wallet"))


def load_account(reads: Reads, account_id: str) -> Account | None:
    item = reads.get(keys.account(account_id))
    return Account.from_item(item) if item else None


def find_account(reads: Reads, provider: Provider, subject: str) -> Account | None:
    identity = reads.get(keys.identity(provider, subject))
    return load_account(reads, identity["account"]) if identity else None
