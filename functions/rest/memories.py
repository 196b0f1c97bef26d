"""Saving, finding, changing and forgetting memories."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Header, Query
from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import InvalidRequest
from hermit.memories.changes import parse_changes
from hermit.memories.reading.cursors import MAX_LIMIT
from hermit.memories.reading.filters import parse_filters
from hermit.memories.reading.recall import Page, list_memories, recall
from hermit.memories.writing import editing
from hermit.memories.writing.remembering import remember, remember_many
from hermit.sync import forgetting
from hermit.times import rfc3339

from ..common.api import answers, current_call, no_content, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes

router = Router()

Search = Annotated[str | None, Query(description="Words to search for, or an id.")]
KindFilter = Annotated[str | None, Query(description="Only this kind.")]
Pinned = Annotated[bool | None, Query(description="Only pinned memories, or only the others.")]
Since = Annotated[str | None, Query(description="Only those written from this date or time on.")]
Source = Annotated[str | None, Query(description="Only those imported from this file.")]
Model = Annotated[str | None, Query(description="Only those that this model wrote.")]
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
    pinned: Pinned = None,
    since: Since = None,
    source: Source = None,
    model: Model = None,
) -> Response[Any]:
    call, filters = current_call(), parse_filters(kind, pinned, since, source, model)
    if q and q.strip():
        return _page(recall(call, q, slug, team=team, filters=filters, limit=limit or 10, cursor=cursor))
    return _page(list_memories(call, slug, team=team, filters=filters, limit=limit or 50, cursor=cursor))


@router.get("/memories", summary="Search all projects", responses=answers(shapes.Memories))
def search_everywhere(
    q: Search = None,
    kind: KindFilter = None,
    limit: Limit = None,
    cursor: Cursor = None,
    pinned: Pinned = None,
    since: Since = None,
    source: Source = None,
    model: Model = None,
) -> Response[Any]:
    call, filters = current_call(), parse_filters(kind, pinned, since, source, model)
    return _page(recall(call, q or "", filters=filters, limit=limit or 10, cursor=cursor))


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
    saved = remember(
        current_call(),
        slug,
        body.changes(),
        team=team,
        replaces=body.replaces,
        idempotency_key=idempotency_key,
    )
    return respond(shapes.SavedMemory.of(saved), 200 if saved.duplicate else 201)


@router.post(
    "/projects/<slug>/batch", summary="Save many, all or none", responses=answers(shapes.SavedMemories)
)
def add_memories(slug: ProjectInPath, body: shapes.NewMemories, team: Team = None) -> Response[Any]:
    listed = []
    for number, memory in enumerate(body.memories, 1):
        try:
            if memory.replaces:
                raise InvalidRequest("Send a memory with `replaces` by itself.")
            listed.append(memory.changes())
        except InvalidRequest as error:
            raise InvalidRequest(f"Memory {number}: {error.message} None was saved.") from None
    results = remember_many(current_call(), slug, listed, team)
    return respond(shapes.SavedMemories(results=[shapes.SavedMemory.of(saved) for saved in results]))


@router.post(
    "/projects/<slug>/forget", summary="Forget many, all or none", responses=answers(shapes.Forgotten)
)
def forget_memories(slug: ProjectInPath, body: shapes.Ids, team: Team = None) -> Response[Any]:
    return respond(
        shapes.Forgotten(forgotten=forgetting.forget_memories(current_call(), slug, body.ids, team))
    )


@router.get("/memories/<id>", summary="One memory", responses=answers(shapes.OneMemory))
def get_memory(id: str) -> Response[Any]:
    return respond(shapes.OneMemory(memory=shapes.Memory.of(editing.read_memory(current_call(), id))))


@router.patch("/memories/<id>", summary="Change a memory", responses=answers(shapes.ChangedMemory))
def change_memory(id: str, body: shapes.MemoryChanges) -> Response[Any]:
    changes = parse_changes(
        body.text, body.kind, body.pinned, body.model, body.expires, body.paths, guards=body.guards
    )
    found = editing.update_memory(current_call(), id, changes, body.version)
    return respond(shapes.ChangedMemory.of(found, redacted=changes.redacted))


@router.delete("/memories/<id>", summary="Forget a memory and its history", responses=answers(None))
def forget_memory(id: str) -> Response[Any]:
    forgetting.forget_memory(current_call(), id)
    return no_content()


@router.get("/memories/<id>/history", summary="A memory's versions", responses=answers(shapes.History))
def get_history(id: str) -> Response[Any]:
    versions = editing.memory_history(current_call(), id)
    adjustments = [
        shapes.Adjustment(at=rfc3339(each.at), by=each.login, action=each.action)
        for each in reversed(versions[0].memory.adjustments)
    ]
    return respond(shapes.History(versions=list(map(shapes.Memory.of, versions)), adjustments=adjustments))


@router.post(
    "/memories/<id>/restore", summary="Bring back an earlier version", responses=answers(shapes.ChangedMemory)
)
def restore_version(id: str, body: shapes.VersionChoice) -> Response[Any]:
    found = editing.restore_version(current_call(), id, body.version)
    return respond(shapes.ChangedMemory.of(found))


def _page(page: Page) -> Response[Any]:
    memories = [shapes.Memory.of(found) for found in page.found]
    return respond(
        shapes.Memories(
            memories=memories, next=page.next, keywords_only=page.keywords_only, notices=list(page.notices)
        )
    )
