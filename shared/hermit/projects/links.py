"""A person's own choice of the project that a checkout means. It comes before whatever a team lists.

A link is stored as one more of the account's names. One that leads nowhere keeps the checkout private.
"""

from hermit.accounts.calls import Call
from hermit.errors import Forbidden, InvalidRequest, NotFound
from hermit.projects import access, destination
from hermit.projects.access import ResolvedName
from hermit.projects.names import fold, parse_name
from hermit.projects.project import Project
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck, Put

_NOWHERE = "private"


def link_checkout(call: Call, written: str, to: str | None = None, *, private: bool = False) -> ResolvedName:
    """Without `to`, it is the project that the checkout's name suggests. Gives where it now leads."""
    call.require("write")
    if call.credential.projects is not None:
        raise Forbidden("A key that is limited to certain projects cannot link a checkout.")
    checkout = parse_name(written)
    if not checkout.origin:
        raise InvalidRequest("Only a checkout can be linked. Give its git remote, not a project's name.")
    if private and to:
        raise InvalidRequest("Name a project to link to, or keep the checkout private, but not both.")
    destination.check_new_name(checkout.checkout)
    target = _NOWHERE if private else _target(call, checkout.name, to).id
    link = Put(keys.project_name(call.account.owner, fold(checkout.checkout)), {"project": target})
    call.retrying(lambda: call.commit([link, ConditionCheck(keys.account(call.account.id))]))
    return access.locate(call, checkout.checkout)


def _target(call: Call, name: str, to: str | None) -> Project:
    if to:
        project = access.existing_project(call, to)
        if project.is_profile or project.is_team_profile:
            raise InvalidRequest(f"{project.ref} is a profile. Link the checkout to a project.")
        return project
    place = access.locate(call, name)
    suggested = {each.id: each for each in (place.project, *place.team_projects) if each and each.team}
    if len(suggested) != 1:
        raise NotFound(f"No single project of your teams is known as {name}. Name the one to link to.")
    return suggested.popitem()[1]
