"""The MEMORY.md and USER.md of Hermes and Pi: entries between lines that hold only `§`."""

import re

from hermit.rules_files.findings import Draft, Findings
from hermit.rules_files.outline import read_markdown
from hermit.rules_files.paragraphs import join_lines

_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.M)
_PI_DATES = re.compile(r"<!-- ?(?:created=|meta:)[^<>]*+>")
_BANNER = re.compile(r"═+|(?:MEMORY|USER PROFILE) \(.*chars\]")
_DOCUMENT = re.compile(r"^(?:#{1,6} |```|~~~)", re.M)
_CATEGORY = re.compile(r"\[(failure|correction|insight|tool-quirk|preference|convention)\] ")


def read_entries(text: str, found: Findings, commands: bool = False) -> bool:
    """False, with nothing read, if the text is not such a file."""
    entries = _SEPARATOR.split(text)
    if len(entries) == 1 and (len(_PI_DATES.findall(text)) != 1 or text.lstrip().startswith(("#", "- "))):
        return False
    line = 1
    for entry in entries:
        _read_entry(_PI_DATES.sub("", entry), line, found, commands)
        line += entry.count("\n")
    return True


def _read_entry(entry: str, line: int, found: Findings, commands: bool) -> None:
    if _DOCUMENT.search(entry):
        inner = Findings()
        read_markdown(entry, inner, commands)
        found.drafts += [draft._replace(line=line + (draft.line or 1) - 1) for draft in inner.drafts]
        found.omissions += [left._replace(line=line + (left.line or 1) - 1) for left in inner.omissions]
        return
    rows = [" ".join(row.split()) for row in entry.split("\n")]
    rows = [row for row in rows if row and not _BANNER.fullmatch(row)]
    if not rows:
        return
    text, kind = join_lines(rows), None
    if category := _CATEGORY.match(text):
        kind = "preference" if category[1] in ("preference", "convention") else "lesson"
        # "[failure] Used localStorage" is advice to do so once it loses its tag.
        text = f"{category[1].capitalize().replace('-', ' ')}: {text[category.end() :]}"
    found.drafts.append(Draft(text, line=line, kind=kind))
