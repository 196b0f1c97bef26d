"""The short search that stands for a prompt or an error. Nothing else of either leaves this machine."""

import re

from hermit.wording.talk import subject_words
from hermit.wording.vocabulary import word_count
from hermit_cli.learning.keeping import is_plain

MAX_SEARCH = 600

_MAX_COMMAND = 150
_MAX_ERROR_LINE = 200
_MAX_ERROR_LINES = 4
# A regular expression cannot be interrupted, so the hook's deadline depends on this.
_MAX_SCANNED = 20_000
_LONGEST_WORD = 80

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_KEY_BLOCK = r"-----BEGIN .*?(?:-----END [^\n]*|\Z)"
_BLOCK = re.compile(rf"{_KEY_BLOCK}|```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)", re.DOTALL)
# Indented, quoted, stamped with a time or a level, or punctuated as code and data are.
_PASTED_LINE = re.compile(
    r"(?:\t| {2})\s*+(?![-*] |\d+\. )|[>|{}\[\]<+$#@]|\d{2,4}[-/:]\d\d"
    r"|(?:INFO|DEBUG|WARN|TRACE)|[A-Z_]+=|.*[{};,]$"
)
_LINES_IN_BULK = 3
_LINES_OF_A_REQUEST = 12
# A follow-up gets only a sure match, and one word makes none.
_SUBJECTS_OF_A_FOLLOW_UP = 2
# These two are compiled on use, since a prompt needs neither.
_TELLING = (
    r"(?i)error|fail|fatal|panic|exception|denied|refused|not found|no such|cannot|can't|could not|unable"
    r"|invalid|missing|timed? ?out|\bERR"
)
_HOSTS_OWN_LINE = (
    r"(?i)\[?exit code|process (?:exited|group)|wall time|chunk id|original token"
    r"|(?:output: *)?(?:\(empty\))?$|(?:command|directory): |(?:error|signal): \(none\)|<shellId"
    r"|</?untrusted_context>|command (?:failed|exited) with (?:exit )?code"
)


def search_for_prompt(prompt: str, *, opens_task: bool = True) -> str:
    """The person's own words, without what they pasted. Empty if no memory could answer them."""
    if re.fullmatch(r"/[\w:-]+|!.*", prompt.strip(), re.DOTALL):
        return ""
    if len(prompt) > _MAX_SCANNED:
        last_line = prompt[_MAX_SCANNED:].rstrip().rpartition("\n")[2]
        prompt = f"{prompt[:_MAX_SCANNED]}\n{last_line if len(last_line) < MAX_SEARCH else ''}"
    lines = [line.rstrip() for line in _BLOCK.sub("\n", _ESCAPES.sub("", prompt)).split("\n") if line.strip()]
    typed = [line for line in lines if not _PASTED_LINE.match(line)]
    if len(lines) - len(typed) < _LINES_IN_BULK:
        typed = lines
    # What is still long is a pasted document. The request stands before it or after it.
    if len(typed) > _LINES_OF_A_REQUEST:
        typed = [typed[0], typed[-1]]
    # A plan that is handed over whole says in its title what it is for.
    if len(lines) > _LINES_OF_A_REQUEST and lines[0].endswith(":") and lines[1].startswith("# "):
        typed = lines[:2]
    said = "\n".join(typed)
    subjects = word_count(" ".join(subject_words(said[:_MAX_SCANNED])))
    return _shortened(said, MAX_SEARCH) if subjects >= (1 if opens_task else _SUBJECTS_OF_A_FOLLOW_UP) else ""


def search_for_error(command: str, output: str) -> str:
    """The command and the lines that say what went wrong. Empty if it said nothing, as grep does."""
    ending = re.sub(_KEY_BLOCK, "", _ESCAPES.sub("", output[-_MAX_SCANNED:]), flags=re.DOTALL)
    lines = [line.strip().removeprefix("Output: ") for line in ending.split("\n")]
    lines = list(dict.fromkeys(line for line in lines if not re.match(_HOSTS_OWN_LINE, line)))
    telling = [line for line in lines if re.search(_TELLING, line)] or lines[-2:]
    if len(telling) > _MAX_ERROR_LINES:
        # A compiler names the cause first, and a traceback last.
        telling = [*telling[: _MAX_ERROR_LINES // 2], *telling[-_MAX_ERROR_LINES // 2 :]]
    if not telling:
        return ""
    parts = [_shortened(line, _MAX_ERROR_LINE) for line in telling]
    return "\n".join([_shortened(command.strip().partition("\n")[0], _MAX_COMMAND), *parts])[:MAX_SEARCH]


def _shortened(text: str, length: int) -> str:
    """Secrets go before the cut, since half of one would not be recognised."""
    if is_plain(text):
        words = text.split()
    else:
        from hermit.redaction import REDACTED, redact

        words = redact(text[: length + 1000]).text.replace(REDACTED, " ").split()
    return " ".join(word for word in words if len(word) <= _LONGEST_WORD or not word.isascii())[:length]
