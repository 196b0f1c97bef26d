"""Import: rules files become memories, after a preview or at once. With `sync`, their edits follow too."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from hermit.accounts.calls import Call
from hermit.credit.charging import charge_one_read, check_affordable
from hermit.errors import Conflict
from hermit.memories.changes import check_kind
from hermit.memories.reading.view import open_view
from hermit.projects.destination import writing_to
from hermit.projects.project import Project
from hermit.storage.table import ConditionFailed
from hermit.sync.adoption import corrected_imports
from hermit.sync.difference import Choices, Difference, Prefer
from hermit.sync.incoming import MAX_FILE_BYTES, File, ReadFile, read_files
from hermit.sync.instalments import Round, commit_round, plan_round
from hermit.sync.reports import Candidate, Import, Report, report, retiring_most
from hermit.sync.sources import Sources, load_sources

__all__ = [
    "MAX_FILE_BYTES",
    "Candidate",
    "Import",
    "import_files",
    "plan_import",
    "preview_import",
    "save_import",
]

Paths = str | Sequence[str] | None

_ATTEMPTS = 3


def preview_import(
    call: Call,
    project: str,
    text: str,
    filename: str | None = None,
    team: str | None = None,
    *,
    commands: bool = False,
    paths: Paths = None,
    sync: bool = False,
    prefer: Prefer | None = None,
) -> Import:
    plan = plan_import(
        call, project, text, filename, team, commands=commands, paths=paths, sync=sync, prefer=prefer
    )
    charge_one_read(call, plan.project.membership)
    return plan


def plan_import(
    call: Call,
    project: str,
    text: str,
    filename: str | None = None,
    team: str | None = None,
    *,
    commands: bool = False,
    paths: Paths = None,
    sync: bool = False,
    prefer: Prefer | None = None,
) -> Import:
    """The preview without its charge, for the app to show again when a save is refused."""
    find_project = writing_to(call, project, team)
    files = _read(call, find_project, [File(text, filename, commands, paths, sync=sync)])
    return _only(_preview(call, find_project, files, Choices(prefer)), sync)


def save_import(
    call: Call,
    project: str,
    text: str,
    filename: str | None = None,
    team: str | None = None,
    chosen: Mapping[int, str] | None = None,
    *,
    commands: bool = False,
    paths: Paths = None,
    sync: bool = False,
    prefer: Prefer | None = None,
    confirm: bool = False,
    unticked: Collection[int] = (),
) -> Import:
    """`chosen` maps the numbers of the previewed items to keep to their kinds; without it all are kept.

    Those in `unticked` are remembered, and stay out of later syncs until they are chosen.
    """
    kinds = chosen and {number: check_kind(kind) or "" for number, kind in chosen.items()}
    find_project = writing_to(call, project, team)
    files = _read(call, find_project, [File(text, filename, commands, paths, sync=sync)])
    return _only(_save(call, find_project, files, Choices(prefer, kinds, set(unticked)), confirm), sync)


def import_files(
    call: Call,
    project: str,
    files: Sequence[File],
    *,
    team: str | None = None,
    dry_run: bool = False,
    prefer: Prefer | None = None,
    confirm: bool = False,
) -> Report:
    """Several files as one import, so that a rule which moves from one to another keeps its memory."""
    find_project = writing_to(call, project, team)
    read = _read(call, find_project, files)
    if not dry_run:
        return _save(call, find_project, read, Choices(prefer), confirm, all_rounds=True)
    plan = _preview(call, find_project, read, Choices(prefer))
    charge_one_read(call, plan.files[0].project.membership)
    return plan


def _only(done: Report, sync: bool) -> Import:
    return replace(done.files[0], sync=done.sync if sync else None)


def _read(call: Call, find_project: Callable[[], Project], files: Sequence[File]) -> list[ReadFile]:
    call.require("write")
    check_affordable(call, find_project().membership, reads=1)
    return read_files(files)


def _preview(
    call: Call, find_project: Callable[[], Project], files: list[ReadFile], choices: Choices
) -> Report:
    return report(_plan(call, find_project, files, choices), None)


def _save(
    call: Call,
    find_project: Callable[[], Project],
    files: list[ReadFile],
    choices: Choices,
    confirm: bool,
    *,
    all_rounds: bool = False,
) -> Report:
    attempts = iter(range(1, _ATTEMPTS))
    while True:
        round_ = _plan(call, find_project, files, choices)
        if not confirm and (warning := retiring_most(round_)):
            message = f"{warning} Nothing was changed. If that is right, `confirm` it."
            raise Conflict(message, code="needs_confirmation", warning=warning)
        if all_rounds or any(each.file.sync for each in files):
            writes = round_.writes() + round_.writes(later=True)
            check_affordable(call, round_.project.membership, writes=writes)
        try:
            done = report(round_, commit_round(call, find_project, round_))
        except Conflict as error:
            # Someone changed a memory or a source since it was planned, and their change counts.
            if error.code not in ("version_conflict", "duplicate") or not next(attempts, None):
                raise
            call.reads.expire()
            continue
        if not done.sync.writes:
            charge_one_read(call, round_.project.membership)
        return done


def _plan(call: Call, find_project: Callable[[], Project], files: list[ReadFile], choices: Choices) -> Round:
    def attempt() -> Round:
        project = find_project()
        remembers = call.in_app or any(each.file.heeds_people for each in files)
        sources = load_sources(call, project) if remembers else Sources()
        with open_view(call, project) as view:
            if sources.revision > view.cached.revision:
                raise ConditionFailed  # Its newest memories would look forgotten.
            is_first = any(each.file.sync and each.file.name not in sources.named for each in files)
            corrected = corrected_imports(call, project, view, sources) if is_first else []
            difference = Difference(view, call.account, sources, files, choices, corrected)
            return plan_round(call, project, difference)

    return call.retrying(attempt)
