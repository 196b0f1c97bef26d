"""`hermit check`."""

from pathlib import Path

import click

from hermit.errors import HermitError, InvalidRequest
from hermit_cli.checking.findings import describe_finding, findings_in, has_expired
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import counted, memory_line, progress, remark, say, say_json
from hermit_cli.importing.known_sources import Known
from hermit_cli.machine.repository import project_name, root_of

# These concern one memory. Any other refusal would meet the rest too.
_OWN_REFUSALS = ("version_conflict", "conflict", "duplicate", "not_found", "invalid_request")


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("--fix", is_flag=True, help="Put in the new paths and scopes, for one write a memory.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is still out of date.")
@json_option
def check(project: str | None, team: str | None, fix: bool, strict: bool, wants_json: bool) -> None:
    """Find memories that the code has left behind, for free.

    --json prints {project, checked, stale, expired, changedFiles}. Each of `stale` is {memory, paths: [{path,
    movedTo}], names: [{name, kind}], scopes: [{glob, movedTo}], suggestion, suggestedScope, fixed, error}.
    """
    if not (root := root_of(Path.cwd())):
        raise InvalidRequest("Run `hermit check` inside the project's git repository.")
    api, target = open_api(), Project(project_name(project), team)
    memories = [memory for page in api.export_pages(target) for memory in page["memories"]]
    expired = [memory for memory in memories if has_expired(memory) and not memory.get("retired")]
    changed = Known(api, root, api.get(target.path("sources"), "sources")["sources"]).changed()
    findings = findings_in(root, [memory for memory in memories if not has_expired(memory)])
    try:
        if fix:
            _fix(api, [finding for finding in findings if _is_fixable(finding)])
    finally:
        if wants_json:
            say_json(
                {
                    "project": target.name,
                    "checked": len(memories),
                    "stale": findings,
                    "expired": expired,
                    "changedFiles": changed,
                }
            )
        else:
            _describe(len(memories), findings, expired, changed)
    if (strict and changed) or any(
        finding["error"] or (strict and not _is_settled(finding)) for finding in findings
    ):
        raise SystemExit(1)


def _is_fixable(finding: Json) -> bool:
    """Not a member's unapproved memory: an owner who rewords one approves it."""
    return bool(finding["suggestion"] or finding["suggestedScope"]) and not finding["memory"]["suggestedBy"]


def _fix(api: Api, findings: list[Json]) -> None:
    with progress("Memories fixed", len(findings)) as advance:
        for finding in findings:
            memory = finding["memory"]
            try:
                wanted = {"text": finding["suggestion"], "paths": finding["suggestedScope"]}
                change = {key: new for key, new in wanted.items() if new} | {"version": memory["version"]}
                api.write("PATCH", f"/memories/{memory['id']}", "memory", **change)
                finding["fixed"] = True
            except HermitError as error:
                if error.code not in _OWN_REFUSALS:
                    raise
                finding["error"] = error.message
                remark(f"Could not fix [{memory['id']}]. {error}")
            advance(1)


def _is_settled(finding: Json) -> bool:
    have_moved = all(each["movedTo"] for each in (*finding["paths"], *finding["scopes"]))
    is_left = finding["names"] or (finding["scopes"] and not finding["suggestedScope"])
    return bool(finding["fixed"]) and have_moved and not is_left


def _describe(checked: int, findings: list[Json], expired: list[Json], changed: list[str]) -> None:
    for finding in findings:
        say(memory_line(finding["memory"]), *(f"  {line}" for line in describe_finding(finding)))
    for file in changed:
        say(f"{file} has changed since it was imported. `hermit import` brings its memories up to date.")
    for memory in expired:
        say(memory_line(memory), "  has expired, so agents no longer see it")
    fixed = sum(finding["fixed"] for finding in findings)
    fixable = sum(map(_is_fixable, findings)) - fixed
    paths, names, scopes = (sum(bool(each[key]) for each in findings) for key in ("paths", "names", "scopes"))
    say(
        f"Checked {counted(checked)}: {paths or 'none'} with a dead path"
        + (f", {names:,} with a dead name" if names else "")
        + (f", {scopes:,} with a scope that matches no file." if scopes else ".")
        + (f" Fixed {fixed:,}." if fixed else "")
        + (f" `hermit check --fix` can update {fixable:,}." if fixable else "")
    )
