"""The MEMORY.md and USER.md of Hermes and Pi: entries between lines that hold only `§`."""

import re

from hermit.rules_files.findings import Draft, Findings
from hermit.rules_files.paragraphs import join_lines

_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.M)
_PI_DATES = re.compile(r"<!-- ?(?:created=|meta:)[^<>]*+>")
_BANNER = re.compile(r"═+|(?:MEMORY|USER PROFILE) \(.*chars\]")
_DOCUMENT = re.compile(r"^(?:#{1,6} |```|~~~)", re.M)
_CATEGORY = re.compile(r"\[(failure|correction|insight|tool-quirk|preference|convention)\] ")


def read_entries(text: str, found: Findings) -> bool:
    """False, with nothing read, if the text is not such a file."""
    entries = _SEPARATOR.split(text)
    is_one_of_pis = len(_PI_DATES.findall(text)) == 1 and not text.lstrip().startswith("- ")
    if (len(entries) == 1 and not is_one_of_pis) or _DOCUMENT.search(text):
        return False
    line = 1
    for entry in entries:
        rows = (" ".join(row.split()) for row in _PI_DATES.sub("", entry).split("\n"))
        if kept := [row for row in rows if row and not _BANNER.fullmatch(row)]:
            found.drafts.append(_draft(join_lines(kept), line))
        line += entry.count("\n")
    return True


def _draft(text: str, line: int) -> Draft:
    if not (category := _CATEGORY.match(text)):
        return Draft(text, line=line)
    kind = "preference" if category[1] in ("preference", "convention") else "lesson"
    # "[failure] Used localStorage" is advice to do so once it loses its tag.
    return Draft(f"{category[1].capitalize().replace('-', ' ')}: {text[category.end() :]}", (), line, kind)
