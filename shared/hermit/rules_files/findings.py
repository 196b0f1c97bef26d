"""What every file format is read into, before lengths, kinds and the last redaction are settled."""

from dataclasses import dataclass, field
from typing import NamedTuple

# Without them it would apply for longer, or more widely, than its author meant.
UNREADABLE_LIMITS = "memory whose end date or paths cannot be read"


class Draft(NamedTuple):
    body: str
    labels: tuple[str, ...] = ()
    line: int | None = None
    kind: str | None = None
    pinned: bool = False
    paths: tuple[str, ...] = ()
    expires_at: int | None = None
    is_code: bool = False


class Omission(NamedTuple):
    """`text` is whole: it is cut to an excerpt only after redaction."""

    reason: str
    line: int | None
    text: str
    is_commands: bool = False


@dataclass
class Findings:
    drafts: list[Draft] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    # The scope that the file gives to all its rules.
    paths: tuple[str, ...] = ()
    on_demand: bool = False
    # Its host uses it only when a person names it.
    is_manual: bool = False
    # Prose for people, such as CONTRIBUTING.md.
    is_page: bool = False

    def omit(self, reason: str, line: int | None, text: str, is_commands: bool = False) -> None:
        self.omissions.append(Omission(reason, line, text, is_commands))
