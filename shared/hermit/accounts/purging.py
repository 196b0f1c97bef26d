"""Clearing up after a deleted account. Records of credited burns name no account, and stay."""

from hermit.projects.purging import purge_project
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.items import key_of
from hermit.teams.purging import purge_member


def purge_account(runtime: Runtime, account_id: str) -> None:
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
