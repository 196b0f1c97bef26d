"""`hermit history`. With nothing new to index, it imports neither the readers nor redaction."""

import math
import sqlite3
import time
from datetime import datetime
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.times import split_time_words, system_clock
from hermit_cli.console.options import ClientCommand, json_option
from hermit_cli.console.terminal import progress, remark, say, say_json
from hermit_cli.history import index as turns
from hermit_cli.history.places import Place
from hermit_cli.history.transcripts import Transcript, find_transcripts, storable
from hermit_cli.history.words import passage, terms_of
from hermit_cli.hosts import host_named
from hermit_cli.machine.folders import history_index

_SHOWN_CHARACTERS = 2000
_DAY = 24 * 3600 * 10**9


@click.command(cls=ClientCommand)
@click.argument("query", nargs=-1)
@click.option("-a", "--all", "everywhere", is_flag=True, help="Search those of every folder.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Only from this date on.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 200),
    help="How many results (8), or with --around, turns on each side (2).",
)
@click.option("--around", metavar="NUMBER", help="Show the turns around a result.")
@click.option("--clear", is_flag=True, help="Delete the index. Transcripts are never touched.")
@json_option
def history(
    query: tuple[str, ...],
    everywhere: bool,
    since: datetime | None,
    limit: int | None,
    around: str | None,
    clear: bool,
    wants_json: bool,
) -> None:
    """Search your past conversations in this repository, offline.

    It reads the transcripts of Claude Code, Codex, Gemini CLI, Qwen Code, Copilot CLI and Pi, and sends
    nothing anywhere.
    """
    if bool(query) + bool(around) + clear != 1:
        raise InvalidRequest("Give words to search for, or else --around NUMBER or --clear.")
    if clear:
        cleared = turns.clear(history_index())
        return (
            say_json({"cleared": cleared})
            if wants_json
            else say("The index is deleted." if cleared else "There is no index.")
        )
    if around:
        return _show_around(around, limit or 2, wants_json)
    words, implied = split_time_words(question := storable(" ".join(query)), system_clock())
    if not (terms := terms_of(words) or terms_of(question)):
        raise InvalidRequest("Give words to search for.")
    place = None if everywhere else Place(Path.cwd())
    covers = place.has if place else lambda *_: True
    with turns.opened(history_index()) as index:
        _catch_up(index, covers)
        known = index.execute("SELECT name, folder FROM transcripts").fetchall()
        names = [name for name, folder in known if covers(name, folder)]
        if place:
            place.remember(names)
        found = turns.search(index, terms, names, f"{since:%Y-%m-%d}" if since else implied or "", limit or 8)
        if (
            not found
            and implied
            and not since
            and (found := turns.search(index, terms, names, "", limit or 8))
        ):
            remark(f"Nothing since {implied}, so these are older.")
    results = [said._replace(text=passage(said.text, terms)) for said in found]
    if wants_json:
        return say_json({"results": [said._asdict() for said in results]})
    for said in results:
        say(_heading(said, with_folder=everywhere), f"    {said.text}")
    if results:
        return remark(f"For the turns around one: hermit history --around {results[0].id}")
    if not known:
        return remark("No transcripts were found on this machine.")
    return remark("Nothing found." + ("" if everywhere else " --all searches other folders too."))


def _show_around(written: str, each_side: int, wants_json: bool) -> None:
    if not (number := written.removeprefix("#")).isdecimal() or len(number) > 15:
        raise InvalidRequest("--around takes the number of a result, such as 12.")
    if not (path := history_index()).exists():
        raise InvalidRequest("There is no index yet. Search first.")
    with turns.opened(path) as index:
        found = turns.around(index, int(number), each_side)
    if wants_json:
        return say_json({"turns": [said._asdict() for said in found]})
    for said in found:
        is_cut = said.id != int(number) and len(said.text) > _SHOWN_CHARACTERS
        text = said.text[:_SHOWN_CHARACTERS] + "…" if is_cut else said.text
        say(_heading(said), *(f"    {line}" for line in text.splitlines()))
    return None


def _heading(said: turns.Said, *, with_folder: bool = False) -> str:
    return " · ".join([f"#{said.id} {said.host}", said.at[:10], said.role, *[said.folder] * with_folder])


def _catch_up(index: sqlite3.Connection, covers: turns.Covers) -> None:
    known = {name: rest for name, *rest in index.execute("SELECT name, host, folder, stamp FROM transcripts")}
    transcripts, due = find_transcripts(), []
    for transcript in transcripts:
        _, folder, stamp = known.pop(transcript.name, ("", "", None))
        if stamp != transcript.stamp and (not folder or covers(transcript.name, folder)):
            due.append(transcript)
    if known and (deleted := _deleted_by_hand(known, transcripts)):
        turns.remove(index, deleted)
    if due:
        from hermit_cli.history.indexing import index_transcript

        with progress("Indexing transcripts", len(due)) as advance:
            for transcript in due:
                try:
                    index_transcript(index, transcript, covers)
                except OSError as error:
                    remark(f"Skipped {transcript.path}: {error.strerror or error}.")
                advance(1)


def _deleted_by_hand(gone: dict[str, list[str]], left: list[Transcript]) -> list[str]:
    """A host that clears out a transcript for its age takes the older ones beside it too."""
    oldest = {Path(each.name).parent: each.modified for each in reversed(left)}

    def has_expired(name: str, host: str, stamp: str) -> bool:
        if not stamp or not (days := host_named(host).clears_transcripts_after):
            return False
        modified = int(stamp.partition("/")[2]) - _DAY
        return modified < min(time.time_ns() - days * _DAY, oldest.get(Path(name).parent, math.inf))

    return [name for name, (host, _, stamp) in gone.items() if not has_expired(name, host, stamp)]
