"""Listing, renaming, moving and deleting projects."""

from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership
from hermit.chores import Chore, Task
from hermit.credit.charging import pay_for_read
from hermit.encryption import seal
from hermit.errors import Conflict, Forbidden, InvalidRequest
from hermit.projects import access, catalog
from hermit.projects.access import ResolvedName
from hermit.projects.head import Head, advance
from hermit.projects.names import PROFILE, fold, parse_name
from hermit.projects.project import Project
from hermit.storage.actions import Action, Delete
from hermit.storage.items import Key
from hermit.teams.managing import commit_as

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
        _commit(call, project, [advance(project.head, head), *catalog.claim_name(head, target.holder)])
        return replace(project, head=head, ref=target.ref)

    return call.retrying(attempt)


def move_project(call: Call, written: str, to_team: str, new_name: str | None = None) -> Project:
    """Its edit history is dropped: earlier wordings were written in private."""
    call.require("admin")

    def attempt() -> Project:
        project = _project_to_manage(call, written, None, "move")
        _refuse_profile(project, "moved")
        if project.team:
            raise InvalidRequest("Only a personal project can be moved into a team.")
        membership = access.require_membership(call, to_team)
        _require_owner(call, membership, "move a project into it")
        access.check_room(call, membership)
        target = _free_place(call, project, membership, new_name or project.head.name.rpartition("/")[2])
        keyring, old = call.runtime.keyring, project.head
        team_key = keyring.data_key(target.owner, membership.team.data_key)
        head = replace(
            old.next(),
            owner=target.owner,
            name=target.name,
            wrapped_key=seal(team_key, project.open_key(keyring), old.id),
            old_names=_old_names(old, target),
            history_from=old.revision + 1,
        )
        chore = Chore(Task.DROP_HISTORY, old.id)
        moving: list[Action] = [
            catalog.remove_from_owner(old),
            catalog.add_to_owner(head),
            chore.planned(call.now),
        ]
        moved = Project(head, target.ref, membership.team.data_key, membership)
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
        _commit(
            call,
            project,
            [unmoved, *_release_names(call, head), catalog.remove_from_owner(head), chore.planned(call.now)],
        )
        call.runtime.projects.evict(head.id)
        chore.announce(call.runtime)

    call.retrying(attempt)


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
    if not place.is_current_name:
        message = f"{place.ref} is now called {place.project.ref}. Use that name to {verb} it."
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


def _free_place(call: Call, project: Project, membership: Membership | None, written: str) -> ResolvedName:
    """Another project's old name may be taken over; its current name may not."""
    if fold(parse_name(written).name) == PROFILE:
        raise InvalidRequest(f"{PROFILE} is the name of your profile. Choose another.")
    place = access.locate(call, written, membership.team.slug if membership else None)
    if place.membership and not membership:
        raise InvalidRequest(
            f"{place.ref} would be a team's project. Move the project, or name it {PROFILE}/{place.ref}."
        )
    access.check_new_name(place.name)
    if place.project and place.is_current_name and place.project.id != project.id:
        raise Conflict(f"There is already a project named {place.ref}.", code="name_taken")
    return place


def _old_names(head: Head, target: ResolvedName) -> tuple[Key, ...]:
    names = dict.fromkeys((*head.old_names, catalog.name_key(head)))
    return tuple(names)[-_OLD_NAMES_TRACKED:] if target.key != catalog.name_key(head) else head.old_names


def _release_names(call: Call, head: Head) -> list[Action]:
    names = list(dict.fromkeys((catalog.name_key(head), *head.old_names)))
    return [
        Delete(name, "#project = :id", {"id": head.id})
        for name, pointer in zip(names, call.reads.get_many(names), strict=True)
        if pointer and pointer["project"] == head.id
    ]
