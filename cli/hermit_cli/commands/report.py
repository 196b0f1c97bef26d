"""`hermit report`."""

from datetime import date, timedelta

import click

from hermit.errors import HermitError, NotFound
from hermit.wording.directives import is_ban, is_must, is_order
from hermit_cli.console.api import Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import counted, memory_line, remark, say, say_json
from hermit_cli.learning.counts import What, counted_in
from hermit_cli.machine.kept import KEPT_DAYS
from hermit_cli.machine.repository import project_name

_LABELS: dict[What, str] = {
    "sessions": "Sessions started",
    "givenAtStart": "Memories given at a start",
    "givenAtWork": "Memories given for a prompt, file, command or error",
    "held": "Calls held by a guard",
    "answered": "Failures answered with an earlier fix",
    "carriedOn": "Sessions told where the last one stopped",
    "fixes": "Fixes learned",
    "noticed": "Remarks that the agent was asked to save",
    "saved": "Memories saved or changed by an agent or by `hermit learn`",
}
_SHOWN_RULES = 10


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option(
    "--days",
    type=click.IntRange(1, KEPT_DAYS["counts"]),
    default=30,
    show_default=True,
    help="How far back to count.",
)
@json_option
def report(project: str | None, team: str | None, days: int, wants_json: bool) -> None:
    """Count what Hermit did on this machine.

    It counts memories given, calls held, failures answered and things learned. It also lists the
    project's rules that no prompt, file, error or guard called for.
    """
    totals, came_up, first_day = counted_in(days)
    since = None if first_day is None else (date(1970, 1, 1) + timedelta(first_day)).isoformat()
    unused = None
    try:
        unused = [rule for rule in _rules(Project(project_name(project), team)) if rule["id"] not in came_up]
    except HermitError as error:
        remark(f"The project's rules could not be listed: {error}")
    if wants_json:
        rules = unused and [{"id": rule["id"], "text": rule["text"]} for rule in unused]
        return say_json(
            {"since": since, "counts": {what: totals[what] for what in _LABELS}, "neverCameUp": rules}
        )
    if not since:
        return say(f"Hermit has counted nothing on this machine in {counted(days, 'day', 'days')}.")
    say(
        f"On this machine since {since}:",
        *(f"{totals[what]:>7,}  {label}" for what, label in _LABELS.items()),
    )
    if unused:
        say("", f"{counted(len(unused), 'rule', 'rules')} of this project never came up at work:")
        say(*(f"  {memory_line(rule)[:200]}" for rule in unused[:_SHOWN_RULES]))
        say(
            *[f"  and {len(unused) - _SHOWN_RULES:,} more, which --json lists"] * (len(unused) > _SHOWN_RULES)
        )
    return None


def _rules(project: Project) -> list[Json]:
    """Oldest first, as those have had the longest to come up."""
    try:
        memories = [memory for page in open_api().export_pages(project) for memory in page["memories"]]
    except NotFound:
        return []
    return sorted(filter(_is_rule, memories), key=lambda memory: memory["createdAt"])


def _is_rule(memory: Json) -> bool:
    if memory.get("handoff"):
        return False
    text = memory["text"]
    is_marked = memory["kind"] == "preference" or memory["pinned"] or memory.get("guards")
    return bool(is_marked) or is_ban(text) or is_must(text) or is_order(text.rpartition(": ")[2])
