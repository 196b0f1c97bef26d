"""Reading a repository's past conversations for lessons, and remembering what its user decided about each."""

import json
from collections.abc import Callable, Sequence

from hermit_cli.history.events import events_in
from hermit_cli.history.places import Place
from hermit_cli.history.transcripts import Transcript
from hermit_cli.learning.lessons import Findings, Lesson, findings_in, lessons_in
from hermit_cli.machine.kept import Kept, digest, remove_old

_MOST_BYTES = 4_000_000
_MOST_DECIDED = 50_000


def undecided(
    place: Place, transcripts: Sequence[Transcript], on_read: Callable[[Transcript, OSError | None], None]
) -> list[Lesson]:
    """Only a transcript that is new or has changed is read. What a deleted one said is forgotten."""
    remove_old()
    kept = Kept("sessions", place.identity)
    known, room = kept.read(), _MOST_BYTES
    keys = [digest(f"{transcript.name} {transcript.stamp}") for transcript in transcripts]
    found: dict[str, Findings] = {key: known[key] for key in keys if key in known}
    try:
        for key, transcript in reversed(list(zip(keys, transcripts, strict=True))):
            problem = None
            try:
                if key not in found and room > 0:
                    found[key] = findings_in(events_in(transcript), place.roots)
            except OSError as error:
                problem = error
            if room <= 0:
                found.pop(key, None)
            room -= len(json.dumps(found.get(key)))
            on_read(transcript, problem)
    finally:
        # Also after Ctrl-C, so that the next run goes on from here.
        with kept.changing() as document:
            document.clear()
            document.update(found)
    decided = set(Kept("decided", place.identity).read().get("keys", ()))
    lessons = lessons_in([found[key] for key in keys if key in found])
    return [lesson for lesson in lessons if decided.isdisjoint(lesson.keys)]


def decide(place: Place, lesson: Lesson) -> None:
    """It has been saved or skipped, and is not listed again."""
    with Kept("decided", place.identity).changing() as document:
        document["keys"] = [*document.get("keys", ()), *dict.fromkeys(lesson.keys)][-_MOST_DECIDED:]
