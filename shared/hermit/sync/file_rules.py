"""A file's rules during an import, each tied to the memory that stands for it."""

from dataclasses import dataclass, field

from hermit.rules_files.reading import Rule
from hermit.sync.incoming import ReadFile
from hermit.sync.pairing import Version
from hermit.sync.sources import Entry


@dataclass
class Line:
    number: int
    rule: Rule
    version: Version
    entry: Entry | None = None
    is_repeat: bool = False
    is_declined: bool = False
    is_new: bool = False
    is_preferred: bool = False
    """Taking the file's words brings it back, so it needs no tick."""

    @property
    def is_open(self) -> bool:
        return not (self.entry or self.is_repeat or self.is_declined)

    def tie(self, memory_id: str, *, borrowed: bool = False, clashes: bool = False) -> None:
        whole, body, ends = self.version.whole, self.version.body, self.version.ends
        entry = Entry(whole, body, memory_id, self.rule.paths, borrowed, clashes, ends=ends)
        self.entry = entry._replace(on_demand=self.rule.on_demand)


@dataclass
class FileState:
    read: ReadFile
    lines: list[Line]
    before: list[Entry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.read.file.name or ""

    @property
    def syncs(self) -> bool:
        return self.read.file.sync

    def entries(self) -> list[Entry]:
        return [line.entry for line in self.lines if line.entry]

    def gone(self) -> list[Entry]:
        said = {line.version.whole for line in self.lines}
        return [entry for entry in self.before if entry.whole not in said]
