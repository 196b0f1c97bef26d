"""Import: a rules file becomes memories, after a preview or at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from hermit import amounts
from hermit.accounts.calls import Call
from hermit.credit.charging import charge_one_read
from hermit.errors import InvalidRequest, TooLarge
from hermit.memories.cache import open_cached
from hermit.memories.changes import MAX_FILENAME, check_kind, check_unicode, clean_detail, clean_paths
from hermit.memories.formatting import fingerprint
from hermit.memories.memory import IMPORT_MODEL, Memory
from hermit.projects.access import project_to_write, writing_to
from hermit.projects.project import Project
from hermit.rules.decoding import UnreadableFile
from hermit.rules.reading import Reading, Rule, Skipped, read_rules
from hermit.transfer.batches import MAX_BATCH, add_batch

MAX_FILE_BYTES = 200 * 1024

# A file of one line repeated could otherwise make a reply too large to send. The counts stay whole.
_MAX_LISTED = 500


@dataclass(frozen=True)
class Candidate:
    number: int
    """Its place in the file, by which the app says which to save."""
    rule: Rule
    duplicate: bool


@dataclass(frozen=True)
class Import:
    """`found` is `new` + `duplicates` + `over_cap`."""

    project: Project
    filename: str | None
    items: list[Candidate]
    skipped: list[Skipped]
    skipped_count: int
    found: int
    new: int
    duplicates: int
    redacted: int
    over_cap: int
    ids: list[str] | None = None
    """None for a preview."""
    skipped_commands: int = 0
    """How many shell blocks `commands` would have kept."""

    @property
    def cost(self) -> int:
        return self.new * amounts.WRITE


def preview_import(
    call: Call,
    project: str,
    text: str,
    filename: str | None = None,
    team: str | None = None,
    *,
    commands: bool = False,
    paths: str | Sequence[str] | None = None,
) -> Import:
    plan = plan_import(call, project, text, filename, team, commands=commands, paths=paths)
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
    paths: str | Sequence[str] | None = None,
) -> Import:
    """The preview without its charge, for the app to show again when a save is refused."""
    call.require("write")
    return _plan(call, project, team, *_read(text, filename, commands, paths), chosen=None)


def save_import(
    call: Call,
    project: str,
    text: str,
    filename: str | None = None,
    team: str | None = None,
    chosen: Mapping[int, str] | None = None,
    *,
    commands: bool = False,
    paths: str | Sequence[str] | None = None,
) -> Import:
    """`chosen` maps the numbers of the previewed items to keep to their kinds; without it all are kept."""
    call.require("write")
    plan = _plan(call, project, team, *_read(text, filename, commands, paths), chosen=chosen)
    wanted = [_memory(call, item, plan.filename) for item in plan.items if not item.duplicate]
    saved = add_batch(call, writing_to(call, project, team), wanted) if wanted else []
    if not saved:
        charge_one_read(call, plan.project.membership)
    texts = {memory.text for memory in saved}
    return replace(
        plan,
        items=[replace(item, duplicate=item.duplicate or item.rule.text not in texts) for item in plan.items],
        new=len(saved),
        duplicates=plan.duplicates + plan.new - len(saved),
        ids=[memory.id for memory in saved],
    )


def _read(
    text: str, filename: str | None, commands: bool, paths: str | Sequence[str] | None
) -> tuple[Reading, str | None]:
    check_unicode(text, "text")
    if (size := len(text.encode())) > MAX_FILE_BYTES:
        raise TooLarge(
            f"An import takes up to 200 KB ({MAX_FILE_BYTES:,} bytes); this is {size:,}. Split the file."
        )
    if not text.strip():
        raise InvalidRequest("`text` is empty. Send the file's contents.")
    filename = clean_detail(filename, "filename", MAX_FILENAME)
    try:
        reading = read_rules(text, filename, commands)
    except UnreadableFile as error:
        raise InvalidRequest(str(error)) from None
    if paths:
        scope = clean_paths(paths)
        reading = replace(reading, rules=[replace(rule, paths=scope) for rule in reading.rules])
    return reading, filename


def _plan(
    call: Call,
    written: str,
    team: str | None,
    reading: Reading,
    filename: str | None,
    chosen: Mapping[int, str] | None,
) -> Import:
    project = project_to_write(call, written, team)
    rules = {
        number: rule if chosen is None else replace(rule, kind=check_kind(chosen[number]) or rule.kind)
        for number, rule in enumerate(reading.rules)
        if chosen is None or number in chosen
    }
    new: list[Candidate] = []
    duplicates: list[Candidate] = []
    seen: set[bytes] = set()
    with open_cached(call.runtime, project) as cached:
        for number, rule in rules.items():
            is_duplicate = (key := fingerprint(rule.text)) in seen or cached.with_text(rule.text) is not None
            (duplicates if is_duplicate else new).append(Candidate(number, rule, is_duplicate))
            seen.add(key)
    return Import(
        project=project,
        filename=filename,
        items=sorted(new[:MAX_BATCH] + duplicates[:_MAX_LISTED], key=lambda item: item.number),
        skipped=reading.skipped[:_MAX_LISTED],
        skipped_count=len(reading.skipped),
        found=len(rules),
        new=len(new[:MAX_BATCH]),
        duplicates=len(duplicates),
        redacted=sum(item.rule.redacted for item in new[:MAX_BATCH] + duplicates),
        over_cap=len(new[MAX_BATCH:]),
        skipped_commands=sum(part.is_commands for part in reading.skipped),
    )


def _memory(call: Call, item: Candidate, filename: str | None) -> Memory:
    # A microsecond apart, which keeps the file's order.
    moment, rule = call.now + item.number, item.rule
    author = call.account
    return Memory(
        id="",
        text=rule.text,
        kind=rule.kind,
        author_id=author.id,
        author_login=author.display_name,
        created_at=moment,
        updated_at=moment,
        pinned=rule.pinned,
        model=IMPORT_MODEL,
        source=filename,
        paths=rule.paths,
        expires_at=rule.expires_at,
    )
