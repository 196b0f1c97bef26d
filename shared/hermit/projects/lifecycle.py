"""Listing, renaming, moving and deleting projects, and giving a team's project its repository names."""

from collections.abc import Iterable
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership
from hermit.chores import Chore, Task
from hermit.credit.charging import pay_for_read
from hermit.encryption import seal
from hermit.errors import Conflict, Forbidden, InvalidRequest, NotFound
from hermit.projects import access, catalog, checkouts, destination, repositories
from hermit.projects.access import ResolvedName
from hermit.projects.head import Head, advance
from hermit.projects.names import PROFILE, TEAM_PROFILE, fold, parse_name
from hermit.projects.project import Project
from hermit.projects.repositories import RepositoryName, name_in
from hermit.storage.actions import Action, Delete
from hermit.storage.items import Key
from hermit.teams.managing import commit_as
from hermit.teams.rows import update_team

MAX_REPOSITORY_NAMES = 20
MAX_HOSTS = 10

# Older ones still resolve; they are only not tidied away with the project.
_OLD_NAMES_TRACKED = 20


def list_projects(call: Call) -> list[Project]:
    projects = access.visible_projects(call)
    pay_for_read(call, None)
    return projects


def rename_project(call: Call, written: str, new_name: str, team: str | None = None) -> Project:
    def attempt() -> Project:
        project = _project_to_manage(call, written, team, "rename")
        _refuse_profile(project, "renamed")
        target = _free_place(call, project, project.membership, new_name)
        head = replace(project.head.next(), name=target.name, old_names=_old_names(project.head, target))
        renaming = [advance(project.head, head), *catalog.claim_name(head, target.holder)]
        _commit(call, project, [*renaming, *_yield_to_teams(call, head)])
        return replace(project, head=head, ref=target.ref)

    return call.retrying(attempt)


def plan_move(
    call: Call, written: str, to_team: str, new_name: str | None = None
) -> tuple[Project, ResolvedName]:
    """The project and where it would go. Refuses as moving would, and changes nothing."""
    call.require("admin")
    project = _project_to_manage(call, written, None, "move")
    _refuse_profile(project, "moved")
    if project.team:
        raise InvalidRequest("Only a personal project can be moved into a team.")
    membership = access.require_membership(call, to_team)
    _require_owner(call, membership, "move a project into it")
    destination.check_room(call, membership)
    return project, _free_place(call, project, membership, new_name or project.head.name.rpartition("/")[2])


def move_project(call: Call, written: str, to_team: str, new_name: str | None = None) -> Project:
    """Its name becomes a repository name. Its edit history is dropped, as it was written in private."""

    def attempt() -> Project:
        project, target = plan_move(call, written, to_team, new_name)
        membership = access.require_membership(call, to_team)
        keyring, old = call.runtime.keyring, project.head
        team_key = keyring.data_key(target.owner, membership.team.data_key)
        head = replace(
            old.next(),
            owner=target.owner,
            name=target.name,
            wrapped_key=seal(team_key, project.open_key(keyring), old.id),
            old_names=_old_names(old, target),
            history_from=old.revision + 1,
            checkout=parse_name(written).checkout or old.checkout,
        )
        chore = Chore(Task.DROP_HISTORY, old.id)
        moving: list[Action] = [
            catalog.remove_from_owner(old),
            catalog.add_to_owner(head, membership.team),
            chore.planned(call.now),
        ]
        moved = Project(head, target.ref, membership.team.data_key, membership)
        if fold(old.name) != fold(moved.ref) and not _meaning_of(call, membership, old.name):
            moving.append(checkouts.name_on_moving(call, membership.team.slug, old.name, old.id).stored())
        _commit(call, moved, [advance(old, head), *catalog.claim_name(head, target.holder), *moving])
        chore.announce(call.runtime)
        return moved

    return call.retrying(attempt)


def delete_project(call: Call, written: str, team: str | None = None) -> None:
    """The head holds the only copy of the project's key, so without it no row can be read."""

    def attempt() -> None:
        project = _project_to_manage(call, written, team, "delete")
        head, chore = project.head, Chore(Task.PURGE_PROJECT, project.id)
        unmoved = Delete(
            head.key, "#owner = :owner AND #name = :name", {"owner": head.owner, "name": head.name}
        )
        released = _release_names(call, head, (catalog.name_key(head), *head.old_names))
        released += [claim.erased() for claim in _claims_of(call, project)]
        _commit(
            call,
            project,
            [unmoved, *released, catalog.remove_from_owner(head), chore.planned(call.now)],
        )
        call.runtime.projects.evict(head.id)
        chore.announce(call.runtime)

    call.retrying(attempt)


def repository_names(call: Call, project: Project) -> list[str]:
    return [claim.name for claim in _claims_of(call, project)]


def repository_hosts(call: Call, project: Project) -> dict[str, list[str]]:
    return {claim.name: sorted(claim.hosts) for claim in _claims_of(call, project)}


def add_repository_name(call: Call, written: str, name: str, team: str | None = None) -> Project:
    """A git remote also lists its host. Members read the project there, and choose whether to share."""

    def attempt() -> Project:
        project, membership = _project_to_name(call, written, team)
        parsed = parse_name(name)
        if "@" in parsed.name or parsed.is_personal or parsed.is_folder:
            raise InvalidRequest("Give a repository's name or its git remote, such as acme-inc/shop.")
        destination.check_new_name(parsed.name)
        destination.check_new_name(parsed.origin)
        holder = _meaning_of(call, membership, parsed.name)
        if holder and holder.id != project.id:
            raise Conflict(f"In this team {parsed.name} already means {holder.ref}.", code="name_taken")
        if holder and not parsed.origin:
            return project
        claims = {claim.key: claim for claim in _claims_of(call, project)}
        new = RepositoryName(membership.team.slug, parsed.name, project.id, call.now, call.account.id)
        old = claims.pop(new.key, new)
        claim = replace(old, hosts=old.hosts | {parsed.origin} - {""})
        if len(claims) >= MAX_REPOSITORY_NAMES or len(claim.hosts) > MAX_HOSTS:
            raise Conflict(
                f"A project has at most {MAX_REPOSITORY_NAMES} repository names, each on at most "
                f"{MAX_HOSTS} hosts. Remove one first.",
                code="too_many_names",
            )
        commit_as(call, membership, [update_team(membership.team), claim.stored()])
        return project

    return call.retrying(attempt)


def remove_repository_name(call: Call, written: str, name: str, team: str | None = None) -> Project:
    def attempt() -> Project:
        project, membership = _project_to_name(call, written, team)
        head, parsed = project.head, parse_name(name)
        folded = fold(parsed.name)
        claim = next((one for one in _claims_of(call, project) if fold(one.name) == folded), None)
        if claim is None or (parsed.origin and claim.hosts and parsed.origin not in claim.hosts):
            raise NotFound(f"That is not one of the repository names of {project.ref}.")
        if parsed.origin and (others := claim.hosts - {parsed.origin}):
            commit_as(call, membership, [update_team(membership.team), replace(claim, hosts=others).stored()])
            return project
        # Otherwise the name would go on leading here for whoever moved the project.
        movers = [key for key in head.old_names if key.pk != head.owner and name_in(key) == folded]
        commit_as(call, membership, [claim.erased(), *_release_names(call, head, movers)])
        return project

    return call.retrying(attempt)


def _project_to_name(call: Call, written: str, team: str | None) -> tuple[Project, Membership]:
    project = _project_to_manage(call, written, team, "manage")
    if project.membership is None or project.is_team_profile:
        raise InvalidRequest(
            "Only a team's project has repository names. A profile or a personal one has none."
        )
    return project, project.membership


def _meaning_of(call: Call, membership: Membership, name: str) -> Project | None:
    """The project of this team that its members already reach by the name."""
    first, _, rest = name.partition("/")
    if rest and fold(first) == membership.team.slug:
        return access.locate(call, name).project
    claims = repositories.claims_to(call, name, [membership.team.slug])
    return access.project_by_id(call, claims[0].project_id) if claims else None


def _claims_of(call: Call, project: Project) -> list[RepositoryName]:
    claims = repositories.held_by(call, project.team) if project.team else []
    return [claim for claim in claims if claim.project_id == project.id]


def _yield_to_teams(call: Call, head: Head) -> list[Action]:
    """Renaming a private copy is how its owner lets its old name lead to the team's project."""
    old = [key for key in head.old_names if key.pk == call.account.owner == head.owner]
    claimed = [key for key in old if access.teams_projects_for(call, name_in(key))]
    return _release_names(call, head, (key for key in claimed if key != catalog.name_key(head)))


def _commit(call: Call, project: Project, actions: list[Action]) -> None:
    if project.membership:
        commit_as(call, project.membership, actions)
    else:
        call.commit(actions)


def _project_to_manage(call: Call, written: str, team: str | None, verb: str) -> Project:
    call.require("write")
    if call.credential.projects is not None:
        raise Forbidden(f"A key that is limited to certain projects cannot {verb} one.")
    place = access.locate(call, written, team)
    if not team:
        access.refuse_if_ambiguous(call, place)
    if place.project is None:
        raise access.unknown_project(call, place)
    is_reached_sideways = place.checkout and place.membership and fold(place.checkout.name) != fold(place.ref)
    if not place.is_current_name or is_reached_sideways:
        used = place.checkout.name if place.checkout else place.ref
        message = f"The proper name of {used} is {place.project.ref}. Use that to {verb} it."
        raise Conflict(message, code="project_moved")
    if place.project.membership:
        _require_owner(call, place.project.membership, f"{verb} its projects")
    return place.project


def _require_owner(call: Call, membership: Membership, deed: str) -> None:
    if membership.member.role != "owner":
        raise Forbidden(f"Only an owner of team {membership.team.slug} can {deed}.")
    call.require("admin")


def _refuse_profile(project: Project, done: str) -> None:
    if project.is_profile:
        raise InvalidRequest(f"{PROFILE} is your profile, and cannot be {done}.")
    if project.is_team_profile:
        raise InvalidRequest(f"{project.ref} is the team's profile, and cannot be {done}.")


def _free_place(call: Call, project: Project, membership: Membership | None, written: str) -> ResolvedName:
    """Another project's old name may be taken over; its current name may not."""
    if (last := parse_name(written).name.rpartition("/")[2]) in (PROFILE, TEAM_PROFILE):
        raise InvalidRequest(f"{last} is the name of a profile. Choose another.")
    place = access.locate(call, written, membership.team.slug if membership else None)
    if place.membership and not membership:
        raise InvalidRequest(
            f"{place.ref} would be a team's project. Move the project, or name it {PROFILE}/{place.ref}."
        )
    destination.check_new_name(place.name)
    if place.project and place.is_current_name and place.project.id != project.id:
        raise Conflict(f"There is already a project named {place.ref}.", code="name_taken")
    return place


def _old_names(head: Head, target: ResolvedName) -> tuple[Key, ...]:
    names = dict.fromkeys((*head.old_names, catalog.name_key(head)))
    return tuple(names)[-_OLD_NAMES_TRACKED:] if target.key != catalog.name_key(head) else head.old_names


def _release_names(call: Call, head: Head, held: Iterable[Key]) -> list[Action]:
    names = list(dict.fromkeys(held))
    return [
        Delete(name, "#project = :id", {"id": head.id})
        for name, pointer in zip(names, call.reads.get_many(names), strict=True)
        if pointer and pointer["project"] == head.id
    ]
