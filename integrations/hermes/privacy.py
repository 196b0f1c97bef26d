"""What stays on this machine. The server redacts far more; these plain cases need not travel at all."""

import re

MAX_QUERY = 300

_MAX_SCANNED = 20_000
_MAX_COMMAND = 100
_LINES_IN_BULK = 3
_LINES_OF_A_REQUEST = 12
_BLOCK = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<(\w+[_-][\w-]+)(?: [^<>\n]*)?>(?:.*?</\1>|\n.*)", re.DOTALL
)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]|(?<!\S)[!-~]{81,}(?!\S)")
_PASTED_LINE = re.compile(
    r"(?:\t| {2})\s*+(?![-*] |\d+\. )|[>|{}\[\]<+$#@]|\d{2,4}[-/:]\d\d"
    r"|INFO|DEBUG|WARN|TRACE|[A-Z_]+=|.*[{};,]$"
)
_TELLING = re.compile(
    r"err|fail|fatal|panic|exception|denied|refused|not found"
    r"|no such|cannot|could not|unable|invalid|missing",
    re.I,
)
_SECRET = re.compile(
    r"""-----BEGIN[A-Z ]*PRIVATE[ ]KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|\Z)
      | \b(?:hmt_[a-z]+_|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)
        (?=[\w-]*[A-Z0-9])[\w-]{20,}
      | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
      | \beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+
      | (?<=://)[^\s/:@]*:(?![$<{\[*])[^\s/@]{6,}(?=@)
      | (?i:password|passwd|secret|token|api[_ -]?key)["']?(?:[ ]?[=:][ ]?|[ ]is[ ])["']?
        (?=[\w+!@\#%^&*-]*[0-9])(?=[\w+!@\#%^&*-]*[a-z])[\w+!@\#%^&*-]{12,}\S*
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def without_secrets(text: str) -> str:
    return _SECRET.sub("[redacted]", text)


def query_from(message: str) -> str:
    """The person's own opening words, without what they pasted."""
    lines = _lines(_BLOCK.sub("\n", message[:_MAX_SCANNED]))
    typed = [line for line in lines if not _PASTED_LINE.match(line)]
    if len(lines) - len(typed) < _LINES_IN_BULK:
        typed = lines
    if len(typed) > _LINES_OF_A_REQUEST:
        typed = [typed[0], typed[-1]]
    return " ".join(" ".join(typed).split())[:MAX_QUERY]


def query_from_failure(command: str, output: str) -> str:
    """The command, and the first and last lines that say what went wrong. Empty if it said nothing."""
    lines = [line.strip() for line in _lines(output[-_MAX_SCANNED:])]
    if not (telling := [line for line in lines if _TELLING.search(line)] or lines[-2:]):
        return ""
    ran = "".join(_lines(command)[:1])[:_MAX_COMMAND]
    return "\n".join([ran, *(line[: MAX_QUERY // 2] for line in dict.fromkeys([telling[0], telling[-1]]))])


def _lines(text: str) -> list[str]:
    """Secrets go before any cut, since half of one would not be recognised."""
    return [line.rstrip() for line in _SECRET.sub(" ", _ESCAPES.sub("", text)).split("\n") if line.strip()]
