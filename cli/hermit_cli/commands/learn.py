"""`hermit learn`."""

import sys
from pathlib import Path

import click

from hermit.errors import InvalidRequest
from hermit.projects.names import PROFILE
from hermit_cli.console.api import Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import counted, inert, progress, remark, say, say_json
from hermit_cli.history.places import Place
from hermit_cli.history.transcripts import Transcript
from hermit_cli.learning.counts import count
from hermit_cli.learning.keeping import erase
from hermit_cli.learning.lessons import Lesson
from hermit_cli.learning.sessions import decide, undecided
from hermit_cli.machine.repository import project_name

_LIMIT = 20
_ANSWERS = {"y": "save", "e": "edit", "m": "save in @me", "n": "skip for good", "l": "later", "q": "quit"}


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 1000),
    default=_LIMIT,
    show_default=True,
    help="The most lessons to list.",
)
@click.option(
    "--clear", is_flag=True, help="Erase all that Hermit has noted on this machine, for every repository."
)
@json_option
def learn(project: str | None, team: str | None, limit: int, clear: bool, wants_json: bool) -> None:
    """Find lessons in this repository's past conversations.

    It lists repeated remarks, and failures with their fixes, best first. Transcripts are read on this
    machine, and only what you save is sent. With --json or without a terminal it saves nothing.
    """
    if clear:
        erase()
        return (
            say_json({"cleared": True})
            if wants_json
            else say("Erased. Saved memories and transcripts are untouched.")
        )
    if not wants_json:
        return learn_here(project, team, limit)
    lessons = _lessons(Place(Path.cwd()))
    listed = [
        {"type": each.type, "text": each.text, "sessions": each.sessions, "lastAt": each.last or None}
        for each in lessons[:limit]
    ]
    return say_json({"lessons": listed, "total": len(lessons)})


def learn_here(project: str | None = None, team: str | None = None, limit: int = _LIMIT) -> None:
    """All of `hermit learn`, for another command to offer."""
    lessons = _lessons(place := Place(Path.cwd()))
    if not lessons:
        return remark("This repository's past conversations have nothing new to teach.")
    if not _has_terminal():
        for lesson in lessons[:limit]:
            say(f"{lesson.text} ({_evidence(lesson)})")
        return remark("Nothing was saved. Run this in a terminal to choose.")
    target, saved = Project(project_name(project), team), 0
    remark(f"{counted(len(lessons), 'lesson', 'lessons')}, best first.")
    remark(", ".join(f"{key}: {meaning}" for key, meaning in _ANSWERS.items()))
    for number, lesson in enumerate(lessons[:limit], 1):
        say("", f"{number}. {lesson.text}", f"   {_evidence(lesson)}")
        if (answer := _settled(lesson, target)) == "q":
            break
        if answer != "l":
            decide(place, lesson)
        saved += answer in "ym"
    return remark(f"Saved {counted(saved)}." + " Run it again for more." * (len(lessons) > limit))


def _lessons(place: Place) -> list[Lesson]:
    transcripts = place.transcripts()
    with progress("Reading conversations", len(transcripts)) as advance:

        def on_read(transcript: Transcript, error: OSError | None) -> None:
            if error:
                remark(f"Skipped {transcript.path}: {error.strerror or error}.")
            advance(1)

        return undecided(place, transcripts, on_read)


def _settled(lesson: Lesson, target: Project) -> str:
    """Asks until it is saved or passed over. Enter decides nothing."""
    text = lesson.text
    while True:
        answer: str = click.prompt(
            "   Save?", "l", type=click.Choice(list(_ANSWERS), case_sensitive=False), err=True
        )
        if answer == "e":
            text = _edited(inert(text))
        elif answer not in "ym":
            return answer
        else:
            path = (Project(PROFILE) if answer == "m" else target).path("memories")
            kind = "lesson" if lesson.type == "fix" else "preference"
            try:
                reply = open_api().write("POST", path, "memory", text=text, kind=kind)
            except InvalidRequest as error:
                remark(f"   {error}")
                continue
            count("saved", not reply["duplicate"])
            memory, verb = reply["memory"], "Already in" if reply["duplicate"] else "Saved to"
            say(f"   {verb} {memory['project']} as [{memory['id']}].")
            return answer


def _edited(text: str) -> str:
    """On the line, with the old text there to change where the terminal allows it."""
    try:
        import readline
    except ImportError:
        return str(click.prompt("   Text", text, show_default=False, err=True))
    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        return input("   Text: ").strip() or text
    finally:
        readline.set_startup_hook()


def _evidence(lesson: Lesson) -> str:
    how = "said" if lesson.type == "remark" else "fixed"
    return (
        f"{how} in {counted(lesson.sessions, 'session', 'sessions')}"
        + f", last on {lesson.last[:10]}" * bool(lesson.last)
    )


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
