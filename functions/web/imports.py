"""Importing a rules file: choose it, review the difference, save the chosen lines. And a project's sources.

Nothing is stored between the steps. The file rides along in the preview's form, in base64, which a
browser sends back byte for byte, so the items are numbered the same when it is read again.
"""

import base64
from typing import TypedDict

from aws_lambda_powertools.event_handler.router import Router

from hermit.batches.writing import MAX_BATCH
from hermit.errors import Conflict, InvalidRequest, Unavailable
from hermit.rules_files.decoding import UnreadableFile, decode_file
from hermit.sync.difference import Prefer
from hermit.sync.imports import Import, plan_import, preview_import, save_import
from hermit.sync.source_list import forget_source, list_sources

from .forms import Fields, whole_number
from .projects import addressed_project, show_project
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url

router = Router()

_PREFERENCES: dict[str, Prefer] = {"file": "file", "memory": "memory"}


class _Options(TypedDict):
    commands: bool
    sync: bool


@router.get("/app/project/import")
def choose_file() -> Page:
    return show_project("projects/import.html", sources=list_sources(current_call(), *named_project())[1])


@router.post("/app/project/import")
@or_back_to(choose_file)
def preview() -> Page:
    form, (name, team) = current_visit().form, named_project()
    text, filename = _carried_file(form) if "filename" in form else _chosen_file(form)
    options = _options(form, filename)
    plan = preview_import(current_call(), name, text, filename, team, **options)
    current_call().reads.expire()  # The page shows the balance, which the preview has just changed.
    return _show_plan(plan, text, options)


def _preview_again() -> Page:
    form, (name, team) = current_visit().form, named_project()
    text, filename = _carried_file(form)
    options = _options(form, filename)
    return _show_plan(plan_import(current_call(), name, text, filename, team, **options), text, options)


@router.post("/app/project/import/save")
@or_back_to(_preview_again)
def save() -> Page:
    form, (name, team) = current_visit().form, named_project()
    ticked = set(form.all("keep"))
    if not ticked and "has_more" not in form:
        raise InvalidRequest("Nothing is ticked. Tick at least one memory to import.")
    offered = {field.removeprefix("kind-") for field, _ in form.pairs if field.startswith("kind-")}
    text, filename = _carried_file(form)
    try:
        saved = save_import(
            current_call(),
            name,
            text,
            filename,
            team,
            {whole_number(number, "An item"): form[f"kind-{number}"] for number in ticked},
            unticked=[whole_number(number, "An item") for number in offered - ticked],
            prefer=_PREFERENCES.get(form["prefer"]),
            confirm="confirm" in form,
            **_options(form, filename),
        )
    except Conflict as error:
        if error.code != "needs_confirmation":
            raise
        raise Conflict(f"{error.details['warning']} Tick the box to confirm that.") from None
    outcome = "synced" if saved.sync and any(saved.sync.counts.values()) else "imported"
    return done(project_url(saved.project), outcome, count=saved.new)


@router.post("/app/project/import/forget")
@or_back_to(choose_file)
def forget() -> Page:
    source, back = current_visit().form["source"], project_url(addressed_project(), "import")
    consequence = (
        "Its memories are erased, with their history, and this cannot be undone. "
        "What a person has reworded, or another file says too, stays."
    )
    if question := confirmation("Forget this source?", consequence, "Forget", back=back, quote=source):
        return question
    name, team = named_project()
    result = forget_source(current_call(), name, source, team)
    if result.remaining:
        raise Unavailable(
            f"Forgot {result.forgotten:,} so far. Forget it again for the other {result.remaining:,}."
        )
    return done(back, "source-forgotten", count=result.forgotten)


def _options(form: Fields, filename: str | None) -> _Options:
    """Pasted text has no name by which to know it again, so it is only ever added."""
    return {"commands": "no_commands" not in form, "sync": bool(filename) and "add_only" not in form}


def _show_plan(plan: Import, text: str, options: _Options) -> Page:
    carried = base64.urlsafe_b64encode(text.encode()).decode()
    return show_project("projects/preview.html", plan=plan, carried=carried, most=MAX_BATCH, **options)


def _chosen_file(form: Fields) -> tuple[str, str | None]:
    try:
        text, filename = (
            (decode_file(form.upload.data), form.upload.name) if form.upload else (form["text"], None)
        )
    except UnreadableFile as error:
        raise InvalidRequest(str(error)) from None
    if not text.strip():
        raise InvalidRequest("That file is empty." if form.upload else "Choose a file, or paste some text.")
    return text, filename


def _carried_file(form: Fields) -> tuple[str, str | None]:
    try:
        return base64.urlsafe_b64decode(form["file"]).decode(), form["filename"] or None
    except ValueError:
        raise InvalidRequest("The preview arrived damaged. Choose the file again.") from None
