"""Importing a rules file: choose it, review the difference, save the chosen lines. And the sources."""

from collections.abc import Sequence
from typing import TypedDict

from aws_lambda_powertools.event_handler.router import Router

from hermit.batches.writing import MAX_BATCH
from hermit.credit.charging import charge_one_read
from hermit.errors import Conflict, InvalidRequest, Unavailable
from hermit.sync.difference import Prefer
from hermit.sync.folders import folder_scope
from hermit.sync.imports import plan_import, save_import
from hermit.sync.incoming import MAX_FILE_BYTES
from hermit.sync.reports import Import
from hermit.sync.source_list import Listed, forget_source, list_sources

from .forms import whole_number
from .picked_files import PickedFile
from .projects import addressed_project, show_project
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url

router = Router()

_PREFERENCES: dict[str, Prefer] = {"file": "file", "memory": "memory"}


class _Request(TypedDict):
    project: str
    team: str | None
    text: str
    filename: str | None
    commands: bool
    paths: Sequence[str] | None
    sync: bool


@router.get("/app/project/import")
def choose_file() -> Page:
    return show_project("projects/import.html", sources=_sources())


@router.post("/app/project/import")
@or_back_to(choose_file)
def preview() -> Page:
    call, visit = current_call(), current_visit()
    picked, sources = PickedFile.sent_in(visit.form), _sources()
    try:
        plan = plan_import(call, **_request(picked, sources))
    except InvalidRequest as refusal:
        if refusal.code != "wrong_encoding" or len(picked.data) > MAX_FILE_BYTES:
            raise
        visit.refusal = refusal
        return show_project("projects/encoding.html", picked=picked)
    namesakes = [each for each in sources if each.name.rpartition("/")[2] == picked.bare_name]
    if picked.sync and not picked.is_placed and _may_be_another_file(plan, namesakes):
        return show_project("projects/folder.html", picked=picked, namesakes=namesakes)
    charge_one_read(call, plan.project.membership)
    call.reads.expire()  # The page shows the balance, which the preview has just changed.
    return _show_plan(plan, picked)


def _preview_again() -> Page:
    picked = PickedFile.sent_in(current_visit().form)
    return _show_plan(plan_import(current_call(), **_request(picked, _sources())), picked)


@router.post("/app/project/import/save")
@or_back_to(_preview_again)
def save() -> Page:
    form = current_visit().form
    ticked = set(form.all("keep"))
    if not ticked and "has_more" not in form:
        raise InvalidRequest("Nothing is ticked. Tick at least one memory to import.")
    offered = {field.removeprefix("kind-") for field, _ in form.pairs if field.startswith("kind-")}
    try:
        saved = save_import(
            current_call(),
            chosen={whole_number(number, "An item"): form[f"kind-{number}"] for number in ticked},
            unticked=[whole_number(number, "An item") for number in offered - ticked],
            prefer=_PREFERENCES.get(form["prefer"]),
            confirm="confirm" in form,
            basis=form["basis"] or None,
            **_request(PickedFile.sent_in(form), _sources()),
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
    outcome = "source-partly-forgotten" if result.kept else "source-forgotten"
    return done(back, outcome, count=result.forgotten)


def _sources() -> list[Listed]:
    return list_sources(current_call(), *named_project())[1]


def _request(picked: PickedFile, sources: list[Listed]) -> _Request:
    (name, team), known = named_project(), {each.name: each.record for each in sources}
    # A scope that was chosen at the command line stays, as the app has no way to say it again.
    record = known.get(picked.name or "") if picked.sync else None
    paths = (record.paths if record else None) or folder_scope(picked.name or "")
    return _Request(
        project=name,
        team=team,
        text=picked.text(),
        filename=picked.name,
        commands=picked.commands,
        paths=paths,
        sync=picked.sync,
    )


def _may_be_another_file(plan: Import, namesakes: list[Listed]) -> bool:
    """Whether it is in doubt that this is the file of that name at the top of the repository."""
    if any(each.name != plan.filename for each in namesakes):
        return True
    return bool(plan.sync and (plan.sync.is_other_file or plan.sync.warning))


def _show_plan(plan: Import, picked: PickedFile) -> Page:
    visit = current_visit()
    form, new = visit.form, [item.number for item in plan.items if not item.duplicate]
    ticked = new
    if visit.refusal:
        # A line that the stale preview did not offer has not been turned down.
        unseen = [n for n in new if visit.refusal.code == "stale_preview" and f"kind-{n}" not in form]
        kept = set(form.all("keep"))
        offered = (item for item in plan.items if item.status in ("new", "unticked", "forgotten"))
        ticked = unseen + [item.number for item in offered if str(item.number) in kept]
    return show_project("projects/preview.html", plan=plan, picked=picked, ticked=ticked, most=MAX_BATCH)
