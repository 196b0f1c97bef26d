"""A team's usage and limits, its name and switches, who pays for it, and leaving or deleting it."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.amounts import parse_credits
from hermit.errors import InvalidRequest
from hermit.teams.managing import as_member, as_owner
from hermit.teams.members import leave_team, set_monthly_cap
from hermit.teams.payer import accept_paying, cancel_offer, offer_paying
from hermit.teams.teams import delete_team, rename_team, set_switches

from .messages import counted
from .request import current_call, current_visit
from .responses import Page, confirmation, done, or_back_to
from .teams import about_their_links, show_team, team_url

router = Router()


@router.get("/app/teams/<slug>/usage")
def usage(slug: str) -> Page:
    return show_team("teams/usage.html", slug)


@router.post("/app/teams/<slug>/limit")
@or_back_to(usage)
def limit(slug: str) -> Page:
    form = current_visit().form
    try:
        cap = parse_credits(form["limit"]) if form["limit"].strip() else None
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    set_monthly_cap(current_call(), slug, form["member"], cap)
    return done(team_url(slug, "usage"), "team-changed")


@router.get("/app/teams/<slug>/settings")
def settings(slug: str) -> Page:
    return show_team("teams/settings.html", slug)


@router.post("/app/teams/<slug>/rename")
@or_back_to(settings)
def rename(slug: str) -> Page:
    rename_team(current_call(), slug, current_visit().form["name"])
    return _changed(slug)


@router.post("/app/teams/<slug>/switches")
@or_back_to(settings)
def switch(slug: str) -> Page:
    form = current_visit().form
    # A page left open must not put back a switch that was changed elsewhere meanwhile.
    pins, approval = (
        None if form.get(f"{name}_before") == form[name] else name in form for name in ("pins", "approval")
    )
    set_switches(current_call(), slug, only_owners_pin=pins, needs_approval=approval)
    return _changed(slug)


@router.post("/app/teams/<slug>/paying/offer")
@or_back_to(settings)
def offer(slug: str) -> Page:
    offer_paying(current_call(), slug, current_visit().form["member"])
    return _changed(slug)


@router.post("/app/teams/<slug>/paying/cancel")
@or_back_to(settings)
def cancel(slug: str) -> Page:
    cancel_offer(current_call(), slug)
    return _changed(slug)


@router.post("/app/teams/<slug>/paying/accept")
@or_back_to(settings)
def accept(slug: str) -> Page:
    is_metered = current_call().runtime.settings.metering
    cost = "come out of your credit" if is_metered else "count as yours"
    if question := confirmation(
        "Pay for this team?" if is_metered else "Become this team's main owner?",
        f"Every read and write in its projects will {cost}, until another owner takes over.",
        "Take over paying" if is_metered else "Take over",
        back=team_url(slug, "settings"),
    ):
        return question
    accept_paying(current_call(), slug)
    return _changed(slug)


@router.post("/app/teams/<slug>/leave")
@or_back_to(settings)
def leave(slug: str) -> Page:
    if question := confirmation(
        f"Leave {as_member(current_call(), slug).team.name}?",
        "You and your agents lose access to its projects at once. Coming back takes an invite link."
        + about_their_links(slug, current_call().account.id, "Your"),
        "Leave team",
        back=team_url(slug, "settings"),
    ):
        return question
    leave_team(current_call(), slug)
    return done("/app/teams", "left")


@router.post("/app/teams/<slug>/delete")
@or_back_to(settings)
def delete(slug: str) -> Page:
    team = as_owner(current_call(), slug).team
    if question := confirmation(
        f"Delete {team.name}?",
        f"This erases the team and its {counted(len(team.projects), 'project')}, for everyone in it. "
        f"It cannot be undone, and the name {team.slug} cannot be used again.",
        "Delete team",
        back=team_url(slug, "settings"),
        phrase=team.slug,
    ):
        return question
    delete_team(current_call(), slug)
    return done("/app/teams", "team-deleted")


def _changed(slug: str) -> Page:
    return done(team_url(slug, "settings"), "team-changed")
