"""Saving, finding, changing and forgetting memories."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Header, Query
from aws_lambda_powertools.event_handler.router import Router

from hermit.memories import editing
from hermit.memories.changes import parse_changes
from hermit.memories.cursors import MAX_LIMIT
from hermit.memories.recall import Page, list_memories, recall
from hermit.memories.remembering import remember

from ..common.api import answers, current_call, no_content, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes

router = Router()

Search = Annotated[str | None, Query(description="Words to search for.")]
KindFilter = Annotated[str | None, Query(description="Only this kind.")]
Limit = Annotated[int | None, Query(ge=1, le=MAX_LIMIT, description="10 for a search, otherwise 50.")]
Cursor = Annotated[str | None, Query(description="The `next` of the previous page.")]


@router.get(
    "/projects/<slug>/memories", summary="List or search a project", responses=answers(shapes.Memories)
)
def get_memories(
    slug: ProjectInPath,
    team: Team = None,
    q: Search = None,
    kind: KindFilter = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> Response[Any]:
    if q and q.strip():
        return _page(recall(current_call(), q, slug, team=team, kind=kind, limit=limit or 10, cursor=cursor))
    return _page(list_memories(current_call(), slug, team=team, kind=kind, limit=limit or 50, cursor=cursor))


@router.get("/memories", summary="Search all projects", responses=answers(shapes.Memories))
def search_everywhere(
    q: Annotated[str, Query(description="Words to search for.")],
    kind: KindFilter = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> Response[Any]:
    return _page(recall(current_call(), q, kind=kind, limit=limit or 10, cursor=cursor))


@router.post(
    "/projects/<slug>/memories", summary="Save a memory", responses=answers(shapes.SavedMemory, 200, 201)
)
def add_memory(
    slug: ProjectInPath,
    body: shapes.NewMemory,
    team: Team = None,
    idempotency_key: Annotated[
        str | None, Header(description="Repeats within a day get the first answer.")
    ] = None,
) -> Response[Any]:
    changes = parse_changes(body.text, body.kind, body.pinned, body.model, body.expires)
    saved = remember(
        current_call(), slug, changes, team=team, replaces=body.replaces, idempotency_key=idempotency_key
    )
    reply = shapes.SavedMemory(
        memory=shapes.Memory.of(saved.found),
        redacted=saved.redacted,
        duplicate=saved.duplicate,
        similar=[shapes.Memory.of(found) for found in saved.similar],
    )
    return respond(reply, 200 if saved.duplicate else 201)


@router.patch("/memories/<id>", summary="Change a memory", responses=answers(shapes.ChangedMemory))
def change_memory(id: str, body: shapes.MemoryChanges) -> Response[Any]:
    changes = parse_changes(body.text, body.kind, body.pinned, body.model, body.expires)
    found = editing.update_memory(current_call(), id, changes, body.version)
    return respond(shapes.ChangedMemory(memory=shapes.Memory.of(found), redacted=changes.redacted))


@router.delete("/memories/<id>", summary="Forget a memory and its history", responses=answers(None))
def forget_memory(id: str) -> Response[Any]:
    editing.forget_memory(current_call(), id)
    return no_content()


@router.get("/memories/<id>/history", summary="A memory's versions", responses=answers(shapes.History))
def get_history(id: str) -> Response[Any]:
    versions = editing.memory_history(current_call(), id)
    return respond(shapes.History(versions=[shapes.Memory.of(found) for found in versions]))


@router.post(
    "/memories/<id>/restore", summary="Bring back an earlier version", responses=answers(shapes.ChangedMemory)
)
def restore_version(id: str, body: shapes.VersionChoice) -> Response[Any]:
    found = editing.restore_version(current_call(), id, body.version)
    return respond(shapes.ChangedMemory(memory=shapes.Memory.of(found), redacted=False))


def _page(page: Page) -> Response[Any]:
    memories = [shapes.Memory.of(found) for found in page.found]
    return respond(shapes.Memories(memories=memories, next=page.next, keywords_only=page.keywords_only))
