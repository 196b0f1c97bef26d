"""Import: rules files become memories, after a preview or at once. With `sync`, their edits follow too."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hermit.accounts.calls import Call
from hermit.credit.charging import charge_one_read, check_affordable
from hermit.errors import Conflict, InvalidRequest
from hermit.memories.changes import check_kind
from hermit.memories.memory import Memory
from hermit.memories.reading.view import open_view
from hermit.memories.writing.writer import Writer
from hermit.projects.destination import writing_to
from hermit.projects.names import private_part
from hermit.projects.project import Project
from hermit.storage.actions import Put
from hermit.storage.table import ConditionFailed
from hermit.sync.adoption import with_early_corrections
from hermit.sync.difference import Choices, Prefer
from hermit.sync.incoming import File, ReadFile, read_files
from hermit.sync.instalments import Round, commit_round, plan_round
from hermit.sync.receipts import earlier_outcome, receipt
from hermit.sync.reports import Change, Import, Outcome, Report, outcome_of, report, retiring_most
from hermit.sync.sources import Source, Sources, load_sources

Paths = str | Sequence[str] | None

_ATTEMPTS = 3


@dataclass(frozen=True)
class _Terms:
    confirm: bool
    basis: str | None
    idempotency_key: str | None
    unasked: bool = False
    is_whole: bool = True
    """It starts only if the credit covers its later rounds too."""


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
    files = _read_one(call, find_project, File(text, filename, commands, paths, sync=sync))
    round_ = _plan(call, find_project, files, Choices(prefer))
    plan = report(round_, None)
    if plan.sync.clashes and prefer is None:
        more = _plan(call, find_project, files, Choices("file")).writes() - round_.writes()
        plan = replace(plan, sync=replace(plan.sync, writes_for_file=more))
    return replace(_only(plan, sync), basis=round_.basis)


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
    basis: str | None = None,
    idempotency_key: str | None = None,
) -> Import:
    """`chosen` maps the numbers of the previewed items to keep to their kinds; without it all are kept.

    Those in `unticked` are remembered, and stay out of later syncs until they are chosen.
    """
    kinds = chosen and {number: check_kind(kind) or "" for number, kind in chosen.items()}
    find_project = writing_to(call, project, team)
    files = _read_one(call, find_project, File(text, filename, commands, paths, sync=sync))
    terms = _Terms(confirm, basis, idempotency_key, is_whole=sync)
    return _only(_save(call, find_project, files, Choices(prefer, kinds, set(unticked)), terms), sync)


def import_files(
    call: Call,
    project: str,
    files: Sequence[File],
    *,
    team: str | None = None,
    dry_run: bool = False,
    prefer: Prefer | None = None,
    confirm: bool = False,
    unasked: bool = False,
    idempotency_key: str | None = None,
) -> Report:
    """Several files as one import, so that a rule which moves from one to another keeps its memory.

    An `unasked` one pays only for what it writes, as every teammate's hook may send the same.
    """
    find_project = writing_to(call, project, team)
    read = _read(call, find_project, files)
    if not dry_run:
        return _save(
            call, find_project, read, Choices(prefer), _Terms(confirm, None, idempotency_key, unasked)
        )
    plan = report(_plan(call, find_project, read, Choices(prefer)), None)
    charge_one_read(call, plan.files[0].project.membership)
    return plan


def _only(done: Report, sync: bool) -> Import:
    return replace(done.files[0], sync=done.sync if sync else None)


def _read(call: Call, find_project: Callable[[], Project], files: Sequence[File]) -> list[ReadFile]:
    call.require("write")
    check_affordable(call, (project := find_project()).membership, reads=1)
    read = read_files(files)
    if project.team and any(each.file.is_private for each in read):
        raise InvalidRequest(
            "That file is one person's own, like CLAUDE.local.md, so nothing was saved for the team. "
            f"Import it into {private_part(project.ref)}, which only your agents read."
        )
    return read


def _read_one(call: Call, find_project: Callable[[], Project], file: File) -> list[ReadFile]:
    """Its sender has no way to say `on_demand`, so a page stays a page."""
    call.require("write")
    source = load_sources(call, find_project()).named.get(file.name or "") if file.sync else None
    return _read(call, find_project, [replace(file, on_demand=bool(source and source.on_demand))])


def _save(
    call: Call, find_project: Callable[[], Project], files: list[ReadFile], choices: Choices, terms: _Terms
) -> Report:
    request = terms.idempotency_key and json.dumps([terms.idempotency_key, [f.file.text for f in files]])
    attempts = iter(range(1, _ATTEMPTS))
    while True:
        round_ = _plan(call, find_project, files, choices, terms.basis)
        if repeat := _repeated(call, round_, request):
            return repeat
        _check_terms(call, round_, terms)
        try:
            saved = commit_round(call, find_project, round_, partial(_receipt, round_, request))
        except Conflict as error:
            # Someone changed a memory or a source since it was planned, and their change counts.
            if error.code not in ("version_conflict", "duplicate") or not next(attempts, None):
                raise
            call.reads.expire()
            continue
        done = outcome_of(round_, saved)
        if not done.writes and not terms.unasked:
            charge_one_read(call, round_.project.membership)
        return report(round_, done)


def _check_terms(call: Call, round_: Round, terms: _Terms) -> None:
    sources, files = round_.difference.sources, round_.difference.files
    for file in files:
        digest = sources.named.get(file.name, Source()).digest
        if file.read.file.after and digest not in (None, file.read.file.after, file.read.digest):
            raise _overtaken(f"{file.name} was synced from another checkout meanwhile")
    # A teammate has sent these very texts, and an owner may have rejected them since.
    drafted = (sources.drafts.get(file.name, Source()).digest for file in files)
    if terms.unasked and not round_.difference.sets_rules and list(drafted) == [f.read.digest for f in files]:
        raise _overtaken("These changes have been proposed already")
    if not terms.confirm and (warning := retiring_most(round_)):
        message = f"{warning} Nothing was changed. If that is right, `confirm` it."
        raise Conflict(message, code="needs_confirmation", warning=warning)
    if terms.is_whole:
        check_affordable(call, round_.project.membership, writes=round_.writes() + round_.writes(later=True))


def _overtaken(what: str) -> Conflict:
    return Conflict(f"{what}, so nothing was saved.", code="stale_source")


def _receipt(round_: Round, request: str | None, writer: Writer, saved: list[Memory]) -> list[Put]:
    done = outcome_of(round_, saved)
    told = [[each.id for each in saved], {each.old.id: each.action for each in done.changes}, done.writes]
    return [receipt(writer.call, writer.project, request, told)] if request else []


def _repeated(call: Call, round_: Round, request: str | None) -> Report | None:
    """What the same request did, when its answer was lost. Nothing more is done or charged."""
    if not (told := earlier_outcome(call, round_.project, request)):
        return None
    (added, actions, writes), get = told, round_.difference.view.get
    changes = [Change(action, memory, memory) for id, action in actions.items() if (memory := get(id))]
    rest = replace(round_, later=frozenset([*round_.added, *round_.changed]))
    return report(rest, Outcome([*filter(None, map(get, added))], changes, writes))


def _plan(
    call: Call,
    find_project: Callable[[], Project],
    files: list[ReadFile],
    choices: Choices,
    basis: str | None = None,
) -> Round:
    def attempt() -> Round:
        project = find_project()
        remembers = call.in_app or any(each.file.heeds_people or each.file.is_private for each in files)
        sources = load_sources(call, project) if remembers else Sources()
        with open_view(call, project) as view:
            if sources.revision > view.cached.revision:
                raise ConditionFailed  # Its newest memories would look forgotten.
            if any(each.file.sync and each.file.name not in sources.named for each in files):
                sources = with_early_corrections(call, project, view, sources)
            planned = partial(plan_round, call, project, view, sources, files)
            if basis and all(planned(Choices(each)).basis != basis for each in {None, choices.prefer}):
                message = "The project has changed since this preview, so nothing was saved. Look again."
                raise Conflict(message, code="stale_preview")
            return planned(choices)

    return call.retrying(attempt)
