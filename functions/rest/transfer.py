"""Exports, and the sources that a project was imported from."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.exports.exporting import export_project
from hermit.sync.source_list import Listed, forget_source, list_sources, private_home
from hermit.sync.sources import Source
from hermit.times import rfc3339

from ..common.api import Shape, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team
from .shapes import Memory

router = Router()


class Owner(Shape):
    kind: Literal["account", "team"]
    name: str


class ProjectExport(Shape):
    """The project, oldest first. With `format=md`, Markdown, with the next cursor in `X-Next-Cursor`."""

    format: str
    project: str
    owner: Owner
    memories: list[Memory]
    next: str | None
    damaged: list[str] = Field([], description="Memories that could not be read, and are left out.")
    sync: dict[str, Any] | None = Field(None, description="On the last page, the record of synced files.")


@router.get("/projects/<slug>/export", summary="Export a project", responses=answers(ProjectExport))
def get_export(
    slug: ProjectInPath,
    team: Team = None,
    format: Annotated[str | None, Query(description="`json` or `md`.")] = None,
    cursor: Annotated[
        str | None, Query(description="Asks for pages: empty for the first, then `next`.")
    ] = None,
) -> Response[Any]:
    export = export_project(current_call(), slug, format, team=team, cursor=cursor)
    return Response(
        200, export.content_type, export.body, {"X-Next-Cursor": export.next} if export.next else None
    )


class ImportedSource(Shape):
    name: str
    memories: int = Field(description="In force.")
    retired: int
    synced_at: str | None = Field(description="When a sync last found it changed. Null if none has seen it.")
    synced_by: str | None = Field(description="An account's id.")
    rules: int = Field(description="How many the file had then.")
    digest: str | None
    origin: str | None
    place: str | None
    paths: list[str] | None
    commands: bool
    note: bool
    position: str | None = Field(description="Where in git's history the text stood. Opaque.")
    private: bool
    on_demand: bool

    @classmethod
    def of(cls, listed: Listed) -> "ImportedSource":
        record = listed.record or Source()
        return cls(
            name=listed.name,
            memories=listed.memories,
            retired=listed.retired,
            synced_at=rfc3339(record.synced_at) if record.synced_at else None,
            synced_by=record.synced_by or None,
            rules=len(record.entries),
            digest=record.digest,
            origin=record.origin,
            place=record.place,
            paths=record.paths,
            commands=record.commands,
            note=record.note,
            position=record.position,
            private=record.is_private,
            on_demand=record.on_demand,
        )


class ImportedSources(Shape):
    """The files that the project was imported from, by name."""

    project: str
    team: str | None
    private: str = Field(description="The caller's own project for what they keep to themselves about it.")
    undecided: bool = Field(description="Whether the caller must link this checkout before saving from it.")
    sources: list[ImportedSource]


class SourceName(Shape):
    source: str


class ForgottenSource(Shape):
    """While `remaining` is above zero, send the same request again."""

    forgotten: int
    remaining: int


@router.get(
    "/projects/<slug>/sources", summary="List a project's sources", responses=answers(ImportedSources)
)
def get_sources(slug: ProjectInPath, team: Team = None) -> Response[Any]:
    place, listed = list_sources(current_call(), slug, team)
    found = place.project or place
    slug_of_team = found.membership.team.slug if found.membership else None
    private, sources = private_home(current_call(), place), list(map(ImportedSource.of, listed))
    return respond(
        ImportedSources(
            project=found.ref,
            team=slug_of_team,
            private=private,
            undecided=place.is_undecided,
            sources=sources,
        )
    )


@router.post("/projects/<slug>/forget-source", summary="Forget a source", responses=answers(ForgottenSource))
def post_forget_source(slug: ProjectInPath, body: SourceName, team: Team = None) -> Response[Any]:
    done = forget_source(current_call(), slug, body.source, team)
    return respond(ForgottenSource.model_validate(done, from_attributes=True))
