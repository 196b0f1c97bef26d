"""What a caller is told when a call cannot be paid for: who can mend that, and where."""

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership
from hermit.amounts import format_credits
from hermit.errors import OutOfCredit


def out_of_credit(call: Call, membership: Membership | None, cost: int, available: int) -> OutOfCredit:
    settings, payer = call.runtime.settings, membership.team.payer if membership else call.account.id
    if membership and payer != call.account.id:
        message = (
            f"Team {membership.team.slug} is out of credit. Ask the team's owner who pays for it, "
            f"{_payer_name(call, membership)}, to add credit. Your own credit is not used here."
        )
    else:
        remedy = "Add credit" if settings.burning_is_on else "Ask the operator for more, and see your usage"
        paying = f" You pay for team {membership.team.slug}." if membership else ""
        message = (
            f"You are out of credit: this costs {format_credits(cost)} and {format_credits(available)} is "
            f"left.{paying} Free credit renews on the 1st (UTC). {remedy} at {settings.url}/app/credit"
        )
    if settings.is_local:
        message += (
            f" On this server credit is only a number: `hermit admin grant {payer} 1000` adds more, and "
            "starting `hermit serve` with HERMIT_METERING=off stops charging."
        )
    return OutOfCredit(message, code="team_out_of_credit" if membership else None)


def past_cap(call: Call, membership: Membership, cap: int) -> OutOfCredit:
    team, payer = membership.team, _payer_name(call, membership)
    if team.payer == call.account.id:
        page = f"{call.runtime.settings.url}/app/teams/{team.slug}/usage"
        remedy = f"You pay for the team, and can raise it at {page}"
    elif membership.member.role == "owner":
        remedy = f"Ask {payer}, who pays for the team, to raise it."
    else:
        remedy = f"Ask a team owner to raise it, such as {payer}, who pays for the team."
    limit = f"your monthly limit of {format_credits(cap)} credits in team {team.slug}"
    return OutOfCredit(f"This would pass {limit}. {remedy}", code="team_out_of_credit")


def _payer_name(call: Call, membership: Membership) -> str:
    payer = load_account(call.reads, membership.team.payer)
    return payer.display_name if payer else membership.team.payer
