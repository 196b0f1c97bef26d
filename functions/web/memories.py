"""Adding, correcting and forgetting one memory."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import Conflict
from hermit.memories.changes import parse_changes
from hermit.memories.ids import parse_memory_id
from hermit.memories.memory import KINDS, Found
from hermit.memories.reading.lookup import project_holding
from hermit.memories.writing.editing import (
    memory_history,
    read_memory,
    restore_version,
    update_memory,
)
from hermit.memories.writing.remembering import remember
from hermit.review.waiting import may_approve, take_back
from hermit.signin.browser import local_path
from hermit.sync.forgetting import forget_memory
from hermit.times import NEVER

from . import projects
from .permissions import as_others_see
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url, show, url

router = Router()


@router.post("/app/project")
@or_back_to(projects.memories)
def add() -> Page:
    form, (name, team) = current_visit().form, named_project()
    # A control that was left alone says nothing: repeating a pinned decision must not make it a plain fact.
    kind = None if form["kind"] == KINDS[0] else form["kind"]
    paths, guards = form["paths"].strip() or None, form["guards"].strip() or None
    changes = parse_changes(form["text"], kind, "pinned" in form or None, paths=paths, guards=guards)
    saved = remember(current_call(), name, changes, team=team)
    if saved.duplicate:
        outcome = "merged" if saved.changed else "duplicate"
    else:
        outcome = "redacted" if saved.redacted else "saved"
    return done(project_url(projects.addressed_project()), _unless_waiting(saved.found, outcome))


@router.get("/app/memories/<memory_id>")
def memory(memory_id: str) -> Page:
    call = current_call()
    versions = [found.memory for found in memory_history(call, memory_id)]
    project = project_holding(call, versions[0].id)
    back = current_visit().query["back"] or current_visit().form["back"]
    return show(
        "projects/memory.html",
        project=project,
        memory=versions[0],
        versions=versions,
        standing=as_others_see(project, versions[0]),
        may_approve=may_approve(call, project),
        touched=_touched(),
        back=back and local_path(back),
    )


@router.post("/app/memories/<memory_id>")
@or_back_to(memory)
def edit(memory_id: str) -> Page:
    form, touched = current_visit().form, _touched()
    if not touched:
        return done(_page_of(read_memory(current_call(), memory_id)), "unchanged")
    changes = parse_changes(
        touched.get("text"),
        touched.get("kind"),
        # An owner's pin approves, so a box that was left alone must say nothing.
        "pinned" in form if "pinned" in touched else None,
        expires=(touched["expires"] or NEVER) if "expires" in touched else None,
        paths=touched.get("paths"),
        guards=touched.get("guards"),
    )
    edited = update_memory(current_call(), memory_id, changes, form.number("version", "The version"))
    return done(_page_of(edited), _unless_waiting(edited, "redacted" if changes.redacted else "edited"))


@router.post("/app/memories/<memory_id>/pin")
@or_back_to(memory)
def pin(memory_id: str) -> Page:
    form = current_visit().form
    pinned, read = form["pinned"] == "yes", form.number("read", "The version") if "read" in form else None
    changed = update_memory(current_call(), memory_id, parse_changes(pinned=pinned), read)
    outcome = "pinned-scoped" if changed.memory.paths else "pinned"
    outcome = _unless_waiting(changed, outcome if pinned else "unpinned")
    return done(_back(memory_id), outcome, f"memory-{changed.memory.id}")


@router.post("/app/memories/<memory_id>/renew")
@or_back_to(memory)
def renew(memory_id: str) -> Page:
    renewed = update_memory(current_call(), memory_id, parse_changes(expires=NEVER))
    return done(_back(memory_id), _unless_waiting(renewed, "renewed"))


@router.post("/app/memories/<memory_id>/restore")
@or_back_to(memory)
def restore(memory_id: str) -> Page:
    visit = current_visit()
    version = visit.form.number("restore", "The version")
    # After a restore, the wording that it replaced lies where its button was. A double-click would undo it.
    if "again" in visit.form and (
        question := confirmation(
            f"Restore version {version}?",
            "You have just restored another version, and this replaces it.",
            "Restore",
            back=url(f"/app/memories/{parse_memory_id(memory_id)}", back=visit.query["back"]),
            is_final=False,
        )
    ):
        return question
    restored = restore_version(current_call(), memory_id, version)
    return done(_page_of(restored), _unless_waiting(restored, "reverted"), restored="yes")


@router.post("/app/memories/<memory_id>/take-back")
@or_back_to(memory)
def take_change_back(memory_id: str) -> Page:
    take_back(current_call(), memory_id)
    return done(_back(memory_id), "taken-back")


@router.post("/app/memories/<memory_id>/forget")
@or_back_to(memory)
def forget(memory_id: str) -> Page:
    back = _back(memory_id)
    if question := confirmation(
        "Forget this memory?",
        "Its text and history are erased at once, for every agent. This cannot be undone.",
        "Forget",
        back=back,
        quote=_as_seen(memory_id),
    ):
        return question
    forget_memory(current_call(), memory_id)
    return done(back, "forgotten")


def _as_seen(memory_id: str) -> str:
    """Its text, or why it has none."""
    try:
        return read_memory(current_call(), memory_id).memory.text
    except Conflict as error:
        if error.code != "damaged":
            raise
        return error.message


def _unless_waiting(found: Found, outcome: str) -> str:
    """A redaction is said either way, as the memory's badge shows the waiting too."""
    if outcome in ("redacted", "duplicate") or found.memory.handoff:
        return outcome
    return "waiting" if found.memory.proposer else "suggested" if found.memory.suggester else outcome


def _page_of(found: Found) -> str:
    """It keeps the way back to the list that led there, with that list's search."""
    return url(f"/app/memories/{found.memory.id}", back=current_visit().query["back"])


def _touched() -> dict[str, str]:
    """The fields of the edit form that differ from what it was shown with.

    Only these count as the user's wish. A form cannot carry a time of day or a lone carriage return, and
    after a conflict its other fields hold values that someone has changed since.
    """
    form = current_visit().form
    fields = ("text", "kind", "pinned", "expires", "paths", "guards")
    return {name: form[name] for name in fields if form[name] != form[f"{name}_before"]}


def _back(memory_id: str) -> str:
    """The list that the form was in, or else the memory's project."""
    if back := current_visit().form["back"]:
        return local_path(back)
    return project_url(project_holding(current_call(), parse_memory_id(memory_id)))
