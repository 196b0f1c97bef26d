"""Import of a rules file, and restore of a JSON export."""

from dataclasses import asdict
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit.gateway import Event, Reply
from hermit.transfer.imports import preview_import, save_import
from hermit.transfer.restoring import restore_export

from ..common.api import Api, answers, current_call, respond
from ..common.parameters import ProjectInPath, Team
from . import shapes

router = Router()


@router.post("/projects/<slug>/import", summary="Import a rules file", responses=answers(shapes.ImportReport))
def import_file(slug: ProjectInPath, body: shapes.RulesFile, team: Team = None) -> Response[Any]:
    done = (preview_import if body.dry_run else save_import)(
        current_call(), slug, body.text, body.filename, team, commands=bool(body.commands), paths=body.paths
    )
    items = [
        shapes.ImportItem.model_validate(asdict(item.rule) | {"duplicate": item.duplicate})
        for item in done.items
    ]
    report = shapes.ImportReport(
        dry_run=done.ids is None,
        project=shapes.Target(ref=done.project.ref, exists=done.project.exists),
        items=items,
        skipped=[shapes.SkippedPart.model_validate(part, from_attributes=True) for part in done.skipped],
        counts=shapes.ImportCounts.model_validate(done, from_attributes=True),
        cost=shapes.Cost.of(done.cost),
        saved=None if done.ids is None else len(done.ids),
        ids=done.ids,
    )
    return respond(report)


@router.post(
    "/projects/<slug>/restore", summary="Restore a JSON export", responses=answers(shapes.RestoreReport)
)
def restore(slug: ProjectInPath, body: shapes.ExportToRestore, team: Team = None) -> Response[Any]:
    document = {
        "format": body.format,
        "memories": body.memories,
        "project": body.project,
        "owner": body.owner,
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
