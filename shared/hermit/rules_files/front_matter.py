"""The settings at the top of a file. They are seldom valid YAML: `globs: **/*.ts` is not."""

import re
from collections.abc import Mapping, Sequence

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs, split_paths
from hermit.rules_files.decoding import UnreadableFile
from hermit.rules_files.field_names import unquoted
from hermit.rules_files.findings import Findings

_SETTING = re.compile(r" *([\w-]+) ?[:=](?!//) *(.*)")
_REMARK = re.compile(r"(?:^| )#.*")
_SCOPE_KEYS = ("globs", "glob", "paths", "applyto", "filematchpattern")
_MODE_KEYS = ("alwaysapply", "trigger", "inclusion")
# People also write "all files", or `null`.
_NO_GLOB = re.compile(r"null|none|~|all|true|false|[^*/.]* [^*/.]*", re.I)

Settings = Mapping[str, list[str]]


def find_front_matter(rows: Sequence[str]) -> tuple[int, Settings]:
    """How many rows it takes, and each key's lines. Nested keys count as if they were not."""
    start = next((i for i, row in enumerate(rows) if row), 0)
    mark = rows[start]
    if mark not in ("---", "+++") or mark not in rows[start + 1 :]:
        return 0, {}
    end = rows.index(mark, start + 1)
    inside = [row for row in rows[start + 1 : end] if row and not row.lstrip().startswith("#")]
    # A file may also open with a horizontal rule, and then what follows is rules.
    if not inside or not _SETTING.match(inside[0]):
        return 0, {}
    settings: dict[str, list[str]] = {}
    lines: list[str] = []
    for row in inside:
        is_text = row.startswith(" ") and bool(lines) and lines is settings.get("description")
        if not is_text and (setting := _SETTING.fullmatch(row)):
            lines = [setting[2]]
            settings.setdefault(re.sub("[_-]", "", setting[1].lower()), lines)
        else:
            lines.append(row.strip())
    return end + 1, settings


def setting_text(settings: Settings, key: str) -> str:
    return unquoted(" ".join(line for line in settings.get(key, []) if line.strip("|>+-")))


def read_settings(settings: Settings, found: Findings) -> None:
    """Where and when the file applies, in the words of Cursor, Windsurf, Kiro, Copilot and Claude Code."""
    modes = {unquoted(_REMARK.sub("", setting_text(settings, key))).lower() for key in _MODE_KEYS}
    if modes & {"true", "always_on", "always"}:
        return
    globs: list[str] = []
    for key in _SCOPE_KEYS:
        lines = (_REMARK.sub("", line).removeprefix("- ") for line in settings.get(key, []))
        listed = unquoted(re.sub("[“”‘’]", '"', "\n".join(line for line in lines if line.strip("|>+- "))))
        globs += split_paths(listed[1:-1] if listed.startswith("[") and listed.endswith("]") else listed)
    globs = [glob for glob in globs if not _NO_GLOB.fullmatch(glob[:300])]
    is_described = setting_text(settings, "description").strip("\"'") not in ("", "null")
    if "manual" in modes or ("false" in modes and not globs and not is_described):
        found.is_manual = True
    elif modes & {"false", "model_decision", "auto"} and not globs:
        found.on_demand = True
    try:
        found.paths = found.paths or parse_globs(globs)
    except InvalidRequest as error:
        raise UnreadableFile(f"The scope in the file's front matter cannot be kept: {error}") from None
