"""Holding a tool call that a guard describes. A guard is a reminder: it has its say once, then gives way."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.kept import Kept
from hermit_cli.session.events import Edit, Event
from hermit_cli.session.touched import places_of
from hermit_cli.session.turn import Turn

if TYPE_CHECKING:
    from hermit.guards.matching import Line
    from hermit.guards.watching import Watched
    from hermit.guards.writers import Change

OVERRIDES_TO_QUIET = 3

_MAX_CHANGES = 500
_LONGEST_PATH = 1000
_LONGEST_FILE = 2_000_000
_OPENING = "Hermit held this call, so it did not run. It goes against a saved rule:"
_CLOSING = "Follow the rule. If it does not apply, or the user wants this, repeat the call: it will go ahead."


def react(turn: Turn) -> str:
    """The reason for denying this call, if there is one."""
    event = turn.event
    if event.call.command or event.call.edits:
        if event.kind == "before":
            return _before(turn)
        if event.kind == "after" and event.outcome != "stopped":
            _after(turn)
    return ""


def changes_in(
    edits: Sequence[Edit], line: "Line | None", folder: Path, home: Checkout
) -> "dict[Checkout, list[Change]]":
    """What a call changes within checkouts, with each file named from the top of its own."""
    from hermit.guards.writers import Change, changes_by

    made = [Change(edit.path, edit.new, edit.old, edit.is_whole) for edit in edits[:_MAX_CHANGES]]
    found: dict[Checkout, list[Change]] = {}
    for change in (*made, *islice(changes_by(line.commands if line else ()), _MAX_CHANGES)):
        if len(change.file) <= _LONGEST_PATH:
            for checkout, name in places_of(folder / change.file, home):
                found.setdefault(checkout, []).append(change._replace(file=name))
    return found


def has_passed(event: Event) -> bool:
    """A line's status is its last command's, so for `make test | tail` the output has to tell."""
    if event.outcome != "succeeded" or event.call.is_detached:
        return False
    if not any(mark in event.call.command.strip() for mark in "|;\n"):
        return True
    from hermit_cli.learning.signs import reports_failure

    return not (reports_failure(event.output) or ": *** [" in event.output)


class Overrides:
    """For each derived guard, its latest holds on this machine, and whether the same call then went ahead."""

    def __init__(self, checkout: Checkout) -> None:
        self._kept = Kept("guards", checkout.repository)

    def is_quiet(self, watched: "Watched") -> bool:
        latest = self._kept.read().get(watched.key, {}) if watched.is_derived else {}
        return sum(latest.values()) >= OVERRIDES_TO_QUIET

    def clear(self) -> None:
        with self._kept.changing() as document:
            document.clear()

    def note(self, watched: "Watched", hold: str, *, is_overridden: bool) -> None:
        if watched.is_derived:
            with self._kept.changing() as document:
                latest = document.get(watched.key, {}) | {hold: is_overridden}
                document[watched.key] = dict(list(latest.items())[-OVERRIDES_TO_QUIET:])


def _before(turn: Turn) -> str:
    call, matched = turn.event.call, dict(_matched(turn))
    if not matched:
        return ""
    mark = turn.conversation.digest(call.command or " ".join(call.files))
    matched = {key: pair for key, pair in matched.items() if not Overrides(pair[0]).is_quiet(pair[1])}
    with turn.conversation.changing() as state:
        held = state.known["held"]
        due = [key for key in matched if key not in held and key not in state.met]
        held |= dict.fromkeys(due, mark)
        # The reason gives the rule, so the repeated call need not bring it again.
        versions = {rule["id"]: rule["version"] for rule in (matched[key][1].rule for key in due)}
        state.known["given"] |= versions
        state.known["passed"] |= versions
    # A hold that is not on record would come again at every try.
    if not turn.conversation.is_kept:
        return ""
    for key, (checkout, watched) in matched.items():
        if key in due or (held.get(key) == mark and not due):
            Overrides(checkout).note(watched, mark, is_overridden=not due)
    if not due:
        return ""
    rules = {matched[key][1].rule["id"]: matched[key][1].rule["line"] for key in due}
    if turn.choices.learning:
        from hermit_cli.learning.counts import count

        count("held", 1, rules)
    return _reason(rules)


def _matched(turn: Turn) -> "Iterable[tuple[str, tuple[Checkout, Watched]]]":
    event = turn.event
    folder = event.folder / event.call.folder
    changes = changes_in(event.call.edits, turn.line, folder, turn.home)
    for checkout in dict.fromkeys([turn.checkout, *changes]):
        if not (rules := turn.watchlist(checkout).listed("guards")):
            continue
        from hermit.guards.watching import Watch

        watch, found = Watch(rules), list["Watched"]()
        if turn.line and checkout == turn.checkout:
            found += watch.on_line(turn.line, checkout.name_of(folder.resolve()) or "")
        if checkout in changes:
            found += watch.on_changes([_against_file(change, checkout) for change in changes[checkout]])
        if found:
            from hermit_cli.session.authority import has_withdrawn

            standing = (each for each in found if not has_withdrawn(turn.watchlist(checkout), each.rule))
            yield from ((each.key, (checkout, each)) for each in standing)


def _against_file(change: "Change", checkout: Checkout) -> "Change":
    """Writing a file anew adds only what it did not have."""
    with suppress(OSError):
        if change.is_whole and change.added and (path := checkout.root / change.file).is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return change._replace(removed=file.read(_LONGEST_FILE))
    return change


def _reason(rules: dict[str, str]) -> str:
    from hermit_cli.session.handover import MAX_BYTES, plain

    lines, room = [_OPENING], MAX_BYTES
    for memory_id, line in rules.items():
        room -= len(line.encode(errors="replace"))
        lines.append(line if room > 0 or len(lines) == 1 else f"[{memory_id}] (see hermit_recall)")
    return plain("\n".join([*lines, _CLOSING]))


def _after(turn: Turn) -> None:
    """Keeps track of what the `before` guards wait for."""
    event, rules = turn.event, turn.watchlist(turn.checkout).listed("guards")
    rules = [rule for rule in rules if any(" before " in guard for guard in rule["guards"])]
    if not rules:
        return
    from hermit.guards.watching import Watch

    watch, line = Watch(rules), turn.line if has_passed(event) else None
    edits = event.call.edits if event.outcome == "succeeded" else ()
    changes = changes_in(edits, turn.line, event.folder / event.call.folder, turn.home)
    # A subagent edits and tests the files that its parent will commit.
    for conversation in filter(None, (turn.conversation, turn.parent)):
        with conversation.changing() as state:
            watch.follow(line, changes.get(turn.checkout, ()), state.known["held"], state.met)
