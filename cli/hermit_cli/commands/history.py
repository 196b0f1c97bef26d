"""`hermit history`. With nothing new to index, it imports neither the readers nor redaction."""

import hashlib
import os
import sqlite3
from datetime import datetime
from functools import cache
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.times import split_time_words, system_clock
from hermit_cli.console.options import ClientCommand, json_option
from hermit_cli.console.terminal import progress, remark, say, say_json
from hermit_cli.history import index as turns
from hermit_cli.history.transcripts import find_transcripts, storable
from hermit_cli.history.words import passage, terms_of
from hermit_cli.machine.folders import history_index
from hermit_cli.machine.repository import git

_SHOWN_CHARACTERS = 2000


@click.command(cls=ClientCommand)
@click.argument("query", nargs=-1)
@click.option("-a", "--all", "everywhere", is_flag=True, help="Conversations in every folder.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Only from this date on.")
@click.option("-n", "--limit", type=click.IntRange(1, 200), help="8 results, or 2 turns on each side.")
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

    It reads the transcripts of Claude Code, Codex, Gemini CLI and Pi, and sends nothing anywhere.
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
    covers = (lambda _: True) if everywhere else _this_repository()
    with turns.opened(history_index()) as index:
        has_transcripts = _catch_up(index, covers)
        found = turns.search(
            index, terms, covers, f"{since:%Y-%m-%d}" if since else implied or "", limit or 8
        )
        if (
            not found
            and implied
            and not since
            and (found := turns.search(index, terms, covers, "", limit or 8))
        ):
            remark(f"Nothing since {implied}, so these are older.")
    results = [said._replace(text=passage(said.text, terms)) for said in found]
    if wants_json:
        return say_json({"results": [said._asdict() for said in results]})
    for said in results:
        say(_heading(said, with_folder=everywhere), f"    {said.text}")
    if results:
        return remark(f"For the turns around one: hermit history --around {results[0].id}")
    if not has_transcripts:
        return remark("No transcripts of Claude Code, Codex, Gemini CLI or Pi were found on this machine.")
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


def _this_repository() -> turns.Covers:
    """All its worktrees. Outside a repository, this folder."""
    listed = git(Path.cwd(), "worktree", "list", "--porcelain").splitlines()
    roots = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    roots = [
        os.path.realpath(root) for root in (*roots, git(Path.cwd(), "rev-parse", "--show-toplevel") or ".")
    ]
    hashes = {hashlib.sha256(os.fsencode(root)).hexdigest() for root in roots}
    prefixes = tuple(root.rstrip(os.sep) + os.sep for root in roots)
    return cache(lambda folder: folder in hashes or (folder + os.sep).startswith(prefixes))


def _catch_up(index: sqlite3.Connection, covers: turns.Covers) -> bool:
    """Returns whether there are any transcripts at all."""
    known = {name: rest for name, *rest in index.execute("SELECT name, folder, stamp FROM transcripts")}
    transcripts, due = find_transcripts(), []
    for transcript in transcripts:
        folder, stamp = known.get(transcript.name, ("", None))
        if stamp != transcript.stamp and (not folder or covers(folder)):
            due.append(transcript)
    if due:
        from hermit_cli.history.indexing import index_transcript

        with progress("Indexing transcripts", len(due)) as advance:
            for transcript in due:
                try:
                    index_transcript(index, transcript, covers)
                except OSError as error:
                    remark(f"Skipped {transcript.path}: {error.strerror or error}.")
                advance(1)
    return bool(transcripts or known)
