"""Repository names, as stored: the other names, such as a git remote's, that mean a team's project.

Each is an item of the team, so only members' calls ever look at it, and two teams may hold the same name.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from hermit.accounts.calls import Call
from hermit.accounts.membership import Team, load_team
from hermit.projects.head import Head
from hermit.projects.names import fold
from hermit.storage import keys
from hermit.storage.actions import Delete, Put
from hermit.storage.items import Item, Key
from hermit.storage.table import MAX_ACTIONS, chunks
from hermit.teams import rows


@dataclass(frozen=True)
class RepositoryName:
    team: str
    name: str
    project_id: str
    added_at: int
    added_by: str | None = None
    hosts: frozenset[str] = frozenset()
    """The git hosts on which it is the team's. Empty until one is known."""

    @classmethod
    def from_item(cls, item: Item) -> "RepositoryName":
        known = item.get("addedBy"), item.get("hosts", frozenset())
        return cls(item["team"], item["name"], item["project"], item["addedAt"], *known)

    @property
    def key(self) -> Key:
        return keys.repository_name(self.team, fold(self.name))

    def stored(self) -> Put:
        """Belongs in a transaction that raises the team's revision, which keeps two claims apart."""
        attributes = {
            "team": self.team,
            "name": self.name,
            "project": self.project_id,
            "addedAt": self.added_at,
            "addedBy": self.added_by,
            "hosts": self.hosts,
        }
        return Put(self.key, attributes)

    def erased(self) -> Delete:
        return Delete(self.key, "#project = :id", {"id": self.project_id})


def claims_to(call: Call, name: str, slugs: Iterable[str]) -> list[RepositoryName]:
    """What these teams hold under the name. The caller checks who may see the projects."""
    slugs = sorted(slugs)
    wanted = [keys.repository_name(slug, fold(name)) for slug in slugs]
    call.reads.expect([*wanted, *map(keys.team, slugs)])
    for slug in slugs:
        _list_earlier_moves(call, slug)
    return [RepositoryName.from_item(item) for item in call.reads.get_many(wanted) if item]


def held_by(call: Call, slug: str) -> list[RepositoryName]:
    _list_earlier_moves(call, slug)
    return list(map(RepositoryName.from_item, call.runtime.table.query(*keys.repository_name(slug, ""))))


def name_in(key: Key) -> str:
    """The folded name that one of a head's `old_names` stands for."""
    return key.sk.partition("#")[2]


def _list_earlier_moves(call: Call, slug: str) -> None:
    """Release 1.0.0 kept the name before a move only on the project's head. This runs once for a team."""

    def attempt() -> None:
        team = load_team(call.reads, slug)
        if team is None or team.lists_repositories:
            return
        items = call.runtime.table.get_many(map(keys.project, team.projects)).values()
        heads = sorted(map(Head.from_item, items), key=lambda head: head.last_write_at)
        claims = {claim.key: claim.stored() for head in heads if (claim := _name_before_move(team, head))}
        for part in chunks(list(claims.values()), MAX_ACTIONS - 1):
            call.commit([rows.unchanged(team), *part])
        call.commit([rows.change_team(team, replace(team, lists_repositories=True))])

    call.retrying(attempt)


def _name_before_move(team: Team, head: Head) -> RepositoryName | None:
    """Only one of its personal names: those that it had lost before the move were never shared."""
    names = [(key.pk == team.owner, name_in(key)) for key in head.old_names]
    personal = [name for in_team, name in names if not in_team]
    arrived_as = next((name for in_team, name in names if in_team), fold(head.name))
    # A name that was given up and taken back keeps its first place in the list.
    likely = [name for name in personal if name.rpartition("/")[2] == arrived_as] or personal
    if not likely or likely[-1] == f"{team.slug}/{fold(head.name)}":
        return None
    return RepositoryName(team.slug, likely[-1], head.id, 0)
