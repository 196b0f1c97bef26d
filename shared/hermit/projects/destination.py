"""Which project a write goes to, and the new one that it may create."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Membership
from hermit.encryption import new_key, seal
from hermit.errors import Conflict, Forbidden, InvalidRequest
from hermit.projects.access import (
    ResolvedName,
    locate,
    refuse_if_ambiguous,
)
from hermit.projects.head import Head
from hermit.projects.names import PROFILE
from hermit.projects.notices import for_writer
from hermit.projects.project import Project
from hermit.redaction import redact
from hermit.storage.actions import PRESENT, Update
from hermit.storage.table import ConditionFailed

MAX_PROJECTS = 1000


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
            f"Project {place.ref} {why}. Write to {project.ref} instead, if the team may see it. "
            f"For a private project of that name, use {PROFILE}/{place.ref}.",
            code="project_moved",
            project=project.ref,
        )
    claim_for_folder(call, place)
    # Worked out here, as after the commit it would take another trip to storage.
    return replace(project, notices=tuple(for_writer(call, place, project)))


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


def claim_for_folder(call: Call, place: ResolvedName) -> None:
    """A project that was made by its plain name becomes the first folder's that saves to it or loads it."""
    project, folder = place.project, place.checkout
    if not (project and folder and folder.is_folder and call.credential.allows("write")):
        return
    if not (project.team or project.head.checkout or place.is_linked):
        unclaimed = f"{PRESENT} AND attribute_not_exists(#checkout)"
        values = {"checkout": folder.checkout}
        with suppress(ConditionFailed):  # Another folder was quicker. Until now they shared it anyway.
            call.commit([Update(project.head.key, "SET #checkout = :checkout", unclaimed, values)])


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


def _new_project(call: Call, place: ResolvedName) -> Project:
    if call.credential.projects is not None:
        raise Forbidden("This key is limited to certain projects, and that is not one of them.")
    checkout = place.checkout.checkout if place.checkout else ""
    check_new_name(place.name)
    check_new_name(checkout)
    check_room(call, place.membership)
    owner_key = place.membership.team.data_key if place.membership else call.account.data_key
    project_id = secrets.token_hex(8)
    wrapped = seal(call.runtime.keyring.data_key(place.owner, owner_key), new_key(), project_id)
    head = Head(project_id, place.owner, place.name, wrapped, checkout=checkout)
    return Project(head, place.ref, owner_key, place.membership, takes_name_from=place.holder)
