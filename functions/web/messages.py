"""How the app says numbers, times and what it has just done."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from hermit.errors import InvalidRequest
from hermit.times import age, rfc3339, to_datetime

_OUTCOMES = {
    "saved": "Memory saved.",
    "redacted": "Saved. A secret in it was replaced by [redacted].",
    "duplicate": "This project already has that memory, so nothing was added or charged.",
    "merged": "This project already had that memory, so it was updated.",
    "edited": "Changes saved.",
    "unchanged": "Nothing was changed.",
    "pinned": "Pinned. Pinned memories lead every context.",
    "pinned-scoped": "Pinned. It waits for a matching path, and then comes first.",
    "unpinned": "Unpinned.",
    "forgotten": "Memory forgotten.",
    "reverted": "That version is the current one again.",
    "imported": "Imported {memories}.",
    "synced": "Brought in line with the file, and imported {memories}.",
    "source-forgotten": "Forgot {memories}.",
    "source-partly-forgotten": "Forgot {memories}. What a person reworded, or another file says too, stays.",
    "renewed": "Agents see it again, and it no longer expires.",
    "waiting": "Saved. Until an owner approves it, only your own agents see that.",
    "suggested": "Saved. Teammates can find it, and it is a rule for them once an owner approves it.",
    "taken-back": "Your change is taken back.",
    "approved": "Approved {memories}.",
    "rejected": "Rejected {memories}.",
    "kept-both": "Both are kept.",
    "renamed": "Project renamed. Agents that use the old name still find it.",
    "moved": "Project moved to the team.",
    "project-deleted": "Project deleted.",
    "credited": "Your burn is credited.",
    "key-revoked": "Key revoked.",
    "disconnected": "App disconnected.",
    "unlinked": "Unlinked. Your other browsers are signed out.",
    "browser-ended": "That browser is signed out.",
    "team-created": "Team created. Invite someone, or move a project in.",
    "team-deleted": "Team deleted.",
    "team-changed": "Team updated.",
    "joined": "You are in the team. Your agents can use its projects now.",
    "joined-with-clashes": "You are in the team. Some of your own projects have its names: see above.",
    "shared": "Brought {memories} across.",
    "proposed": "Brought {memories} across. An owner is asked to approve.",
    "set-aside": "Project renamed. Its old name now leads your agents to the team's project.",
    "repository-added": "Name added. Members' agents that use it now read this project.",
    "repository-removed": "Name removed.",
    "left": "You left the team.",
    "removed": "Removed from the team. Their agents have lost access too.",
    "invite-revoked": "Invite link revoked.",
}
_WITHOUT_METERING = {"duplicate": "This project already has that memory, so nothing was added."}
# The other actions of a project's activity are verbs that read well as they are.
_DEEDS = {
    "scoped": "changed the scope of {}",
    "rescheduled": "changed the end date of {}",
    "withdrew": "withdrew a change to {}",
    "expired": "marked {} as expired",
}


def outcome(name: str, count: str, *, metering: bool = True) -> str:
    number = int(count) if count.isdecimal() and len(count) < 10 else 0
    sentences = _OUTCOMES if metering else _OUTCOMES | _WITHOUT_METERING
    return sentences.get(name, "").format(memories=counted(number, "memory", "memories"))


def deed(action: str, what: str) -> str:
    return _DEEDS.get(action, action + " {}").format(what)


def mismatch(phrase: str) -> InvalidRequest:
    return InvalidRequest(f"That does not match, so nothing was changed. Type {phrase} to confirm.")


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def day(moment: int) -> str:
    when = to_datetime(moment)
    return f"{when.day} {when:%b %Y}"


def minute(moment: int) -> str:
    return f"{day(moment)}, {to_datetime(moment):%H:%M} UTC"


def month_name(month: str, style: str = "%B %Y") -> str:
    return date.fromisoformat(f"{month}-01").strftime(style)


def file_stem(project: str) -> str:
    return re.sub(r"[^\w.-]+", "-", project).strip("-.")


FILTERS: dict[str, Callable[..., Any]] = {
    "age": age,
    "counted": counted,
    "day": day,
    "deed": deed,
    "file_stem": file_stem,
    "minute": minute,
    "month_name": month_name,
    "rfc3339": rfc3339,
    "thousands": "{:,}".format,
}
