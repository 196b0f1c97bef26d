"""Clearing up after a deleted team, or a deleted member. Every step may be run again."""

from contextlib import suppress

from hermit.accounts.calls import retrying
from hermit.projects.purging import purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Delete, Put
from hermit.storage.items import key_of
from hermit.storage.table import ConditionFailed
from hermit.teams.managing import drop_from_account
from hermit.teams.members import end_powers
from hermit.teams.membership import load_membership


def purge_team(runtime: Runtime, slug: str) -> None:
    """Leaves only the slug, which is never reused."""
    table, key = runtime.table, keys.team(slug)
    team = table.get(key)
    if team is None or "dataKey" in team:
        return
    for member in table.query(key.pk, keys.MEMBERS):
        with suppress(ConditionFailed):  # The account was deleted as well.
            table.commit([drop_from_account(member["account"], slug)])
    for project_id in team.get("projects", ()):
        purge_project(runtime, project_id)
    table.delete_many(key_of(item) for item in table.query(key.pk) if key_of(item) != key)
    table.commit([Put(key, {"slug": slug})])


def purge_member(runtime: Runtime, slug: str, account_id: str) -> None:
    reads = runtime.reads()

    def attempt() -> None:
        if membership := load_membership(reads, account_id, slug):
            team = membership.team
            ended = end_powers(runtime.table, team, account_id, team.size - 1, runtime.clock())
            runtime.table.commit([Delete(keys.member(slug, account_id), "attribute_exists(PK)"), *ended])

    retrying(runtime, reads, attempt)
