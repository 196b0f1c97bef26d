"""`hermit skills`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from hermit.errors import InvalidRequest
from hermit.files import real_path, replacing
from hermit.wording.suspicion import suspicion
from hermit_cli.checking.findings import describe_finding, findings_in, has_expired
from hermit_cli.console.api import Api, Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.terminal import remark, say, say_json
from hermit_cli.exporting.skill_files import skill_name, skill_text, written_by_hermit
from hermit_cli.machine.repository import project_name, root_of
from hermit_client import Memory

# Between them these reach Claude Code, Codex, Gemini CLI, Pi, Cursor and Copilot.
FOLDERS = (".agents/skills", ".claude/skills")

_WORDS = {
    "written": ("Wrote", "Would write"),
    "removed": ("Removed", "Would remove"),
    "kept": ("Kept, as someone has edited it:",) * 2,
}


class Change(NamedTuple):
    action: str
    file: Path
    text: str = ""


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("-n", "--dry-run", is_flag=True, help="Only show what would change.")
@json_option
def skills(project: str | None, team: str | None, dry_run: bool, wants_json: bool) -> None:
    """Write the project's procedures as Agent Skills.

    One that no owner has approved, or that `hermit check` lists, is left out. Run it again to bring them
    up to date. It never touches a file that someone else wrote or edited.
    """
    repository, api, target = root_of(Path.cwd()), open_api(), Project(project_name(project), team)
    root, name = repository or Path.cwd().resolve(), target.name
    folders = list(dict.fromkeys(_inside(root, root / each) for each in FOLDERS))
    pages = list(api.export_pages(target))
    memories = _as_approved(api, target, [memory for page in pages for memory in page["memories"]])
    names = {name.casefold(), *(page["project"].casefold() for page in pages)}
    ids, candidates = {memory["id"] for memory in memories}, list(filter(_is_a_procedure, memories))
    left_out = _reasons_against(candidates, repository)
    for memory_id, reason in left_out.items():
        remark(f"Left out [{memory_id}], {reason}")
    procedures = [Memory.from_json(memory) for memory in candidates if memory["id"] not in left_out]
    changes = [change for folder in folders for change in _changes(root, folder, procedures, names, ids)]
    if not dry_run:
        for change in changes:
            _make(change)
    shown = [(change.action, change.file.relative_to(root).as_posix()) for change in changes]
    if wants_json:
        files = {action: [file for done, file in shown if done == action] for action in _WORDS}
        return say_json({"dryRun": dry_run, "skills": len(procedures), "leftOut": left_out, **files})
    say(*(f"{_WORDS[action][dry_run]} {file}" for action, file in shown))
    if not candidates:
        return remark(f"{name} has no procedures. Save one with `hermit remember --kind procedure`.")
    return None if changes or left_out else remark("The skills are up to date.")


def _as_approved(api: Api, project: Project, memories: list[Json]) -> list[Json]:
    """Skills get committed, so they follow what everyone has, and not the caller's waiting changes."""
    if not any(memory["awaitsApproval"] for memory in memories):
        return memories
    waiting = api.get(project.path("waiting"), "waiting")["waiting"]
    approved = {each["current"]["id"]: each["current"] for each in waiting if each["current"]}
    return [approved.get(memory["id"], memory) for memory in memories]


def _is_a_procedure(memory: Json) -> bool:
    return memory["kind"] == "procedure" and not memory["handoff"] and not has_expired(memory)


def _reasons_against(procedures: list[Json], repository: Path | None) -> dict[str, str]:
    reasons = {
        finding["memory"]["id"]: f"which is out of date: {'; '.join(describe_finding(finding))}."
        for finding in (findings_in(repository, procedures) if repository and procedures else ())
        if finding["paths"] or finding["names"]
    }
    for memory in procedures:
        if memory["awaitsApproval"] or memory["suggestedBy"]:
            reasons[memory["id"]] = f"by {memory['author']['login']}, until a team owner approves it."
        elif flag := suspicion(memory["text"]):
            reasons[memory["id"]] = f"which Review flags: {flag}"
    return reasons


def _changes(
    root: Path, folder: Path, procedures: Sequence[Memory], names: set[str], ids: set[str]
) -> Iterator[Change]:
    wanted = {folder / skill_name(memory) / "SKILL.md": memory for memory in procedures}
    for file in sorted(folder.glob("*/SKILL.md")):
        text = (
            file.read_bytes().decode(errors="replace") if file.is_file() and real_path(file) == file else ""
        )
        written = written_by_hermit(text)
        if written is None or not (written.project.casefold() in names or written.memory_id in ids):
            if wanted.pop(file, None):
                yield Change("kept", file)
        elif not written.is_untouched:
            # Nor is it written again under another name, which would give the agent two versions.
            wanted = {path: memory for path, memory in wanted.items() if memory.id != written.memory_id}
            yield Change("kept", file)
        elif file not in wanted:
            yield Change("removed", file)
        elif text.replace("\r\n", "\n") == skill_text(wanted[file]):
            del wanted[file]
    for file, memory in wanted.items():
        yield Change("written", _inside(root, file), skill_text(memory))


def _make(change: Change) -> None:
    if change.action == "written":
        change.file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(change.file) as file:
            file.write(change.text.encode())
        change.file.chmod(0o644)
    elif change.action == "removed":
        change.file.unlink()
        with suppress(OSError):  # Someone has put files of their own beside it.
            change.file.parent.rmdir()


def _inside(root: Path, path: Path) -> Path:
    if not (resolved := real_path(path)).is_relative_to(root):
        raise InvalidRequest(f"{path} is a link that leaves the repository, so nothing was written.")
    return resolved
