"""Where an export is restored. It reaches a team only if it came from that team, or the caller says so."""

from collections.abc import Sequence
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.errors import Conflict
from hermit.projects.access import ResolvedName, locate
from hermit.projects.names import PRIVATE_ENDING, PROFILE, TEAM_PROFILE, fold, parse_name
from hermit.sync.source_list import private_home


@dataclass(frozen=True)
class Origin:
    """What an export says of itself. One that names no owner counts as personal."""

    project: str | None
    team: str | None
    beside: Sequence[str] = ()
    """The other projects in its file."""


@dataclass(frozen=True)
class Destination:
    name: str
    team: str | None = None
    kept_from: str | None = None
    """The team that the name would otherwise have led to."""
    profile_of: str | None = None
    """The team whose profile it was, if the caller is not in it."""


def destination_of(call: Call, written: str, team: str | None, origin: Origin, *, share: bool) -> Destination:
    """The name that comes back says whose project it is, so joining a team midway cannot change that."""
    slug, _, last = parse_name(written).name.rpartition("/")
    is_its_own_name = origin.project is None or fold(origin.project) == fold(written)
    if (
        last == TEAM_PROFILE
        and slug
        and is_its_own_name
        and not team
        and fold(slug) not in call.account.teams
    ):
        return Destination(f"{PROFILE}/{slug}/team-profile", profile_of=slug)
    place = locate(call, written, team)
    membership = place.project.membership if place.project else place.membership
    reached = membership.team.slug if membership else None
    if reached and (team or share or origin.team == reached):
        return Destination((place.project or place).ref, reached)
    name = parse_name(written).name
    if reached and (not is_its_own_name or name.endswith(TEAM_PROFILE)):
        raise Conflict(
            f"{place.ref} is shared with team {reached}, and this export is not that team's. Nothing was "
            "saved. Restore it under another name, or choose to share it.",
            code="restore_would_share",
            team=reached,
        )
    # A team's `acme/api` and the exporter's own `@me/acme/api` were two projects, and stay two.
    if is_its_own_name and fold(f"{PROFILE}/{written}") in map(fold, origin.beside):
        name += "-team"
    if name == PROFILE:
        return Destination(name)
    own = locate(call, f"{PROFILE}/{name}")
    if is_its_own_name and not own.project and (theirs := _of_a_team(call, name)):
        # A new project of that very name would stand in the way of every save to the team's.
        return Destination(private_home(call, theirs), kept_from=reached)
    return Destination(f"{PROFILE}/{name}", kept_from=reached)


def _of_a_team(call: Call, name: str) -> ResolvedName | None:
    place = locate(call, name)
    return place if (place.project or place).membership and not name.endswith(PRIVATE_ENDING) else None
