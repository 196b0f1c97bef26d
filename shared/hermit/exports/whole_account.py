"""Everything an account can read, as one file: a list of the projects' own JSON exports."""

import json
from typing import Any

from hermit.accounts.calls import Call
from hermit.errors import TooLarge
from hermit.exports.exporting import MAX_REPLY_BYTES, export_project
from hermit.projects.access import visible_projects

ACCOUNT_FORMAT = "hermit-account-export-1"


def account_outline(call: Call) -> dict[str, Any]:
    """The file without its memories, for a client that fetches them in pages."""
    account = call.account
    return {
        "format": ACCOUNT_FORMAT,
        "account": {"id": account.id, "login": account.login, "wallet": account.wallet},
        "projects": [{"project": project.ref, "team": project.team} for project in visible_projects(call)],
    }


def export_account(call: Call) -> str:
    document = account_outline(call)
    size = _reply_size(document)
    for entry in document["projects"]:
        entry |= json.loads(export_project(call, entry["project"], team=entry["team"]).body)
        if (size := size + _reply_size(entry)) > MAX_REPLY_BYTES:
            raise TooLarge("This account is too large to export in one reply. Export it project by project.")
    return _as_json(document)


def _reply_size(value: object) -> int:
    return len(json.dumps(_as_json(value)))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
