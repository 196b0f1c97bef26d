"""Teams, their members and their invites. All but the list of your teams need an admin key."""

from dataclasses import asdict
from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Path
from aws_lambda_powertools.event_handler.router import Router

from hermit.accounts.membership import Membership
from hermit.amounts import parse_credits
from hermit.errors import InvalidRequest
from hermit.projects.copies import projects_under
from hermit.projects.names import PROFILE
from hermit.teams import invites, members, payer, teams
from hermit.teams.roster import team_roster
from hermit.times import rfc3339

from ..common.api import answers, current_call, no_content, respond
from . import team_shapes as shapes

router = Router()

TeamSlug = Annotated[str, Path(description="The team's slug.", examples=["acme"])]
AccountId = Annotated[str, Path(description="The member's account id.")]


@router.get("/teams", summary="Your teams", responses=answers(shapes.Teams))
def get_teams() -> Response[Any]:
    return respond(
        shapes.Teams(teams=[shapes.TeamSummary.of(one) for one in teams.list_teams(current_call())])
    )


@router.post("/teams", summary="Create a team", responses=answers(shapes.OneTeam, 201))
def create_team(body: shapes.NewTeam) -> Response[Any]:
    return _team(teams.create_team(current_call(), body.name, body.slug), 201)


@router.get("/teams/<team>", summary="A team's members and usage", responses=answers(shapes.TeamDetails))
def get_team(team: TeamSlug) -> Response[Any]:
    return respond(shapes.TeamDetails.of(team_roster(current_call(), team)))


@router.patch("/teams/<team>", summary="Rename a team", responses=answers(shapes.OneTeam))
def rename_team(team: TeamSlug, body: shapes.TeamName) -> Response[Any]:
    return _team(teams.rename_team(current_call(), team, body.name))


@router.patch(
    "/teams/<team>/settings",
    summary="Reserve pinning, or require approval",
    responses=answers(shapes.TeamSettings),
)
def change_settings(team: TeamSlug, body: shapes.NewTeamSettings) -> Response[Any]:
    if body.only_owners_pin is None and body.needs_approval is None:
        raise InvalidRequest("Give `onlyOwnersPin` or `needsApproval`, as true or false.")
    changed = teams.set_switches(
        current_call(), team, only_owners_pin=body.only_owners_pin, needs_approval=body.needs_approval
    )
    return respond(shapes.TeamSettings.of(changed))


@router.delete("/teams/<team>", summary="Delete a team and all its projects", responses=answers(None))
def delete_team(team: TeamSlug) -> Response[Any]:
    teams.delete_team(current_call(), team)
    return no_content()


@router.put("/teams/<team>/members/<account>/role", summary="Set a member's role", responses=answers(None))
def set_role(team: TeamSlug, account: AccountId, body: shapes.NewRole) -> Response[Any]:
    members.set_role(current_call(), team, account, body.role)
    return no_content()


@router.put("/teams/<team>/members/<account>/cap", summary="Cap a member's spending", responses=answers(None))
def set_cap(team: TeamSlug, account: AccountId, body: shapes.NewCap) -> Response[Any]:
    try:
        cap = None if body.monthly_cap is None else parse_credits(body.monthly_cap)
    except ValueError as error:
        raise InvalidRequest(f"`monthlyCap`: {error}") from None
    members.set_monthly_cap(current_call(), team, account, cap)
    return no_content()


@router.delete(
    "/teams/<team>/members/<account>", summary="Remove a member, or leave", responses=answers(None)
)
def remove_member(team: TeamSlug, account: AccountId) -> Response[Any]:
    members.remove_member(current_call(), team, account)
    return no_content()


@router.post("/teams/<team>/payer/offer", summary="Ask another owner to pay", responses=answers(None))
def offer_paying(team: TeamSlug, body: shapes.NewPayer) -> Response[Any]:
    payer.offer_paying(current_call(), team, body.account_id)
    return no_content()


@router.delete("/teams/<team>/payer/offer", summary="Withdraw or decline the offer", responses=answers(None))
def cancel_offer(team: TeamSlug) -> Response[Any]:
    payer.cancel_offer(current_call(), team)
    return no_content()


@router.post("/teams/<team>/payer/accept", summary="Take over paying", responses=answers(None))
def accept_paying(team: TeamSlug) -> Response[Any]:
    payer.accept_paying(current_call(), team)
    return no_content()


@router.post("/teams/<team>/invites", summary="Make an invite", responses=answers(shapes.MadeInvite, 201))
def create_invite(team: TeamSlug, body: shapes.InviteTerms) -> Response[Any]:
    made = invites.create_invite(current_call(), team, 1 if body.max_uses is None else body.max_uses)
    link = shapes.InviteLink(**dict(shapes.OpenInvite.of(made.invite)), url=made.url, token=made.token)
    return respond(shapes.MadeInvite(invite=link), 201)


@router.get("/teams/<team>/invites", summary="List open invites", responses=answers(shapes.Invites))
def get_invites(team: TeamSlug) -> Response[Any]:
    found = invites.list_invites(current_call(), team)
    return respond(shapes.Invites(invites=[shapes.OpenInvite.of(invite) for invite in found]))


@router.delete("/teams/<team>/invites/<id>", summary="Revoke an invite", responses=answers(None))
def revoke_invite(team: TeamSlug, id: str) -> Response[Any]:
    invites.revoke_invite(current_call(), team, id)
    return no_content()


@router.post(
    "/invites/preview", summary="See an invite without joining", responses=answers(shapes.Invitation)
)
def preview_invite(body: shapes.InviteToken) -> Response[Any]:
    found = invites.preview_invite(current_call(), body.token)
    shown = {"expires_at": rfc3339(found.expires_at), "warnings": _warnings(found.slug)}
    return respond(shapes.Invitation.model_validate(asdict(found) | shown))


@router.post("/invites/accept", summary="Join a team", responses=answers(shapes.JoinedTeam))
def accept_invite(body: shapes.InviteToken) -> Response[Any]:
    # First, as nothing that can fail may come between joining and saying so.
    warnings = _warnings(invites.preview_invite(current_call(), body.token).slug)
    joined = invites.accept_invite(current_call(), body.token)
    return respond(shapes.JoinedTeam(team=shapes.TeamSummary.of(joined), warnings=warnings))


def _warnings(slug: str) -> list[str]:
    return [
        f"In this team {name} means the team's project, and saves to it are refused while you have your own. "
        f"Call yours {PROFILE}/{name}, or bring its memories across and then rename or delete it."
        for name in (project.head.name for project in projects_under(current_call(), slug))
    ]


def _team(membership: Membership, status: int = 200) -> Response[Any]:
    return respond(shapes.OneTeam(team=shapes.TeamSummary.of(membership)), status)
