"""Downloading exports and restoring them. What is too large for one reply, a script fetches in pages."""

from urllib.parse import quote

from aws_lambda_powertools.event_handler.router import Router

from hermit.amounts import as_credits
from hermit.credit.charging import own_credit
from hermit.errors import InvalidRequest, TooLarge
from hermit.exports.exporting import export_project
from hermit.exports.restoring import restore_export
from hermit.exports.whole_account import account_outline, export_account
from hermit.gateway import parse_json
from hermit.projects.access import locate

from ..common.pages.rendering import security_headers
from .messages import file_stem
from .request import current_call, current_visit, named_project
from .responses import Page, json_response, project_url, show

router = Router()

_NEEDS_PAGES = (
    "This is too large to download in one piece. Turn JavaScript on and try again, or use `hermit export`."
)


@router.get("/app/project/export")
def one_project() -> Page:
    query, (name, team) = current_visit().query, named_project()
    try:
        export = export_project(current_call(), name, query["format"], team=team, cursor=query.get("cursor"))
    except TooLarge:
        raise TooLarge(_NEEDS_PAGES) from None
    ending = "json" if export.content_type == "application/json" else "md"
    response = _download(f"{file_stem(export.project)}.{ending}", export.content_type, export.body)
    response.headers["X-Next-Cursor"] = export.next or ""
    return response


@router.get("/app/account/export")
def everything() -> Page:
    call = current_call()
    if "outline" in current_visit().query:
        return json_response(account_outline(call))
    try:
        return _download("hermit-export.json", "application/json", export_account(call))
    except TooLarge:
        raise TooLarge(_NEEDS_PAGES) from None


@router.get("/app/restore")
def choose_export() -> Page:
    return show("projects/restore.html")


@router.post("/app/restore")
def restore_page() -> Page:
    call, form = current_call(), current_visit().form
    document = parse_json(form.upload.data) if form.upload else None
    if not isinstance(document, dict):
        raise InvalidRequest("Send one page of a JSON export as a file.")
    result = restore_export(
        call,
        form["project"],
        document,
        # Someone who has left the team gets its project back as their own.
        team=form["team"] if form["team"] in call.account.teams else None,
        dry_run="check" in form,
        upcoming=form.number("upcoming", "The number of memories to come"),
        share="share" in form,
        beside=form.all("beside"),
        offset=form.number("offset", "The number of memories before") if "offset" in form else 0,
    )
    call.reads.expire()
    return json_response(
        {
            "project": result.project,
            "url": project_url(locate(call, result.project, result.team)),
            "shared": result.team is not None,
            "team": result.team,
            "notices": result.notices,
            "shortfall": result.shortfall,
            "balance": as_credits(own_credit(call).balance) if call.runtime.settings.metering else None,
            "new": result.new,
            "saved": result.saved,
            "remaining": result.remaining,
        }
    )


def _download(filename: str, content_type: str, body: str) -> Page:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename)}"}
    return Page(200, content_type, body, security_headers() | disposition)
