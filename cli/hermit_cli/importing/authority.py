"""The checkout is the authority on its own rules files: what one says here, against what was synced."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hermit.files import real_path
from hermit.rules_files.decoding import UnreadableFile
from hermit.rules_files.reading import read_rules
from hermit.sync.file_digest import file_digest
from hermit_cli.importing.positions import History, Json, Position, place_of
from hermit_cli.importing.rules_files import EmptyFile, read_text


class Compared(NamedTuple):
    stated: list[str]
    """The rules that the file states now."""
    has_moved_on: bool
    """It comes after the synced text, so whatever it does not state was dropped by someone's choice."""
    dropped: list[str]
    """Otherwise, the rules that this checkout had and has itself removed or changed."""


def compare(root: Path, source: Json) -> Compared | None:
    """None if the file is as it was synced, is not one of this checkout's, or cannot be read."""
    name, history = source["name"], History(root)
    if source["origin"] == "host" or not real_path(path := root / name).is_relative_to(root):
        return None
    try:
        text = read_text(path) if os.path.lexists(path) else None
    except EmptyFile:
        text = ""
    except (UnreadableFile, OSError):
        return None
    if text and file_digest(text) == source["digest"]:
        return None
    if not source["rules"]:  # It was never synced, so nothing tells which text is the newer.
        return Compared(_rules(text, source | {"commands": True}), False, [])
    stated, mine = _rules(text, source), history.position(name, source)
    if source["place"] and (source["private"] or not mine.commit):  # Each checkout has its own, or none.
        return Compared(stated, source["place"] == place_of(root), [])
    # It may be outside a sparse checkout, or have come through the app and never have been here.
    is_elsewhere = name in history.tracked or not mine.commit or (history.is_shallow and not source["origin"])
    if text is None and not mine.edited_in and is_elsewhere:
        return Compared([], False, [])
    if history.is_newer(name, source, mine):
        return Compared(stated, True, [])
    had: list[str] = []
    with suppress(UnreadableFile):
        had = _rules(history.text_at(name, history.fork_from(Position.of(source))), source)
    return Compared(stated, False, sorted(set(had) - set(stated)))


def _rules(text: str | None, source: Json) -> list[str]:
    reading = text and read_rules(text, source["name"], source["commands"], source["note"])
    return [rule.text for rule in reading.rules] if reading else []
