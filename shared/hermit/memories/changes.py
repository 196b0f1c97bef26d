"""What a caller asks to store, checked and redacted. Nothing else is compared, embedded or written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import dedent

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.guards.forms import parse_guards
from hermit.memories.memory import KINDS, MAX_CHARACTERS, Memory
from hermit.redaction import Redacted, redact
from hermit.times import parse_expiry

MAX_MODEL = 100
MAX_FILENAME = 255
MAX_BRANCH = 255

_SURROGATE = re.compile("[\ud800-\udfff]")
# A model that garbles a call closes one argument and goes on to the next, all within the value.
_END_OF_ARGUMENT = re.compile(
    r"</(?P<tag>(?:[\w｜|]{1,20}[:｜|])?(?:text|model|parameter|arg_value|invoke|function|tool_call))>"
    r"(?=\s*<|(?P<last>$))"
)
_NEXT_ARGUMENT = re.compile(
    r"<(?:\w+:)?parameter(?: name)?=\"?(?:kind|pinned|project|model|expires|replaces|paths|handoff"
    r"|guard|branch)\"?>"
    r"(?!\s+\w+\s)"
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_SEARCHED_AT_MOST = 2 * MAX_CHARACTERS


@dataclass(frozen=True)
class Changes:
    """None means "not given". For `expires_at`, None is also "never", so `sets_expiry` tells which."""

    text: str | None = None
    kind: str | None = None
    pinned: bool | None = None
    model: str | None = None
    sets_expiry: bool = False
    expires_at: int | None = None
    redacted: bool = False
    paths: tuple[str, ...] | None = None
    handoff: bool | None = None
    guards: tuple[str, ...] | None = None
    branch: str | None = None
    restoring: Memory | None = None
    """The earlier version that this brings back, with the file that its words and guards came from."""

    def then(self, later: "Changes") -> "Changes":
        """The two as one, where the later wins."""
        given = {name: value for name, value in vars(later).items() if value is not None}
        timed = later if later.sets_expiry else self
        return replace(replace(self, **given), sets_expiry=timed.sets_expiry, expires_at=timed.expires_at)


def parse_changes(
    text: str | None = None,
    kind: str | None = None,
    pinned: bool | None = None,
    model: str | None = None,
    expires: str | None = None,
    paths: str | Sequence[str] | None = None,
    handoff: bool | None = None,
    guards: str | Sequence[str] | None = None,
    branch: str | None = None,
) -> Changes:
    for field, value in (("text", text), ("model", model)):
        if value and _holds_rest_of_call(value[:_SEARCHED_AT_MOST].rstrip()):
            raise InvalidRequest(
                f"The {field} ends in the markup of a tool call, so any arguments after it were lost. Send "
                "it again, with each argument apart and any markup that you mean in backticks. "
                "Nothing was saved.",
                field=field,
            )
    cleaned = None if text is None else clean_text(text)
    held, held_secret = (None, False) if guards is None else clean_guards(guards)
    return Changes(
        text=cleaned.text if cleaned else None,
        kind=check_kind(kind),
        pinned=pinned,
        model=clean_detail(model, "model", MAX_MODEL),
        sets_expiry=bool(expires),
        expires_at=parse_expiry(expires) if expires else None,
        redacted=bool(cleaned and cleaned.changed) or held_secret,
        paths=None if paths is None else clean_paths(paths),
        handoff=handoff or None,
        guards=held,
        branch=clean_branch(branch) if handoff else None,
    )


def trim_text(text: str) -> str:
    """The cheap half of `clean_text`. Nothing should compare or search a text before it has passed."""
    check_unicode(text, "text")
    text = text.replace("\r\n", "\n")
    # Stripping alone would move the first line of an indented block away from the others.
    text = (dedent(text) if len(text) < _SEARCHED_AT_MOST else text).strip()
    _check_length(text, "")
    return text


def clean_text(text: str) -> Redacted:
    cleaned = redact(trim_text(text))
    if not cleaned.text.strip():
        raise InvalidRequest("The text is empty. Give the fact to remember.", field="text")
    _check_length(cleaned.text, " once its secrets are replaced by [redacted]")
    return Redacted(cleaned.text.strip(), cleaned.changed)


def clean_detail(label: str | None, field: str, limit: int) -> str | None:
    """A model's or a file's name, as one line."""
    if label is None:
        return None
    check_unicode(label, field)
    if len(label) > limit:
        raise InvalidRequest(
            f"The {field} holds at most {limit} characters; this has {len(label):,}.", field=field
        )
    return redact(" ".join(label.split())).text.strip()[:limit] or None


def clean_paths(paths: str | Sequence[str]) -> tuple[str, ...]:
    globs = parse_globs(paths)
    if any(redact(glob).changed for glob in globs):
        raise InvalidRequest(
            "One of the paths looks like a secret. Give globs, such as src/**.", field="paths"
        )
    return globs


def clean_guards(guards: str | Sequence[str]) -> tuple[tuple[str, ...], bool]:
    """The guards as they are stored, and whether one held a secret. Their limits come before redaction."""
    cleaned = [redact(guard) for guard in parse_guards(guards)]
    return parse_guards([each.text for each in cleaned]), any(each.changed for each in cleaned)


def clean_branch(branch: str | None) -> str | None:
    name = clean_detail(branch and branch.removeprefix("refs/heads/"), "branch", MAX_BRANCH)
    return None if name == "HEAD" else name  # What git calls a checkout that is on no branch.


def check_kind(kind: str | None) -> str | None:
    if not kind:
        return None
    if kind.strip().lower() not in KINDS:
        raise InvalidRequest(f"The kind must be one of {', '.join(KINDS)}.", field="kind")
    return kind.strip().lower()


def check_unicode(text: str, field: str) -> None:
    if _SURROGATE.search(text):
        raise InvalidRequest(f"`{field}` holds a lone surrogate, which is not valid Unicode.")


def _holds_rest_of_call(value: str) -> bool:
    value = _CODE.sub("…", value)
    for end in _END_OF_ARGUMENT.finditer(value):
        before = value[: end.start()]
        is_mentioned = end["last"] is not None and before.endswith(" ")  # "Close it with </text>"
        if before.count(f"<{end['tag']}") <= before.count(f"</{end['tag']}") and not is_mentioned:
            return True
    return _NEXT_ARGUMENT.search(value) is not None


def _check_length(text: str, when: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"A memory holds at most {MAX_CHARACTERS:,} characters; this has {len(text):,}{when}. "
            "Shorten it, or save it as several."
        )
