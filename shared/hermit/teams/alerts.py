"""What someone should know about their teams without having to open each one."""

from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.accounts.membership import Team, load_memberships
from hermit.amounts import WRITE
from hermit.credit.charging import own_credit
from hermit.teams import rows
from hermit.teams.roster import Spending
from hermit.times import month_of

_LOW_CREDIT = 20 * WRITE


@dataclass(frozen=True)
class Alerts:
    asked_to_pay: list[Team]
    short_of_credit: list[Team]
    """Those that the caller pays for, if the caller's credit is nearly gone."""
    at_limit: list[tuple[Team, int]]
    """Those that the caller pays for, with how many of their people have reached a monthly limit."""


def team_alerts(call: Call, slug: str | None = None) -> Alerts:
    """For one team, or for all. With metering off nothing is refused for credit, so there are none."""
    account, month = call.account, month_of(call.now)
    slugs = (
        sorted(account.teams & {slug} if slug else account.teams) if call.runtime.settings.metering else []
    )
    teams = [membership.team for membership in load_memberships(call.reads, account.id, slugs)]
    paid_for = [team for team in teams if team.payer == account.id]
    stopped = [
        (team, sum(Spending.of(one, month).is_at_limit for one in rows.members(call.runtime.table, team)))
        for team in paid_for
    ]
    return Alerts(
        asked_to_pay=[team for team in teams if team.offered_to == account.id],
        short_of_credit=paid_for if own_credit(call).balance < _LOW_CREDIT else [],
        at_limit=[(team, count) for team, count in stopped if count],
    )
