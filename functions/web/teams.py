"""Teams: the list, a team's people and invites, and joining."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import NotFound
from hermit.signin.browser import csrf_token
from hermit.teams.invites import (
    NewInvite,
    accept_invite,
    create_invite,
    list_invites,
    preview_invite,
    revoke_invite,
)
from hermit.teams.managing import MAX_MEMBERS, as_member
from hermit.teams.members import remove_member, set_role
from hermit.teams.roster import team_roster
from hermit.teams.teams import create_team, list_teams

from .request import current_call, current_visit
from .responses import Page, confirmation, done, or_back_to, pages, show

router = Router()


def team_url(slug: str, view: str = "") -> str:
    return f"/app/teams/{slug}/{view}".rstrip("/")


def show_team(template: str, slug: str, /, **values: object) -> Page:
    roster = team_roster(current_call(), slug)
    team, is_owner = roster.membership.team, roster.membership.member.role == "owner"
    return show(
        template, team=team, people=roster.people, is_owner=is_owner, here=team_url(team.slug), **values
    )


@router.get("/app/teams")
def teams() -> Page:
    return show("teams/list.html", teams=list_teams(current_call()))


@router.post("/app/teams")
@or_back_to(teams)
def create() -> Page:
    form = current_visit().form
    created = create_team(current_call(), form["name"], form["slug"].strip() or None)
    return done(team_url(created.team.slug), "team-created")


@router.get("/app/teams/<slug>")
def people(slug: str) -> Page:
    return _show_people(slug, None)


@router.post("/app/teams/<slug>/invites")
@or_back_to(people)
def invite(slug: str) -> Page:
    uses = current_visit().form.number("uses", "The number of people")
    return _show_people(slug, create_invite(current_call(), slug, uses))


@router.post("/app/teams/<slug>/invites/revoke")
@or_back_to(people)
def revoke(slug: str) -> Page:
    if question := confirmation(
        "Revoke this invite link?",
        "Nobody else can join with it. People who already did stay in the team.",
        "Revoke link",
        back=team_url(slug),
    ):
        return question
    revoke_invite(current_call(), slug, current_visit().form["invite"])
    return done(team_url(slug), "invite-revoked")


@router.post("/app/teams/<slug>/role")
@or_back_to(people)
def change_role(slug: str) -> Page:
    form = current_visit().form
    set_role(current_call(), slug, form["member"], form["role"])
    return done(team_url(slug), "team-changed")


@router.post("/app/teams/<slug>/remove")
@or_back_to(people)
def remove(slug: str) -> Page:
    call, member = current_call(), current_visit().form["member"]
    person = next((one for one in team_roster(call, slug).people if one.account_id == member), None)
    if person is None:
        raise NotFound("That person is no longer in the team.")
    if question := confirmation(
        f"Remove {person.name} from the team?",
        "They and their agents lose access at once. The memories they wrote stay with the team.",
        "Remove",
        back=team_url(slug),
    ):
        return question
    remove_member(call, slug, member)
    return done(team_url(slug), "removed")


@router.get("/app/join/<token>")
def invitation(token: str) -> Page:
    visit = current_visit()
    return pages.page(
        "teams/join.html",
        invitation=preview_invite(visit.call, token),
        account=visit.call.account,
        csrf=csrf_token(visit.event),
        here=f"/app/join/{token}",
    )


@router.post("/app/join/<token>")
def join(token: str) -> Page:
    accept_invite(current_call(), token)
    return done("/app", "joined")


def _show_people(slug: str, created: NewInvite | None) -> Page:
    call = current_call()
    invites = list_invites(call, slug) if as_member(call, slug).member.role == "owner" else []
    return show_team("teams/people.html", slug, invites=invites, created=created, most=MAX_MEMBERS)
