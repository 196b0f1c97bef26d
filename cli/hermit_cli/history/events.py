"""Past conversations as the events that a hook would have seen."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hermit.errors import HermitError
from hermit_cli.history.records import Call, Folder, Reading, Replay, Result, Turn
from hermit_cli.history.transcripts import Transcript, records_in, storable
from hermit_cli.session.calls import output_of, tool_call
from hermit_cli.session.events import Event

# A call whose result never comes must not be waited for without end.
_MOST_OPEN_CALLS = 100


def opened(transcript: Transcript) -> tuple[str, Reading]:
    """The conversation's folder, and a reading that has seen the opening records."""
    reading, folder = Reading(transcript.host), ""
    with suppress(HermitError):
        folder = transcript.host.transcript_folder(Path(transcript.path))
    for record, _ in records_in(transcript, 0):
        named = [fact.path for fact in reading.facts_in(record) if isinstance(fact, Folder)]
        if folder := storable(next(iter(named), folder)):
            break
    return storable(os.path.realpath(folder)) if Path(folder).is_absolute() else folder, reading


def _timed(at: object) -> dict[str, str]:
    return {"at": at if isinstance(at, str) and re.fullmatch(r"[\d:.TZ+ -]{10,35}", at) else ""}


def events_in(transcript: Transcript) -> Iterator[Event]:
    """Each prompt that a person typed, and each tool call that ended.

    `given["at"]` is the host's time, or empty. Raises OSError for a transcript that cannot be read.
    """
    began_in, reading = opened(transcript)
    folder, is_replay = began_in, False
    calls: dict[str, Call] = {}
    seen: set[str | None] = set()
    for record, _ in records_in(transcript, 0):
        for fact in reading.facts_in(record):
            match fact:
                case Folder(path):
                    folder = path
                case Replay(is_on):
                    is_replay = is_on
                case Turn("user", text, at, key) if text and not is_replay and not (key and key in seen):
                    seen.add(key)
                    yield Event("prompt", "", transcript.name, Path(folder), _timed(at), prompt=text)
                case Call(key) if key not in seen:
                    calls[key] = fact
                    if len(calls) > _MOST_OPEN_CALLS:
                        del calls[next(iter(calls))]
                case Result(key, outcome, output, at) if made := calls.pop(key, None):
                    seen.add(key)
                    call = tool_call(made.name, transcript.host.tools.get(made.name, "other"), made.arguments)
                    event = Event("after", "", transcript.name, Path(folder), _timed(at))
                    yield event._replace(call=call, outcome=outcome, output=output_of(output))
