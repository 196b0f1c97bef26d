"""Clearing up after a deleted account or team. Every step may be cut short and run again."""

from contextlib import suppress

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import retrying
from hermit.accounts.membership import Member, load_membership
from hermit.projects.purging import purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.storage.items import key_of
from hermit.storage.table import ConditionFailed
from hermit.teams import rows
from hermit.teams.members import end_powers


def purge_account(runtime: Runtime, account_id: str) -> None:
    """Records of credited burns name no account, and stay."""
    table, key = runtime.table, keys.account_remains(account_id)
    remains = table.get(key)
    if remains is None:
        return
    for slug in remains.get("teams", ()):
        purge_member(runtime, slug, account_id)
    for project_id in remains.get("projects", ()):
        purge_project(runtime, project_id)
    items = [item for item in table.query(key.pk) if key_of(item) != key]
    # Only API keys name their token. Those of sign-ins open nothing now, and expire by themselves.
    table.delete_many(keys.token(item["tokenHash"]) for item in items if "tokenHash" in item)
    table.delete_many(map(key_of, items))
    # Last, so that a purge that was cut short finds its list again.
    table.delete_many([key])


def purge_team(runtime: Runtime, slug: str) -> None:
    """Leaves only the slug, which is never reused."""
    table, key = runtime.table, keys.team(slug)
    team = table.get(key)
    if team is None or "dataKey" in team:
        return
    for member in map(Member.from_item, table.query(key.pk, keys.MEMBERS)):
        with suppress(ConditionFailed):  # The account was deleted as well.
            if account := load_account(runtime.reads(), member.account_id):
                table.commit([rows.record_departure(account, slug, runtime.clock())])
    for project_id in team.get("projects", ()):
        purge_project(runtime, project_id)
    table.delete_many(key_of(item) for item in table.query(key.pk) if key_of(item) != key)
    table.commit([Put(key, {"slug": slug})])


def purge_member(runtime: Runtime, slug: str, account_id: str) -> None:
    reads = runtime.reads()

    def attempt() -> None:
        if membership := load_membership(reads, account_id, slug):
            team, now = membership.team, runtime.clock()
            ended = end_powers(runtime.table, team, account_id, team.size - 1, now)
            runtime.table.commit([*rows.dismiss(team, membership.member, now, removed=False), *ended])

    retrying(runtime, reads, attempt)
