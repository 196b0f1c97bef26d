"""Import and sync of rules files, and restore of a JSON export."""

from functools import partial
from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Header
from aws_lambda_powertools.event_handler.router import Router

from hermit import amounts
from hermit.exports.restoring import restore_export
from hermit.gateway import Event, Reply
from hermit.sync.imports import import_files, preview_import, save_import
from hermit.sync.incoming import File

from ..common.api import Api, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes

router = Router()

IdempotencyKey = Annotated[
    str | None, Header(description="A repeat within a day is told what the first request saved.")
]


@router.post("/projects/<slug>/import", summary="Import a rules file", responses=answers(shapes.ImportReport))
def import_file(
    slug: ProjectInPath, body: shapes.RulesFile, team: Team = None, idempotency_key: IdempotencyKey = None
) -> Response[Any]:
    save = partial(save_import, confirm=bool(body.confirm), basis=body.basis, idempotency_key=idempotency_key)
    done = (preview_import if body.dry_run else save)(
        current_call(),
        slug,
        body.text,
        body.filename,
        team,
        commands=bool(body.commands),
        paths=body.paths,
        sync=bool(body.sync),
        prefer=body.prefer,
    )
    return respond(shapes.ImportReport.of(done, with_status=bool(body.sync)))


@router.post(
    "/projects/<slug>/sync", summary="Sync several rules files", responses=answers(shapes.SyncReport)
)
def sync_files(
    slug: ProjectInPath, body: shapes.FilesToSync, team: Team = None, idempotency_key: IdempotencyKey = None
) -> Response[Any]:
    files = [
        File(
            None if each.deleted else each.text,
            each.filename,
            **each.model_dump(exclude={"text", "filename", "deleted"}),
        )
        for each in body.files
    ]
    done = import_files(
        current_call(),
        slug,
        files,
        team=team,
        dry_run=bool(body.dry_run),
        prefer=body.prefer,
        confirm=bool(body.confirm),
        unasked=bool(body.unasked),
        idempotency_key=idempotency_key,
    )
    report = shapes.SyncReport(
        files=[shapes.ImportReport.of(each, with_status=True) for each in done.files],
        sync=shapes.Difference.of(done.sync),
        cost=shapes.Cost.of(done.sync.writes * amounts.WRITE),
    )
    return respond(report)


@router.post(
    "/projects/<slug>/restore", summary="Restore a JSON export", responses=answers(shapes.RestoreReport)
)
def restore(
    slug: ProjectInPath,
    body: shapes.ExportToRestore,
    team: Team = None,
    idempotency_key: IdempotencyKey = None,
) -> Response[Any]:
    document = {
        "format": body.format,
        "memories": body.memories,
        "project": body.project,
        "owner": body.owner,
        "sync": body.sync,
    }
    dry_run = bool(body.dry_run)
    done = restore_export(
        current_call(),
        slug,
        document,
        team=team,
        dry_run=dry_run,
        upcoming=body.upcoming,
        share=bool(body.share),
        beside=body.beside,
        offset=body.offset,
        idempotency_key=idempotency_key,
    )
    report = shapes.RestoreReport(
        dry_run=dry_run,
        project=done.project,
        counts=shapes.RestoreCounts(
            found=done.found, new=done.new, duplicates=done.found - done.new, redacted=done.redacted
        ),
        cost=shapes.Cost.of(done.cost),
        saved=done.saved,
        remaining=done.remaining,
        team=done.team,
        kept_from=done.kept_from,
        notices=list(done.notices),
        shortfall=done.shortfall,
    )
    return respond(report)


# Whatever Lambda will accept: any export that fits in a reply should fit in a request.
api = Api(router, max_body_bytes=6_000_000)


def handler(event: Event, context: object) -> Reply:
    return api.handle(event, context)
