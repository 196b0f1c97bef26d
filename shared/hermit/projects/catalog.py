"""The actions that keep an owner's names and list of projects in step with the projects' heads."""

from dataclasses import replace

from hermit.accounts.membership import Team
from hermit.projects.head import Head
from hermit.projects.names import fold
from hermit.projects.project import NameHolder
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Action, ConditionCheck, Put, Update
from hermit.storage.items import Key
from hermit.teams.rows import update_team

# A deleted team keeps its item and loses its key.
_OWNER_EXISTS = "attribute_exists(#dataKey)"


def name_key(head: Head) -> Key:
    return keys.project_name(head.owner, fold(head.name))


def claim_name(head: Head, holder: NameHolder | None) -> list[Action]:
    """Takes a name that is free: unused, or left behind by a project since deleted or renamed."""
    if holder is None:
        return [Put(name_key(head), {"project": head.id}, ABSENT)]
    seen = {"id": holder.project_id, "revision": holder.revision}
    actions: list[Action] = [Put(name_key(head), {"project": head.id}, "#project = :id", seen)]
    if holder.project_id != head.id:
        # The pointer would look the same if its project had just been made, or taken the name back.
        unchanged = ABSENT if holder.revision is None else "#revision = :revision"
        actions.append(ConditionCheck(keys.project(holder.project_id), unchanged, seen))
    return actions


def add_to_owner(head: Head, team: Team | None = None) -> Update:
    """With `team` it also raises the team's revision, as one transaction cannot update an item twice."""
    if team is None:
        return Update(keys.profile(head.owner), "ADD #projects :ids", _OWNER_EXISTS, {"ids": {head.id}})
    raised = update_team(team)
    return replace(
        raised, change=f"{raised.change} ADD #projects :ids", values={**raised.values, "ids": {head.id}}
    )


def remove_from_owner(head: Head) -> Update:
    return Update(keys.profile(head.owner), "DELETE #projects :ids", _OWNER_EXISTS, {"ids": {head.id}})
