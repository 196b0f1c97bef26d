"""Reads Hermit's own Markdown export back, memory for memory."""

from hermit.rules.findings import Draft, Findings
from hermit.rules.markdown_export import MARKER, PIN, SECTIONS, escape, unescape
from hermit.rules.masking import tidy
from hermit.rules.wording import COLONS

_KIND_OF = {heading: kind for kind, heading in SECTIONS.items()}


def take_exported(text: str, found: Findings) -> str:
    """Reads the lines that an export wrote, and returns the rest, each on the line where it was."""
    if MARKER not in text:
        return text
    rows = [row.rstrip() for row in text.split("\n")]
    in_export, kind, under_lead_in = False, None, False
    for index, row in enumerate(rows):
        following = rows[index + 1] if index + 1 < len(rows) else ""
        if row == MARKER:
            in_export, kind, rows[index] = True, None, ""
        elif row.startswith("#"):
            kind, under_lead_in = _KIND_OF.get(row) if in_export else None, False
            if kind or MARKER in rows[index + 1 : index + 3]:
                # An empty heading: it ends the one before it and gives no context.
                rows[index] = "#"
        elif not row.startswith(("- ", "* ")):
            # Someone added a line. The bullets under their "Never:" are theirs too.
            starts_list = under_lead_in and not row and rows[index - 1][:2] not in ("- ", "* ")
            under_lead_in = starts_list or row.rstrip("*").endswith(COLONS)
        elif kind and not under_lead_in and (draft := _memory(row[2:], kind, index + 1, following)):
            found.drafts.append(draft)
            rows[index] = ""
    return "\n".join(rows)


def _memory(bullet: str, kind: str, line: int, following: str) -> Draft | None:
    written = bullet.removesuffix(PIN)
    text = unescape(written)
    is_ours = escape(text) == written and not following.startswith((" ", "\t"))
    if not is_ours and written == bullet:
        return None
    return Draft(tidy(text).strip(), line=line, kind=kind, pinned=written != bullet)
