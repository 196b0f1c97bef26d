"""Teams: the list, a team's people and invites, and joining."""

from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.accounts.tokens import has_use
from hermit.errors import HermitError, NotFound
from hermit.projects.copies import private_copies, projects_under
from hermit.projects.lifecycle import list_projects
from hermit.projects.project import Project
from hermit.review.waiting import count_waiting
from hermit.signin.browser import csrf_token
from hermit.teams.alerts import team_alerts
from hermit.teams.invites import (
    TOKEN_USE,
    NewInvite,
    accept_invite,
    check_invite,
    create_invite,
    invites_made_by,
    list_invites,
    preview_invite,
    revoke_invite,
)
from hermit.teams.managing import MAX_MEMBERS, as_member, as_owner
from hermit.teams.members import remove_member, set_role
from hermit.teams.roster import Person, team_roster
from hermit.teams.teams import create_team, list_teams

from .messages import counted
from .request import current_call, current_visit
from .responses import Page, confirmation, done, or_back_to, pages, show

router = Router()


def _with_something_waiting(slug: str | None) -> list[tuple[Project, int]]:
    """The projects of one team, or of all, in which something waits for the visitor's approval."""
    call = current_call()
    projects = (
        one for one in (list_projects(call) if call.account.teams else ()) if slug in (None, one.team)
    )
    return [(project, count) for project in projects if (count := count_waiting(call, project))]


# For teams/notices.html, which the pages of projects show too.
pages.environment.globals.update(
    team_alerts=lambda slug=None: team_alerts(current_call(), slug),
    waiting_in=lambda project: count_waiting(current_call(), project),
    with_something_waiting=_with_something_waiting,
    copies_among=lambda projects: private_copies(current_call(), projects),
)


def team_url(slug: str, view: str = "") -> str:
    return f"/app/teams/{slug}/{view}".rstrip("/")


def show_team(template: str, slug: str, /, **values: object) -> Page:
    roster = team_roster(current_call(), slug)
    team, is_owner = roster.membership.team, roster.membership.member.role == "owner"
    here = team_url(team.slug)
    return show(
        template, team=team, roster=roster, people=roster.people, is_owner=is_owner, here=here, **values
    )


def about_their_links(slug: str, account_id: str, whose: str) -> str:
    """A sentence for whoever is about to stop being an owner, if that ends any invite links."""
    call = current_call()
    links = invites_made_by(call.runtime.table, as_member(call, slug).team, account_id, call.now)
    return f" {whose} {counted(len(links), 'open invite link')} will stop working." if links else ""


def closed_invite(path: str) -> HermitError | None:
    """Why this address, if it is an invite's, admits no one. Nobody need sign up to learn that."""
    token = path.removeprefix("/app/join/").rstrip("/")
    try:
        if has_use(token, TOKEN_USE):
            check_invite(runtime.current(), token)
    except HermitError as refusal:
        return refusal
    return None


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
    person = _person(slug, form["member"])
    if form["role"] == "owner":
        role, consequence = (
            "an owner",
            ("Owners can invite and remove people, and delete the team's projects or the whole team."),
        )
    else:
        role, consequence = "a member", "They keep the team's projects, but can no longer manage it."
        consequence += about_their_links(slug, person.account_id, "Their")
    if question := confirmation(
        f"Make {person.name} {role}?", consequence, f"Make {role.split()[1]}", back=team_url(slug)
    ):
        return question
    set_role(current_call(), slug, person.account_id, form["role"])
    return done(team_url(slug), "team-changed")


@router.post("/app/teams/<slug>/remove")
@or_back_to(people)
def remove(slug: str) -> Page:
    call, member = current_call(), current_visit().form["member"]
    person = _person(slug, member)
    if question := confirmation(
        f"Remove {person.name} from the team?",
        "They and their agents lose access at once. The memories they wrote stay with the team."
        + about_their_links(slug, member, "Their"),
        "Remove",
        back=team_url(slug),
    ):
        return question
    remove_member(call, slug, member)
    return done(team_url(slug), "removed")


@router.get("/app/join/<token>")
def invitation(token: str) -> Page:
    visit = current_visit()
    found = preview_invite(visit.call, token)
    return pages.page(
        "teams/join.html",
        invitation=found,
        clashes=projects_under(visit.call, found.slug),
        account=visit.call.account,
        csrf=csrf_token(visit.event),
        here=f"/app/join/{token}",
    )


@router.post("/app/join/<token>")
def join(token: str) -> Page:
    clashes = projects_under(current_call(), preview_invite(current_call(), token).slug)
    accept_invite(current_call(), token)
    return done("/app", "joined-with-clashes" if clashes else "joined")


def _person(slug: str, account_id: str) -> Person:
    as_owner(current_call(), slug)
    for person in team_roster(current_call(), slug).people:
        if person.account_id == account_id:
            return person
    raise NotFound("That person is no longer in the team.")


def _show_people(slug: str, created: NewInvite | None) -> Page:
    call = current_call()
    invites = list_invites(call, slug) if as_member(call, slug).member.role == "owner" else []
    return show_team("teams/people.html", slug, invites=invites, created=created, most=MAX_MEMBERS)
