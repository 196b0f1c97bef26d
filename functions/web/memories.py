"""Adding, correcting and forgetting one memory."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.memories.changes import parse_changes
from hermit.memories.editing import forget_memory, memory_history, restore_version, update_memory
from hermit.memories.ids import parse_memory_id
from hermit.memories.lookup import project_holding
from hermit.memories.remembering import remember
from hermit.signin.browser import local_path
from hermit.times import NEVER

from . import projects
from .request import current_call, current_visit, named_project
from .responses import Page, confirmation, done, or_back_to, project_url, show

router = Router()


@router.post("/app/project")
@or_back_to(projects.memories)
def add() -> Page:
    form, (name, team) = current_visit().form, named_project()
    # An unticked box says nothing: repeating a pinned memory must not unpin it.
    saved = remember(
        current_call(), name, parse_changes(form["text"], form["kind"], "pinned" in form or None), team=team
    )
    if saved.duplicate:
        outcome = "merged" if saved.changed else "duplicate"
    else:
        outcome = "redacted" if saved.redacted else "saved"
    return done(project_url(projects.addressed_project()), outcome)


@router.get("/app/memories/<memory_id>")
def memory(memory_id: str) -> Page:
    call = current_call()
    versions = [found.memory for found in memory_history(call, memory_id)]
    project = project_holding(call, versions[0].id)
    return show(
        "projects/memory.html", project=project, memory=versions[0], versions=versions, touched=_touched()
    )


@router.post("/app/memories/<memory_id>")
@or_back_to(memory)
def edit(memory_id: str) -> Page:
    form, touched = current_visit().form, _touched()
    changes = parse_changes(
        touched.get("text"),
        touched.get("kind"),
        "pinned" in form,
        expires=(touched["expires"] or NEVER) if "expires" in touched else None,
    )
    edited = update_memory(current_call(), memory_id, changes, form.number("version", "The version"))
    return done(f"/app/memories/{edited.memory.id}", "redacted" if changes.redacted else "edited")


@router.post("/app/memories/<memory_id>/pin")
@or_back_to(memory)
def pin(memory_id: str) -> Page:
    pinned = current_visit().form["pinned"] == "yes"
    changed = update_memory(current_call(), memory_id, parse_changes(pinned=pinned))
    return done(_back(memory_id), "pinned" if pinned else "unpinned", f"memory-{changed.memory.id}")


@router.post("/app/memories/<memory_id>/renew")
@or_back_to(memory)
def renew(memory_id: str) -> Page:
    update_memory(current_call(), memory_id, parse_changes(expires=NEVER))
    return done(_back(memory_id), "renewed")


@router.post("/app/memories/<memory_id>/restore")
@or_back_to(memory)
def restore(memory_id: str) -> Page:
    version = current_visit().form.number("restore", "The version")
    restored = restore_version(current_call(), memory_id, version)
    return done(f"/app/memories/{restored.memory.id}", "reverted")


@router.post("/app/memories/<memory_id>/forget")
@or_back_to(memory)
def forget(memory_id: str) -> Page:
    back = _back(memory_id)
    if question := confirmation(
        "Forget this memory?",
        "Its text and history are erased at once, for every agent. This cannot be undone.",
        "Forget",
        back=back,
        quote=memory_history(current_call(), memory_id)[0].memory.text,
    ):
        return question
    forget_memory(current_call(), memory_id)
    return done(back, "forgotten")


def _touched() -> dict[str, str]:
    """The fields of the edit form that differ from what it was shown with.

    Only these count as the user's wish. A form cannot carry a time of day or a lone carriage return, and
    after a conflict its other fields hold values that someone has changed since.
    """
    form = current_visit().form
    fields = ("text", "kind", "pinned", "expires")
    return {name: form[name] for name in fields if form[name] != form[f"{name}_before"]}


def _back(memory_id: str) -> str:
    """The list that the form was in, or else the memory's project."""
    if back := current_visit().form["back"]:
        return local_path(back)
    return project_url(project_holding(current_call(), parse_memory_id(memory_id)))
