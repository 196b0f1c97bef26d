"""Guests: people whom only a team's invite lets into a server where sign-up is closed."""

import re
from dataclasses import dataclass

from hermit.accounts.accounts import is_admitted
from hermit.accounts.membership import Team
from hermit.errors import Forbidden
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Action, Update
from hermit.storage.items import Item
from hermit.storage.reads import Reads
from hermit.teams import invites
from hermit.teams.rows import Invite

_TOKEN = re.compile(rf"hmt_{invites.TOKEN_USE}_[A-Za-z0-9]+")


@dataclass(frozen=True)
class Door:
    reads: Reads
    team: Team
    invite: Invite
    now: int

    def entering(self, account_id: str) -> list[Action]:
        return invites.joining(self.reads, self.team, self.invite, account_id, self.now)[1]

    def noted_on(self, account_id: str) -> Update:
        values = {"team": self.team.slug, "teams": {self.team.slug}}
        return Update(keys.account(account_id), "SET #guestOf = :team ADD #teams :teams", values=values)


def token_in(text: str) -> str:
    return found[0] if (found := _TOKEN.search(text)) else ""


def open_door(runtime: Runtime, reads: Reads, token: str) -> Door:
    """Only a team that the operator's own people answer for has one, or a guest could let in the world."""
    team, invite = invites.usable_invite(reads, token, now := runtime.clock())
    payer = reads.get(keys.account(team.payer))
    if payer is None or not is_admitted(runtime.settings, payer) or _is_only_a_guest(runtime, payer):
        raise Forbidden(
            "This Hermit is private, and this team can invite only people who already have an account."
        )
    return Door(reads, team, invite, now)


def _is_only_a_guest(runtime: Runtime, account: Item) -> bool:
    listed = runtime.settings.allowed_users
    return "guestOf" in account and listed.isdisjoint((account.get("githubId"), account.get("wallet")))
