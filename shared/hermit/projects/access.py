"""From a name or an id to a project, if this caller may see it. No project is reached any other way."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import quote

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership, load_membership, load_memberships
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.projects import checkouts, repositories
from hermit.projects.checkouts import Verdict
from hermit.projects.head import Head
from hermit.projects.names import (
    PROFILE,
    TEAM_PROFILE,
    ProjectName,
    fold,
    near_names,
    parse_name,
    private_part,
)
from hermit.projects.project import NameHolder, Project
from hermit.redaction import redact
from hermit.storage import keys
from hermit.storage.items import Key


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
    checkout: ProjectName | None = None
    is_linked: bool = False
    """The caller has chosen this project for the checkout."""
    is_undecided: bool = False
    """The checkout reads a team's project, and its user has yet to choose whether it saves there."""
    instead_of: Project | None = None
    """What has the checkout's name, and is another repository's or folder's."""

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
    place = _by_name(call, parsed, team)
    if not parsed.origin:
        return place
    return replace(place if team else _by_checkout(call, parsed, place), checkout=parsed)


def name_for_writes(call: Call, place: ResolvedName) -> str:
    """What to tell an agent. It is the project's own name only where that decides nothing for the user."""
    project, checkout = place.project, place.checkout
    if checkout is None:
        return place.ref if project is None or project in place.team_projects else project.ref
    is_unclaimed = checkout.is_folder and not (project and (project.head.checkout or place.is_linked))
    if place.is_undecided or is_unclaimed or (place.is_linked and shadowed_project(call, place)):
        return str(checkout)
    return (project or place).ref


def _by_checkout(call: Call, checkout: ProjectName, named: ResolvedName) -> ResolvedName:
    """`named` is where the name alone would lead."""
    names = (checkout.checkout, checkout.apart, checkout.name)
    call.reads.expect(keys.project_name(call.account.owner, fold(name)) for name in names)
    linked, apart, own = (resolve_in(call, None, name) for name in names)
    for chosen in (linked.project, apart.project):
        if chosen and not (chosen.team and checkout.is_personal):
            return replace(_place_of(call, chosen), is_linked=True)
    if checkout.is_folder:
        return _by_folder(call, checkout, own, apart, is_kept_private=linked.holder is not None)
    if checkout.is_personal:
        return named
    has_own, is_kept_private = own.project is not None and not own.project.team, linked.holder is not None
    if (shared := named.project) and shared.membership:
        verdict = (
            Verdict.UNRELATED
            if is_kept_private
            else checkouts.judge(call, checkout, shared, shared.membership)
        )
        if verdict is Verdict.SHARED or (verdict is Verdict.UNDECIDED and not has_own):
            # What they have saved here so far was private, so it takes their choice to share the rest.
            is_undecided = verdict is Verdict.UNDECIDED or own.is_current_name
            return replace(_place_of(call, shared), is_undecided=is_undecided)
        # Under the team's name, a new private project would stand in the way of the team's own clones.
        return replace(own if has_own else apart, instead_of=None if is_kept_private else shared)
    if team := named.membership:
        is_private = has_own or is_kept_private or not checkouts.starts_a_teams_project(call, checkout, team)
        return own if is_private else named
    return apart if is_kept_private and named.is_contested else named


def _by_folder(
    call: Call, folder: ProjectName, own: ResolvedName, apart: ResolvedName, *, is_kept_private: bool
) -> ResolvedName:
    """The first folder to use it has the plain name. No team's list is asked: anyone may have a `notes`."""
    if (found := own.project) is None:
        return own
    origin = found.head.origin_under(folder.name)
    if origin not in ("", folder.origin):
        return replace(apart, instead_of=found)
    if not found.team:
        return own
    if is_kept_private or folder.is_personal:
        return apart
    return replace(_place_of(call, found), is_undecided=not origin)


def _place_of(call: Call, project: Project) -> ResolvedName:
    return resolve_in(call, project.membership, project.head.name)


def _by_name(call: Call, parsed: ProjectName, team: str | None) -> ResolvedName:
    first, slash, rest = parsed.name.partition("/")
    if team:
        membership = require_membership(call, team)
        slug = membership.team.slug
        if not parsed.is_personal:
            if not slash or fold(first) == slug:
                return resolve_in(call, membership, rest or first)
            if claimed := _claiming(call, parsed.name, [slug]):
                return resolve_in(call, membership, claimed[0].head.name)
        raise InvalidRequest(f"A team's project has a name of one part, as in {slug}/api.")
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


def private_parts(call: Call, place: ResolvedName, *, with_profile: bool = True) -> list[Project]:
    """What the caller keeps to themselves about this project, also from before a rename or their move."""
    refs, account = [(place.project or place).ref], call.account
    if with_profile and (membership := (place.project or place).membership):
        refs.append(f"{membership.team.slug}/{TEAM_PROFILE}")
    if project := place.project:
        old = (key for key in project.head.old_names if key.pk in (account.owner, project.head.owner))
        refs += [_ref(call, key.pk, repositories.name_in(key)) for key in old]
    names = {fold(private_part(ref)).removeprefix(f"{PROFILE}/") for ref in refs if ref != PROFILE}
    call.reads.expect(keys.project_name(account.owner, name) for name in names)
    found = (resolve_in(call, None, name).project for name in sorted(names))
    return [each for each in found if each and not each.team]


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


def shadowed_project(call: Call, place: ResolvedName) -> Project | None:
    """The caller's personal `acme/api`, which that bare name stopped meaning when they joined team acme."""
    personal = resolve_in(call, None, place.ref) if place.membership else None
    return personal.project if personal and personal.is_current_name else None


def refuse_if_ambiguous(call: Call, place: ResolvedName) -> None:
    if place.is_undecided:
        raise Conflict(f"Nothing was saved. {describe_choice(place)}", code="ambiguous_project")
    if not place.is_linked and (personal := shadowed_project(call, place)):
        raise Conflict(
            f"{place.ref} names both your personal project and a team's. For your own, use {personal.ref}. "
            "For the team's, add ?team= over REST, or first bring your memories across and rename or delete "
            f"your own at {sharing_url(call, personal)}",
            code="ambiguous_project",
        )
    if place.is_contested:
        raise Conflict(describe_unknown(call, place), code="ambiguous_project")


def describe_choice(place: ResolvedName) -> str:
    return (
        f"The user has not chosen to share what is saved in this checkout with the team of {place.ref}. "
        "They choose once: `hermit team link` shares it, and `hermit team link --private` does not."
    )


def require_membership(call: Call, slug: str) -> Membership:
    if not (membership := _membership(call, fold(slug.strip()))):
        raise NotFound("You are not in a team of that name.")
    return membership


def describe_unknown(call: Call, place: ResolvedName) -> str:
    if place.is_contested:
        return (
            f"More than one of your teams has a project for {place.ref}. Use {either(place.team_projects)}."
        )
    # A checkout's name is no misspelling, and an agent that took the hint would save to a team by a guess.
    near = (
        [] if place.checkout else near_names(place.ref, (project.ref for project in visible_projects(call)))
    )
    suggestion = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"No project named {redact(place.ref).text} yet.{suggestion}"


def unknown_project(call: Call, place: ResolvedName) -> NotFound:
    return NotFound(describe_unknown(call, place))


def _claiming(call: Call, name: str, slugs: Iterable[str]) -> tuple[Project, ...]:
    claims = repositories.claims_to(call, name, slugs)
    return tuple(project for claim in claims if (project := project_by_id(call, claim.project_id)))


def _following(place: ResolvedName, shared: tuple[Project, ...]) -> ResolvedName:
    """The caller's own project comes first, then the one team's that claims the name, then a moved one."""
    place, found = replace(place, team_projects=shared), place.project
    if found and not found.team:
        is_a_folders = found.head.checkout and parse_name(found.head.checkout).is_folder
        return replace(place, team_projects=()) if is_a_folders else place
    if place.is_personal:
        # Until the private project exists, the bare name would lead to the team's.
        return replace(place, project=None, ref=f"{PROFILE}/{place.name}") if found or shared else place
    if shared and found not in shared:
        return replace(place, project=shared[0] if len(shared) == 1 else None)
    return place


def sharing_url(call: Call, personal: Project) -> str:
    return f"{call.runtime.settings.url}/app/project/share?project={quote(personal.ref, safe='/@')}"


def either(projects: Iterable[Project]) -> str:
    return " or ".join(project.ref for project in projects)


def _membership(call: Call, slug: str) -> Membership | None:
    return load_membership(call.reads, call.account.id, slug) if slug in call.account.teams else None


def _ref(call: Call, owner: str, name: str) -> str:
    if slug := keys.team_slug(owner):
        return f"{slug}/{name}"
    first, slash, _ = name.partition("/")
    return f"{PROFILE}/{name}" if slash and _membership(call, fold(first)) else name
