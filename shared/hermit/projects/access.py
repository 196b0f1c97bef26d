"""From a name or an id to a project, if this caller may see it. No project is reached any other way."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from urllib.parse import quote

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership, load_membership, load_memberships
from hermit.encryption import new_key, seal
from hermit.errors import Conflict, Forbidden, InvalidRequest, NotFound
from hermit.projects import repositories
from hermit.projects.head import Head
from hermit.projects.names import PROFILE, TEAM_PROFILE, fold, near_names, parse_name
from hermit.projects.project import NameHolder, Project
from hermit.redaction import redact
from hermit.storage import keys
from hermit.storage.items import Key
from hermit.times import DAY

MAX_PROJECTS = 1000

_TOLD_OF_LEAVING_FOR = 90 * DAY


@dataclass(frozen=True)
class ResolvedName:
    """A name within one owner's projects, and what is there."""

    name: str
    ref: str
    owner: str
    membership: Membership | None
    holder: NameHolder | None
    project: Project | None
    team_projects: tuple[Project, ...] = ()
    """The projects of the caller's teams that have it as a repository name."""
    is_personal: bool = False
    """It was written with `@me/`, so it leads to no team's project."""

    @property
    def key(self) -> Key:
        return keys.project_name(self.owner, fold(self.name))

    @property
    def is_current_name(self) -> bool:
        head = self.project.head if self.project else None
        return head is not None and head.owner == self.owner and fold(head.name) == fold(self.name)

    @property
    def is_contested(self) -> bool:
        return self.project is None and not self.is_personal and len(self.team_projects) > 1


def locate(call: Call, written: str, team: str | None = None) -> ResolvedName:
    parsed = parse_name(written)
    first, slash, rest = parsed.name.partition("/")
    if team:
        membership = require_membership(call, team)
        if parsed.is_personal or (slash and fold(first) != membership.team.slug):
            raise InvalidRequest(
                f"A team's project has a name of one part, as in {membership.team.slug}/api."
            )
        return resolve_in(call, membership, rest or first)
    if slash and not parsed.is_personal and (named := _membership(call, fold(first))):
        place = resolve_in(call, named, rest)
        # Another team's claim is not heard, or its owners could draw off this team's new projects.
        return place if place.project else _following(place, _claiming(call, parsed.name, [named.team.slug]))
    if (rest or first) == TEAM_PROFILE:
        raise NotFound(
            f"A team's profile is named like acme/{TEAM_PROFILE}. You are in no team of that name."
        )
    place = replace(resolve_in(call, None, parsed.name), is_personal=parsed.is_personal)
    return place if place.name == PROFILE else _following(place, teams_projects_for(call, place.name))


def teams_projects_for(call: Call, name: str) -> tuple[Project, ...]:
    """The projects of the caller's teams that have this repository name."""
    return _claiming(call, name, call.account.teams)


def team_profile(call: Call, membership: Membership) -> Project | None:
    """The rules that hold in all of the team's projects."""
    return resolve_in(call, membership, TEAM_PROFILE).project


def resolve_in(call: Call, membership: Membership | None, name: str) -> ResolvedName:
    owner = membership.team.owner if membership else call.account.owner
    pointer = call.reads.get(keys.project_name(owner, fold(name)))
    holder = project = None
    if pointer:
        head = call.reads.get(keys.project(pointer["project"]))
        holder = NameHolder(pointer["project"], head["revision"] if head else None)
        project = project_by_id(call, holder.project_id)
    return ResolvedName(name, _ref(call, owner, name), owner, membership, holder, project)


def project_by_id(call: Call, project_id: str) -> Project | None:
    item = call.reads.get(keys.project(project_id)) if call.credential.covers(project_id) else None
    if item is None or not item["revision"]:
        return None
    head = Head.from_item(item)
    ref = _ref(call, head.owner, head.name)
    if head.owner == call.account.owner:
        return Project(head, ref, call.account.data_key)
    slug = keys.team_slug(head.owner)
    membership = _membership(call, slug) if slug else None
    return Project(head, ref, membership.team.data_key, membership) if membership else None


def visible_projects(call: Call) -> list[Project]:
    """The caller's own projects and their teams', by name."""
    account = call.account
    memberships = load_memberships(call.reads, account.id, sorted(account.teams))
    owned = account.projects.union(*(membership.team.projects for membership in memberships))
    ids = [project_id for project_id in owned if call.credential.covers(project_id)]
    call.reads.get_many([keys.project(project_id) for project_id in ids])
    projects = [project for project_id in ids if (project := project_by_id(call, project_id))]
    return sorted(projects, key=lambda project: fold(project.ref))


def existing_project(call: Call, written: str, team: str | None = None) -> Project:
    place = locate(call, written, team)
    if place.project is None:
        raise unknown_project(call, place)
    return place.project


def project_to_write(call: Call, written: str, team: str | None = None) -> Project:
    """The project that a write under this name goes to. If it is new, the write creates it."""
    place = locate(call, written, team)
    if not team:
        refuse_if_ambiguous(call, place)
    project = place.project or _new_project(call, place)
    if project.head.owner != place.owner or project in place.team_projects:
        was_own = place.holder is not None and place.holder.project_id == project.id
        why = "has moved to a team" if was_own else "is shared by your team"
        raise Conflict(
            f"Project {place.ref} {why}. Write to {project.ref} instead. "
            f"For a private project of that name, use {PROFILE}/{place.ref}.",
            code="project_moved",
            project=project.ref,
        )
    # Worked out here, as after the commit it would take another trip to storage.
    said = _privacy_notices(call, place) or ([] if project.exists else _namesake_notices(call, place))
    return replace(project, notices=tuple(said))


def project_to_start(call: Call, written: str, team: str | None = None) -> Project:
    """As `project_to_write`, for someone who asks for a new project and would not expect a renamed one."""
    project, place = project_to_write(call, written, team), locate(call, written, team)
    if place.project and not place.is_current_name:
        raise Conflict(
            f"{place.ref} is the old name of {project.ref}, and agents that use it still reach that project. "
            "Choose another name.",
            code="name_taken",
        )
    return project


def writing_to(call: Call, written: str, team: str | None = None) -> Callable[[], Project]:
    """Looks the name up for each attempt at a write, and holds it to the owner that it meant at first.

    Otherwise someone removed from a team midway would get a personal copy, and the bill for it.
    """
    owner: str | None = None

    def find() -> Project:
        nonlocal owner
        project = project_to_write(call, written, team)
        owner = owner or project.head.owner
        if project.head.owner != owner:
            raise Conflict(f"Your teams changed, and with them what {project.ref} means. Nothing was saved.")
        return project

    return find


def shadowed_project(call: Call, place: ResolvedName) -> Project | None:
    """The caller's personal `acme/api`, which that bare name stopped meaning when they joined team acme."""
    personal = resolve_in(call, None, place.ref) if place.membership else None
    return personal.project if personal and personal.is_current_name else None


def refuse_if_ambiguous(call: Call, place: ResolvedName) -> None:
    if personal := shadowed_project(call, place):
        raise Conflict(
            f"{place.ref} names both your personal project and a team's. For your own, use {personal.ref}. "
            "For the team's, add ?team= over REST, or first bring your memories across and rename or delete "
            f"your own at {_sharing_url(call, personal)}",
            code="ambiguous_project",
        )
    if place.is_contested:
        raise Conflict(describe_unknown(call, place), code="ambiguous_project")


def notices(call: Call, place: ResolvedName) -> list[str]:
    """What a reader of this name must be told, whether or not it leads to a project."""
    said, project = [], place.project
    if project and project in place.team_projects:
        said.append(f"{place.ref} is its repository name: use {project.ref}.")
    elif project and not place.is_current_name:
        said.append(f"{place.ref} is its old name: use {project.ref}.")
    if personal := shadowed_project(call, place):
        said += [f"Your personal project of the same name is {personal.ref}.", _offer(call, personal)]
    return said + _privacy_notices(call, place)


def require_membership(call: Call, slug: str) -> Membership:
    if not (membership := _membership(call, fold(slug.strip()))):
        raise NotFound("You are not in a team of that name.")
    return membership


def describe_unknown(call: Call, place: ResolvedName) -> str:
    if place.is_contested:
        return (
            f"More than one of your teams has a project for {place.ref}. Use {_either(place.team_projects)}."
        )
    near = near_names(place.ref, (project.ref for project in visible_projects(call)))
    suggestion = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"No project named {redact(place.ref).text} yet.{suggestion}"


def unknown_project(call: Call, place: ResolvedName) -> NotFound:
    return NotFound(describe_unknown(call, place))


def check_new_name(name: str) -> None:
    # Refused rather than redacted: two names that both became "[redacted]" would be one project.
    if redact(name).text != name:
        raise InvalidRequest(
            "That project name looks like a secret, or holds invisible characters. Choose another."
        )


def check_room(call: Call, membership: Membership | None) -> None:
    if len(membership.team.projects if membership else call.account.projects) >= MAX_PROJECTS:
        message = f"An account or team holds at most {MAX_PROJECTS:,} projects. Delete one first."
        raise Conflict(message, code="too_many_projects")


def _claiming(call: Call, name: str, slugs: Iterable[str]) -> tuple[Project, ...]:
    claims = repositories.claims_to(call, name, slugs)
    return tuple(project for claim in claims if (project := project_by_id(call, claim.project_id)))


def _following(place: ResolvedName, shared: tuple[Project, ...]) -> ResolvedName:
    """The caller's own project comes first, then the one team's that claims the name, then a moved one."""
    place, found = replace(place, team_projects=shared), place.project
    if found and not found.team:
        return place
    if place.is_personal:
        # Until the private project exists, the bare name would lead to the team's.
        return replace(place, project=None, ref=f"{PROFILE}/{place.name}") if found or shared else place
    if shared and found not in shared:
        return replace(place, project=shared[0] if len(shared) == 1 else None)
    return place


def _privacy_notices(call: Call, place: ResolvedName) -> list[str]:
    """For a name whose user may well believe that it reaches a team."""
    project = place.project
    if place.membership or place.is_contested or (project and project.team):
        return []
    if place.team_projects:
        # Two sentences, so that a small context still has room for the first.
        copy = f"This is your private copy. Your team's memory is {_either(place.team_projects)}."
        return [copy, _offer(call, project)] if project else [copy]
    if not place.is_personal and (slug := _team_left_behind(call, place.name)):
        return [
            f"You are no longer in team {slug}, so {place.ref} is private to you: the team sees none of it."
        ]
    return []


def _namesake_notices(call: Call, place: ResolvedName) -> list[str]:
    """For a new project under a folder's name, or a remote that no owner has listed yet."""
    if place.membership or place.is_personal:
        return []
    name, account = fold(place.name.rpartition("/")[2]), call.account
    memberships = load_memberships(call.reads, account.id, sorted(account.teams))
    call.reads.expect(keys.project_name(each.team.owner, name) for each in memberships)
    theirs = [project for each in memberships if (project := resolve_in(call, each, name).project)]
    return [f"This is a new, private project. Your team's {_either(theirs)} is another."] if theirs else []


def _team_left_behind(call: Call, name: str) -> str | None:
    """A team that the name used to lead to. Names that it took after the caller went stay unknown."""
    account = call.account
    left = {
        slug: moment
        for slug, moment in account.left_teams.items()
        if slug not in account.teams and call.now < moment + _TOLD_OF_LEAVING_FOR
    }
    first, slash, _ = fold(name).partition("/")
    if slash and first in left:
        return first
    claims = repositories.claims_to(call, name, left)
    return next((claim.team for claim in claims if claim.added_at <= left[claim.team]), None)


def _offer(call: Call, personal: Project) -> str:
    return f"The user can bring memories across at {_sharing_url(call, personal)}"


def _sharing_url(call: Call, personal: Project) -> str:
    return f"{call.runtime.settings.url}/app/project/share?project={quote(personal.ref, safe='/@')}"


def _either(projects: Iterable[Project]) -> str:
    return " or ".join(project.ref for project in projects)


def _new_project(call: Call, place: ResolvedName) -> Project:
    if call.credential.projects is not None:
        raise Forbidden("This key is limited to certain projects, and that is not one of them.")
    check_new_name(place.name)
    check_room(call, place.membership)
    owner_key = place.membership.team.data_key if place.membership else call.account.data_key
    project_id = secrets.token_hex(8)
    wrapped = seal(call.runtime.keyring.data_key(place.owner, owner_key), new_key(), project_id)
    head = Head(project_id, place.owner, place.name, wrapped)
    return Project(head, place.ref, owner_key, place.membership, takes_name_from=place.holder)


def _membership(call: Call, slug: str) -> Membership | None:
    return load_membership(call.reads, call.account.id, slug) if slug in call.account.teams else None


def _ref(call: Call, owner: str, name: str) -> str:
    if slug := keys.team_slug(owner):
        return f"{slug}/{name}"
    first, slash, _ = name.partition("/")
    return f"{PROFILE}/{name}" if slash and _membership(call, fold(first)) else name
