"""Importing a rules file: choose it, review what it would create, save the chosen lines.

Nothing is stored between the steps. The file rides along in the preview's form, in base64, which a
browser sends back byte for byte, so the items are numbered the same when it is read again.
"""

import base64

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import InvalidRequest
from hermit.rules.decoding import UnreadableFile, decode_file
from hermit.transfer.batches import MAX_BATCH
from hermit.transfer.imports import Import, plan_import, preview_import, save_import

from .forms import Fields, whole_number
from .projects import show_project
from .request import current_call, current_visit, named_project
from .responses import Page, done, or_back_to, project_url

router = Router()


@router.get("/app/project/import")
def choose_file() -> Page:
    return show_project("projects/import.html")


@router.post("/app/project/import")
@or_back_to(choose_file)
def preview() -> Page:
    (name, team), (text, filename) = named_project(), _chosen_file(current_visit().form)
    plan = preview_import(current_call(), name, text, filename, team)
    current_call().reads.expire()  # The page shows the balance, which the preview has just changed.
    return _show_plan(plan, text)


def _preview_again() -> Page:
    (name, team), (text, filename) = named_project(), _carried_file(current_visit().form)
    return _show_plan(plan_import(current_call(), name, text, filename, team), text)


@router.post("/app/project/import/save")
@or_back_to(_preview_again)
def save() -> Page:
    form, (name, team) = current_visit().form, named_project()
    chosen = {whole_number(number, "An item"): form[f"kind-{number}"] for number in form.all("keep")}
    if not chosen:
        raise InvalidRequest("Nothing is ticked. Tick at least one memory to import.")
    text, filename = _carried_file(form)
    saved = save_import(current_call(), name, text, filename, team, chosen)
    return done(project_url(saved.project), "imported", count=saved.new)


def _show_plan(plan: Import, text: str) -> Page:
    carried = base64.urlsafe_b64encode(text.encode()).decode()
    return show_project("projects/preview.html", plan=plan, carried=carried, most=MAX_BATCH)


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
