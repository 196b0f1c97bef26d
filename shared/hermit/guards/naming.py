"""What a rule's code names: a command, a file, or something that is written in source files."""

import re
import shlex

from hermit.guards.shell import commands
from hermit.wording.paths import is_path

PACKAGE_MANAGERS = "npm|pnpm|yarn|bun|npx|pip3?|poetry|pipenv|conda|uv"

_TOOLS = (
    rf"{PACKAGE_MANAGERS}|bunx|uvx|python3?|node|deno|ts-node|tsx|tsc|pytest|jest|vitest|mocha|eslint|prettier"
    r"|black|flake8|isort|mypy|pyright|ruff|cargo|rustfmt|gofmt|make|cmake|mvn|gradle|xcodebuild|docker"
    r"|docker-compose|kubectl|terraform|sudo|pkill|killall|brew|apt|apt-get|rspec|phpunit|composer"
)
# Alone, these do too many other jobs in a pipeline for a rule about one job to hold them.
_EVERYDAY = r"git|gh|go|grep|find|cat|ls|cd|sed|awk|echo|head|tail|rm|cp|mv|curl|bash|sh|sleep"
_KEYWORDS = (
    "import|from|as|export|new|type|use|def|class|const|let|var|async|await|return|raise|throw|except|catch"
    "|extends|pub|static|for|if|else|is|not|in|with|unsafe|select|using|public|private|function|assert"
)
_COMMAND = rf"(?!(?:{_KEYWORDS}) )(?:[A-Z_]+=\S* )*[a-z./][\w./-]*(?: [^\s(){{}};|&=][^\s();|&]*)+"
_SCRIPT = r"(?:\./|(?:\./)?(?:scripts?|bin)/)[\w/-]+(?:\.(?:sh|py))?|[\w./-]+\.sh"
_PLACEHOLDER = r"<[^<>]*>|\[[^][]*\]|\{[^{}]*\}|\.\.\.(?!\S)(?<!/...)|…|\$\w+"
_GIT_OPTIONS = {"--no-verify": "git", "--amend": "git commit", "--hard": "git reset"}
# `node <file>` is not `node -e`.
_SCRIPTS_OF = {"node": "*.js", "python": "*.py"}
_PACKAGES = "lodash|moment|axios|jquery|requests|unittest|express|dotenv|styled-components"
# Words that are too common to hold as they stand, and how they look in code.
_IN_CODE = {
    "any": [": any", "as any", "<any>"],
    "eslint-disable": ["// eslint-disable", "/* eslint-disable"],
    "var": ['"var "'],
    "enum": ['"enum "'],
    "except": ["except:"],
    "unsafe": ["unsafe {"],
    "debugger": ["debugger;"],
    ".only": [".only("],
    **{name: [f"{name}("] for name in ("print", "eval", "fetch", "panic")},
    "unwrap": [".unwrap("],
    **{name: [f"{name}["] for name in ("Optional", "Union", "List", "Dict", "Tuple")},
}


def command_in(code: str, *, is_run: bool = False) -> list[str]:
    """Its words without placeholders, or none. `is_run` says that the sentence calls it a command."""
    plain = " ".join(re.sub(_PLACEHOLDER, "", code).split())
    if plain != code and plain in _SCRIPTS_OF:
        return [plain, _SCRIPTS_OF[plain]]
    if plain in _GIT_OPTIONS:
        return [*_GIT_OPTIONS[plain].split(), plain]
    is_alone = re.fullmatch(f"{_TOOLS}|{_SCRIPT}", plain) or (
        is_run and re.fullmatch(r"[a-z][\w-]+", plain) and not re.fullmatch(_EVERYDAY, plain)
    )
    if (
        not (is_alone or re.fullmatch(_COMMAND, plain))
        or re.search(r" \*(?![A-Z])", plain)
        or len(found := commands(plain)) != 1
    ):
        return []
    # `git checkout <file>` is not every checkout.
    if plain != code and plain.startswith("git ") and " -" not in plain:
        return []
    return (
        []
        if found[0].redirections
        else [word for words in (*found[0].wrappers, found[0].words) for word in words]
    )


def run_guard(words: list[str]) -> str:
    return "run " + " ".join(
        shlex.quote(word) if " " in word or word in ("without", "before") else word for word in words
    )


def edit_guards(code: str) -> list[str]:
    if not is_path(code.replace("*", "x"), is_code=True) or code.startswith(("~", "..", "$")):
        return []
    return [f"edit {re.sub(r'<[^<>]*>|{[^{},]*}', '*', code).removeprefix('./')}"]


def write_guards(code: str, *, is_package: bool = False) -> list[str]:
    if code in _IN_CODE:
        return [f"write {text}" for text in _IN_CODE[code]]
    if re.fullmatch(r"[@\w][\w@/.:-]{3,}" if is_package else _PACKAGES, code):
        return [f"write import*{code}", f"write from {code} import"][: 1 + code.isidentifier()]
    if (
        is_path(code, is_code=False)
        or code.startswith("-")
        or re.search(r"@latest|^\w+:\w+$| (?:\||&&) [a-z]", code)
    ):
        return []
    # Whatever its arguments are.
    text = re.sub(r"([(\[])(?:\.\.\.|…|[A-Za-z])?[)\]]+;?$", r"\1", code)
    text = re.sub(r"^from \S+ (?=import \*$)", "", text)
    text = re.sub(r"^(<[a-z]{3,}|\{@\w+)[>}]$", r"\1", text)
    is_distinct = re.search(r"\w[.(!{=]|\S\[|[a-z][A-Z_]|::|^[@#!</{]|\w:|^(?:as|import|export|from) ", text)
    is_whole = not re.search(r"\.\.\.|…|<\w+>.|\b(?:foo|bar|[XY])\b", text)
    return [f"write {text}"] if is_distinct and is_whole and len(text.strip("*.")) >= 4 else []
