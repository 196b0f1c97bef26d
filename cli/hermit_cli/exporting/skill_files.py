"""A procedure as an Agent Skill's file, which carries its own proof that nobody has edited it. No I/O."""

import hashlib
import json
import re
import unicodedata
from typing import NamedTuple

from hermit_client import Memory

_DIGEST_LINE = re.compile(r'^  hermit-digest: "([0-9a-f]*)"\r?\n', re.MULTILINE)
_MARKS = re.compile(r'^  hermit-id: "([0-9a-f]+)"\r?\n  hermit-project: (".*")\r?$', re.MULTILINE)
# Claude Code runs !`command` and a ```! block while it loads a skill, before anyone has read them. A space
# before the backtick undoes that, and leaves a command that ends in `!` as it was.
_RUN_ON_LOAD = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)")


class Written(NamedTuple):
    memory_id: str
    project: str
    is_untouched: bool


def skill_name(memory: Memory) -> str:
    plain = unicodedata.normalize("NFKD", memory.text).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z0-9]+", plain)[:5])[:44].strip("-")
    return f"{words or 'procedure'}-{re.sub('[^0-9a-f]', '', memory.id)}"


def skill_text(memory: Memory) -> str:
    # Hosts list descriptions inside tags of their own, and some end the front matter at any `---`.
    summary = re.sub(r"-{3,}|[<>]", " ", _inert(memory.text))
    where = (
        f" It applies to {re.sub(r'-{3,}|[<>]', ' ', ', '.join(memory.paths))[:300]}." if memory.paths else ""
    )
    description = (
        f"Use when the task calls for this project's procedure: {' '.join(summary.split())[:300]}{where}"
    )
    author = re.sub(r"[^\w.@…-]", "", memory.author.login)
    head = [
        "---",
        f"name: {skill_name(memory)}",
        f"description: {_quoted(description)}",
        "metadata:",
        f"  hermit-id: {_quoted(memory.id)}",
        f"  hermit-project: {_quoted(memory.project)}",
    ]
    body = [
        "---",
        "",
        f"A procedure saved in Hermit by {author}. "
        f"If it is wrong, correct memory {memory.id} with `hermit_update`.",
        "",
        *(f"    {line}".rstrip() for line in _inert(memory.text).splitlines()),
        "",
    ]
    return "\n".join([*head, f'  hermit-digest: "{_digest(chr(10).join(head + body))}"', *body])


def written_by_hermit(text: str) -> Written | None:
    if not (marks := _MARKS.search(text)) or not (digest := _DIGEST_LINE.search(text)):
        return None
    try:
        project = json.loads(marks[2])
    except ValueError:
        return None
    return Written(marks[1], project, digest[1] == _digest(text.replace(digest[0], "", 1)))


def _digest(text: str) -> str:
    # Git on Windows changes line endings, which is nobody's edit.
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()[:16]


def _inert(text: str) -> str:
    return _RUN_ON_LOAD.sub(" ", text)


def _quoted(text: str) -> str:
    """A JSON string is a YAML string too."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return json.dumps(printable, ensure_ascii=False).replace("---", "--\\u002d")
