"""A project as one caller sees it."""

from dataclasses import dataclass

from hermit.accounts.membership import Membership
from hermit.encryption import Keyring, unseal
from hermit.projects.head import Head
from hermit.projects.names import PROFILE, TEAM_PROFILE
from hermit.storage import keys


@dataclass(frozen=True)
class NameHolder:
    """The project that a name pointed to when it was read. The revision is None if it had no head."""

    project_id: str
    revision: int | None


@dataclass(frozen=True)
class Project:
    head: Head
    ref: str
    """The name by which this caller reaches it: `api`, `acme/api` or `@me/acme/api`."""
    owner_key: bytes
    membership: Membership | None = None
    takes_name_from: NameHolder | None = None
    """For a project about to be made, what its name still points to."""
    notices: tuple[str, ...] = ()
    """For a project about to be written to, what its writer must be told."""

    @property
    def id(self) -> str:
        return self.head.id

    @property
    def exists(self) -> bool:
        return self.head.revision > 0

    @property
    def team(self) -> str | None:
        return keys.team_slug(self.head.owner)

    @property
    def is_profile(self) -> bool:
        return self.head.name == PROFILE

    @property
    def is_team_profile(self) -> bool:
        return self.head.name == TEAM_PROFILE

    def open_key(self, keyring: Keyring) -> bytes:
        return unseal(keyring.data_key(self.head.owner, self.owner_key), self.head.wrapped_key, self.id)
