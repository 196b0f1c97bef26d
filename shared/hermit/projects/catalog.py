"""The actions that keep an owner's names and list of projects in step with the projects' heads."""

from hermit.projects.head import Head
from hermit.projects.names import fold
from hermit.storage import keys
from hermit.storage.actions import ABSENT, Put, Update
from hermit.storage.items import Key

# A deleted team keeps its item and loses its key.
_OWNER_EXISTS = "attribute_exists(#dataKey)"


def name_key(head: Head) -> Key:
    return keys.project_name(head.owner, fold(head.name))


def claim_name(head: Head, pointed_to: str | None) -> Put:
    """`pointed_to` is what the name led to when read: nothing, a deleted project, or one since renamed."""
    condition = "#project = :seen" if pointed_to else ABSENT
    return Put(name_key(head), {"project": head.id}, condition, {"seen": pointed_to})


def add_to_owner(head: Head) -> Update:
    return Update(keys.profile(head.owner), "ADD #projects :ids", _OWNER_EXISTS, {"ids": {head.id}})


def remove_from_owner(head: Head) -> Update:
    return Update(keys.profile(head.owner), "DELETE #projects :ids", _OWNER_EXISTS, {"ids": {head.id}})
