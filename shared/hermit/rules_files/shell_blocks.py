"""Tells commands from other code, and parts a block of them into pieces that each stand alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import dedent

from hermit.wording.directives import heads_bans

# Up to this many characters, commands that were written together stay together.
_SMALL = 200
# Commands around a `cd` are probably steps of one job.
_LONGEST_SEQUENCE = 600

_SHELL = re.compile(
    r"(?:ba|z|k|c|fi|pw|nu|power)?sh(?:ell)?(?:[-_]?(?:session|script))?|console|terminal|ps1?|cmd|"
    r"bat(?:ch)?|dos"
)
# Such a tag says nothing either way. A block tagged `make` is as often `make test` as a Makefile.
_UNTOLD = re.compile(r"|te?xt|plain(?:text)?|none|cli|commands?|git(?:-?commit)?|make(?:file)?|just")
_PROMPT = re.compile(
    r" *(?:\([\w.-]+\) )?(?:(?:[\w.-]+@[\w.:~/-]+ ?)?[$%❯➜]|PS(?: [^>]*)?>|[A-Z]:\\[^>]*>) +(?=\S)"
)
_COMMENT = re.compile(r" *(?:#|:: |REM |// )")
_REMARK = re.compile(r"(?<=\S) +# +(?=[^\"']*$|\w)")
_SCRIPT = re.compile(r"#!/|(?:function +[\w-]+|[\w-]+ ?\(\)) *\{$")
_TREE = re.compile(r"[├└│┌┐┘]|^ *[|`+]-- ")
_SETTINGS = re.compile(r"^(?:[A-Z_][A-Z0-9_]*+=(?:\"[^\"]*\"|'[^']*'|\S*+) +)++(?!#)")
_PROGRAM = re.compile(
    r"(?:p?npm|p?npx|yarn|bunx?|deno|node|nx|turbo|tsc|vite(?:st)?|jest|eslint|prettier|uvx?|pip[3x]?|pipenv|"
    r"poetry|pdm|hatch|tox|nox|conda|python[\d.]*|pytest|ruff|mypy|black|pre-commit|cargo|rustup|go|gofmt|"
    r"golangci-lint|c?make|ctest|ninja|meson|bazel|just|task|mise|nix|mvn|gradle|sbt|dotnet|swift|xcodebuild|"
    r"flutter|dart|mix|zig|bundle|rake|rails|rspec|composer|php|docker(?:-compose)?|podman|kubectl|helm|"
    r"terraform|aws|gcloud|git|gh|brew|apt(?:-get)?|sudo|curl|ssh|cd|cp|mv|rm|ls|mkdir|chmod|grep|rg|"
    r"source|(?:ba|z)?sh|pwsh|export(?= \w+=)|[A-Z_][A-Z0-9_]*=\S*|"
    r"(?:Get|Set|New|Remove|Invoke|Start|Stop|Import|Install|Test)-[A-Z]\w+|"
    r"(?:\.{1,2}|~|\.?venv|(?:vendor/)?bin|scripts?)[/\\][\w./\\-]*\w(?<!\.md))(?: +(?![=:(-] |[=:(])|$)"
)
_WITH_ARGUMENTS = re.compile(r"[a-z][\w./-]*(?<!/)(?: +[^\s=(:-]\S*)*? +--?[A-Za-z]")
_WITH_SUBCOMMAND = re.compile(r"[a-z][\w-]* [a-z][\w:-]*(?: \S+){0,4}")
_WITH_VERB = re.compile(
    r"[a-z][\w-]* (?:build|test|run|dev|start|serve|deploy|install|init|lint|fmt|format|check|sync|list|"
    r"create|generate|migrate|login|up|watch)(?:[ :]|$)"
)
_SOURCE = re.compile(r"[;{(,]$| = |=>|->|→|^\w[\w.]*\(|^(?:import|from|def|class|const|let|var|fn|use|pub) ")
_PROSE = re.compile(r"\b(?:the|an?|is|are|was|of|to|and|not|with)\b(?!-)")
_QUOTED = re.compile(r"\\.|\"(?:[^\"\\]|\\.)*+\"|(?<!\w)'[^']*+'|(?:^|(?<= ))#.*")
_OPENS = re.compile(r"(?:^|[;&|] *)(?:if(?= .*(?:then|\])$)|for(?= \w+ in )|while|until|case)\b|[{(]$")
_CLOSES = re.compile(r"(?:^|; *)(?:fi|done|esac)\b|^[})]")
_HEREDOC = re.compile(r"<<-? ?['\"]?([A-Z_]+)")
# The form of a commit message or of a branch's name, which is typed as a command is.
_GIT_FORM = re.compile(
    r"[<\[{]?(?:type|scope|area|component|feat(?:ure)?|fix|docs(?!/)|chore|refactor)[>\]}]?"
    r"(?:(?:\([^()]*\)|\[[^\[\]]*\])?!?: [^;]*$|/[<\[{a-zA-Z][^\s./]*$)"
)
_CHANGES_FOLDER = re.compile(r"(?:cd|pushd|Set-Location) +\S+(?: +#.*)?")


@dataclass(slots=True)
class _Run:
    """Commands under one comment. A command may take several lines."""

    opens_part: bool
    comments: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([*self.comments, *self.commands])


def commands_in(info: str, rows: Sequence[str]) -> tuple[str, ...]:
    """The pieces of a code block whose fence says `info`. There are none in output, a tree or source code."""
    language = re.split(r"[^\w-]", info.lstrip("{. "), maxsplit=1)[0]
    is_tagged = _SHELL.fullmatch(language) is not None
    if not is_tagged and not _UNTOLD.fullmatch(language):
        return ()
    rows = dedent("\n".join(rows)).split("\n")
    if any(_PROMPT.match(row) for row in rows):
        rows, is_tagged = list(_typed(rows)), True
    elif any(_SCRIPT.match(row) or _TREE.search(_QUOTED.sub("", row[:300])) for row in rows):
        return ()
    written = "\n".join(filter(None, rows))
    if len(written) <= 2 * _SMALL and _GIT_FORM.match(written.partition("\n")[0]) and not is_tagged:
        return (written,)
    runs = _runs(rows)
    commands = [command for run in runs for command in run.commands]
    if is_tagged and language not in ("console", "terminal"):
        are_commands = any(_may_be_command(command) for command in commands)
    else:
        are_commands = is_tagged and any(map(_is_command, commands))
        are_commands = are_commands or sum(map(_is_command, commands)) * 3 >= len(commands) * 2 > 0
    return tuple(_pieces(runs)) if are_commands else ()


def _typed(rows: Sequence[str]) -> Iterator[str]:
    """A terminal session without its prompts and its output."""
    continues = False
    for row, following in zip(rows, [*rows[1:], ""], strict=True):
        if prompt := _PROMPT.match(row):
            yield row[prompt.end() :]
        elif continues:
            yield row.removeprefix("> ")
        elif not row or (_COMMENT.match(row) and (_PROMPT.match(following) or _COMMENT.match(following))):
            yield row
        continues = bool(prompt or continues) and row.endswith(("\\", "&&", "|", " `"))


def _runs(rows: Sequence[str]) -> list[_Run]:
    runs, index = [_Run(opens_part=True)], 0
    while index < len(rows):
        row, end = rows[index], index + 1
        if not row or _COMMENT.match(row):
            if runs[-1].commands:
                runs.append(_Run(opens_part=not row))
            if any(character.isalnum() for character in row):
                runs[-1].comments.append(row.strip())
        else:
            end = _command_end(rows, index)
            runs[-1].commands.append("\n".join(_REMARK.sub(" # ", each) for each in rows[index:end]))
        index = end
    # A last comment is about the command above it.
    if len(runs) > 1 and not runs[-1].commands:
        last = runs.pop()
        runs[-1].commands[-1] = "\n".join([runs[-1].commands[-1], *last.comments])
    return runs


def _command_end(rows: Sequence[str], start: int) -> int:
    """After its continued lines, its here-document, or the end of its loop or quotation."""
    depth, quote, ending = 0, "", ""
    for index in range(start, len(rows)):
        row = rows[index].strip()
        if ending:
            ending = "" if row == ending else ending
        else:
            bare = _QUOTED.sub("", quote + row[:1000]).strip()
            quote = opened[0] if (opened := re.search(r"\"|(?<!\w)'", bare)) else ""
            depth += len(_OPENS.findall(bare)) - len(_CLOSES.findall(bare))
            ending = heredoc[1] if (heredoc := _HEREDOC.search(row)) else ""
        if depth <= 0 and not quote and not ending and not row.endswith(("\\", "&&", "|", " `", " ^")):
            return index + 1
    return len(rows)


def _first_line(command: str) -> str:
    """From the program's name on."""
    return _SETTINGS.sub("", command.partition("\n")[0].strip()[:300])


def _is_command(command: str) -> bool:
    line, remark, _ = _first_line(command).partition(" # ")
    bare = _QUOTED.sub("", line).strip()
    if _SOURCE.search(bare) or len(_PROSE.findall(bare)) > 1:
        return False
    is_explained = remark and _WITH_SUBCOMMAND.fullmatch(bare)
    return bool(_PROGRAM.match(line) or _WITH_VERB.match(bare) or _WITH_ARGUMENTS.match(bare) or is_explained)


def _may_be_command(command: str) -> bool:
    """Where the fence says "shell", anything but a folder, a message or data."""
    word = _first_line(command).partition(" ")[0]
    is_program = re.fullmatch(r"[a-z./~$][^\s:]*(?<!/)|[A-Z_]\w*=.*|\$env:.*|/\w+:\S+", word)
    return bool(is_program) or _is_command(command)


def _pieces(runs: list[_Run]) -> Iterator[str]:
    whole = "\n".join(run.text for run in runs)
    if len(whole) <= _SMALL:
        yield whole
        return
    commands = [command for run in runs for command in run.commands]
    moves = [command for command in commands if command.startswith(("cd ", "pushd ", "Set-Location "))]
    # Whatever follows the block's one `cd` is run there.
    folder = moves[0] if len(moves) == 1 and moves[0] in runs[0].commands else ""
    carried = ""
    for piece in (piece for part in _parts(runs) for piece in _split(part)):
        if piece != folder:
            yield f"{carried}{piece}"
        if _CHANGES_FOLDER.fullmatch(folder) and folder in piece.split("\n"):
            carried = f"{folder}\n"


def _parts(runs: list[_Run]) -> list[list[_Run]]:
    parts: list[list[_Run]] = []
    for run in runs:
        # Without its "# Wrong", a command would read as advice.
        if parts and not run.comments and heads_bans(" ".join(parts[-1][-1].comments[:3])[:300]):
            run.comments = parts[-1][-1].comments[:3]
        if run.opens_part:
            parts.append([])
        parts[-1].append(run)
    return parts


def _split(part: list[_Run]) -> Iterator[str]:
    whole = "\n".join(run.text for run in part)
    changes_folder = any(_CHANGES_FOLDER.fullmatch(command) for run in part for command in run.commands)
    if len(whole) <= (_LONGEST_SEQUENCE if changes_folder else _SMALL):
        yield whole
        return
    for run in part:
        is_menu = sum(" # " in command for command in run.commands) * 2 > len(run.commands)
        if len(run.text) <= _SMALL or not is_menu:
            yield run.text
            continue
        repeated = [comment[:_SMALL] for comment in run.comments[:3]]
        for number, command in enumerate(run.commands):
            yield "\n".join([*(repeated if number else run.comments), command])
