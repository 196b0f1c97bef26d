"""Reads Hermit's own Markdown export back, memory for memory."""

import re

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.rules_files.findings import UNREADABLE_LIMITS, Draft, Findings
from hermit.rules_files.markdown_export import EXPIRED, MARKER, PIN, SECTIONS, escape, unescape
from hermit.rules_files.masking import tidy
from hermit.times import parse_expiry
from hermit.wording.sentences import COLONS

_KIND_OF = {heading: kind for kind, heading in SECTIONS.items()}
_NOTICE = re.compile(re.escape(EXPIRED).replace(r"\{\}", r"\d+"))
_LIMITS = re.compile(
    r" \*\((?:only in (?P<paths>(?:`[^`]++`(?:, )?)++))?(?: · )?(?:until (?P<until>[\w:.-]++))?\)\*$"
)
_FENCE = re.compile(r"  ```+")


def take_exported(text: str, found: Findings) -> str:
    """Reads the lines that an export wrote, and returns the rest, each on the line where it was."""
    if MARKER not in text:
        return text
    rows = [row.rstrip() for row in text.split("\n")]
    in_export, kind, under_lead_in = False, None, False
    for index, row in enumerate(rows):
        if row == MARKER:
            in_export, kind, rows[index] = True, None, ""
        elif row.startswith("#"):
            kind, under_lead_in = _KIND_OF.get(row) if in_export else None, False
            if kind or MARKER in rows[index + 1 : index + 3]:
                # An empty heading: it ends the one before it and gives no context.
                rows[index] = "#"
        elif _NOTICE.fullmatch(row):
            rows[index] = ""
        elif not f"{row} ".startswith(("- ", "* ")):
            # Someone added a line. The bullets under their "Never:" are theirs too.
            starts_list = under_lead_in and not row and rows[index - 1][:2] not in ("- ", "* ")
            under_lead_in = starts_list or row.rstrip("*").endswith(COLONS)
        elif kind and not under_lead_in and (taken := _take_memory(rows, index, kind, found)):
            rows[index : index + taken] = [""] * taken
    return "\n".join(rows)


def _take_memory(rows: list[str], index: int, kind: str, found: Findings) -> int:
    """How many rows the memory takes. 0 for a bullet that a person wrote."""
    bullet = rows[index][1:]
    unpinned = bullet.removesuffix(PIN)
    limits = _LIMITS.search(unpinned)
    written = unpinned[1 : limits.start() if limits else None]
    end = index + 1
    while end < len(rows) and (rows[end].startswith((" ", "\t")) or (end > index + 1 and not rows[end])):
        end += 1
        if end > index + 2 and rows[end - 1] == rows[index + 1]:
            break
    below = rows[index + 1 : end]
    is_fenced = len(below) > 2 and _FENCE.fullmatch(below[0]) and below[-1] == below[0]
    is_ours = escape(unescape(written)) == written and (is_fenced or not below)
    if not is_ours and not limits and unpinned == bullet:
        return 0
    text = tidy("\n".join([unescape(written), *(row[2:] for row in below[1:-1] if is_fenced)])).strip()
    try:
        paths = parse_globs(re.findall("`([^`]+)`", limits["paths"] or "") if limits else ())
        expires_at = parse_expiry(limits["until"]) if limits and limits["until"] else None
        found.drafts.append(Draft(text, (), index + 1, kind, unpinned != bullet, paths, expires_at))
    except InvalidRequest:
        found.omit(UNREADABLE_LIMITS, index + 1, text)
    return 1 + len(below) * bool(is_fenced)
