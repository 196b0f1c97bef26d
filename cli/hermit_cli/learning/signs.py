"""What tells one failure from another: the lines of its output that name a cause."""

import re
from zlib import crc32

# Causes come at an output's start or its end.
_EDGE = 3000
_LONGEST_LINE = 400
_MOST_LINES = 6
_SHORT_LINES = 3

# Colours, and the task's name that a runner puts before each line.
_DRESSING = r"(?m)\x1b\[[0-9;?]*[A-Za-z]|^Output: |^\[[\w:@/. -]+\] |^@?[\w/-]+(?::[a-z][\w-]*)+: "
_CAUSE = (
    r"error|exception\b|\b(?:fatal|panic|fail(?:ed|ure)?|cannot|can't|could ?n[o']t|unable|denied|refused"
    r"|rejected|unknown|unrecogni[sz]ed|unexpected|unsupported|invalid|illegal|undefined|missing|require[sd]?"
    r"|needed|must|ignored|already|outdated|out of date|timed out|does ?n[o']t"
    r"|no (?:such|module|match|rule|space)\w*"
    r"|not (?:found|set|installed|permitted|allowed|running|defined|supported|recognized|an?))\b"
)
_NO_CAUSE = (
    # Advice, a warning, source code, or too few words to tell anything.
    r"^\W*+(?:ok|pass|hint|usage|note|at|raise|throw|\d+ \|)\b|^[$#>✓]|│|^--?\w.*  |[{;]$|\bwarn(?:ing)?\b"
    r"|^\W*+(?:\w++\W*+){0,2}$"
    # That something failed, but not why.
    r"|^\W*+fail(?:ed)?\b(?! to)|exit(?:ed)? (?:with )?(?:code|status|\()|\bcode \d|\*\*\* \[|complete log"
    r"|(?:task|run|command|script|build|tests?|hook) failed|\b\d++ (?:\w++ )?(?:fail|error|problem)"
    r"|\bexpect\(|\bassert"
)
# What hosts put round a command's output, and what hooks have added to it.
_FRAME = (
    r"(?i)\W*(?:exit code|(?:process|command) exited|(?:command|directory|signal|chunk id|wall time|shellid):"
    r"|process group|original token count|error: \(none\)|\((?:empty|no output)\)|output:$)|</?\w+>$"
)
_ADDED = r"\n(?:<hook_context>|Tool .*Additional guidance|Hermit\b)"
_NUMBER = r"\b[0-9a-f]*\d[0-9a-f]*\b|\d+"
_PARTICULAR = r"""(?<!\w)['"`‘](?!-)\S*?['"`’]|(?<![^\s:])[^\s:]*[/\\*][^\s:]*|\b\w+\.\w+"""
_FAILED_COUNT = r"(?m)\bFAIL|\bERR(?:OR|!)|^(?:error|fatal)\b|\b[1-9]\d* (?:fail|error)"


def ends_of(output: str) -> str:
    if len(output) <= 2 * _EDGE:
        return output
    return output[:_EDGE].rpartition("\n")[0] + "\n" + output[-_EDGE:].partition("\n")[2]


def lines_of(output: str) -> list[str]:
    own = re.split(_ADDED, re.sub(_DRESSING, "", ends_of(output)), maxsplit=1)[0]
    lines = (line.strip()[-_LONGEST_LINE:] for line in own.splitlines())
    return [line for line in dict.fromkeys(lines) if line and not re.match(_FRAME, line)]


def causes(lines: list[str]) -> list[str]:
    """In a very short output, any line may be the cause, whatever its words or language."""
    named = [line for line in lines if re.search(_CAUSE, line.lower()) and _may_tell(line)]
    return named[:_MOST_LINES] or list(filter(_may_tell, lines if len(lines) <= _SHORT_LINES else ()))


def reports_failure(output: str) -> bool:
    """For a command whose status is lost, as that of `make test | tail` is."""
    return re.search(_FAILED_COUNT, output[-_EDGE:]) is not None


def exact_sign(line: str) -> int:
    """Of the line's last words, as shells and runners each put something else in front."""
    return sign(re.sub(_NUMBER, "0", line).split()[-8:])


def loose_sign(line: str) -> int:
    """Of the kind of cause, whichever file or name it concerns."""
    kind = re.sub(_NUMBER, "0", re.sub(_PARTICULAR, "_", line.lower()))
    start = max((found.start() for found in re.finditer(_CAUSE, kind)), default=0)
    words = re.findall(r"[\w-]+", kind[start:])[:5]
    return sign(words if len(words) > 2 else re.findall(r"[\w-]+", kind)[-5:])


def _may_tell(line: str) -> bool:
    return not re.search(_NO_CAUSE, line.lower())


def sign(value: object) -> int:
    return crc32(ascii(value).encode())
