"""The ways in which one argument can be spelled, so that a guard need name only one of them."""

from itertools import pairwise

# Their first operand says what they do. Each has its options that take a value and may come before it.
_WITH_SUBCOMMANDS = {
    "git": ("-C", "-c", "--git-dir", "--work-tree"),
    "gh": ("-R", "--repo"),
    "npm": ("-w", "--workspace", "--prefix", "--registry", "--loglevel"),
    "pnpm": ("-C", "-F", "--dir", "--filter"),
    "yarn": ("--cwd", "workspace"),
    "bun": ("--cwd", "--filter"),
    "cargo": ("-C", "-Z", "--config", "--color"),
    "go": ("-C",),
    "uv": ("--directory", "--project"),
    "pip": ("--python", "--proxy"),
    "poetry": ("-C", "--directory"),
}
# `pnpm run build` is `pnpm build`. That does not hold for bun, which has a `test` and a `build` of its own.
_RUN_SCRIPTS = ("npm", "pnpm", "yarn")
_LONG_OPTIONS_WITH_ONE_DASH = ("find", "go", "java", "terraform", "gcc", "clang", "ffmpeg", "xcodebuild")
_MOST_BUNDLED = 5
# What follows these is prose, for git and gh.
_MESSAGES = ("-m", "-am", "--message", "--grep", "--title", "--body", "--search", "--notes")
_SYNONYMS = {
    "git push": {"-f": "--force", "-d": "--delete"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git clean": {"-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    **dict.fromkeys(("npm", "pnpm", "bun"), {"i": "install", "-g": "--global", "-D": "--save-dev"}),  # noqa: RUF024
}


def arguments_of(words: list[str], name: str) -> list[str]:
    """Those of a command that runs the program `name`, each in one spelling.

    `rm -rf ./a/` has `--recursive`, `--force` and `a`.
    """
    subcommand = subcommand_of(words, name)
    synonyms = _SYNONYMS.get(f"{name} {subcommand}") or _SYNONYMS.get(name, {})
    found: list[str] = []
    for before, word in pairwise(words):
        if before in _MESSAGES and name in ("git", "gh") and found:
            found.append(f"{found[-1]}={word}")
        elif word[:1] != "-":
            if name == "git" and subcommand == "push":
                found += _refspec(word)
            else:
                found.append(synonyms.get(word) or word.removeprefix("./").rstrip("/") or word[:1])
        elif (
            word[1:].isalpha() and len(word) <= _MOST_BUNDLED + 1 and name not in _LONG_OPTIONS_WITH_ONE_DASH
        ):
            found += [synonyms.get(f"-{letter}", f"-{letter}") for letter in word[1:]]
        else:
            found += [word, *word.split("=", 1)] if "=" in word else [word]
    return found


def required_by(words: list[str], name: str) -> list[str]:
    """The arguments that a command must have to match these words of a guard."""
    is_script = name in _RUN_SCRIPTS and subcommand_of(words, name)
    return [word for word in arguments_of(words, name) if not (is_script and word == "run")]


def subcommand_of(words: list[str], name: str) -> str:
    valued, at = _WITH_SUBCOMMANDS.get(name), 1
    while valued and at < len(words):
        is_run = words[at] == "run" and name in _RUN_SCRIPTS
        if not (is_run or words[at] in valued or words[at].startswith(("-", "+"))):
            return "install" if words[at] == "i" else words[at]
        at += 2 if words[at] in valued else 1
    return ""


def _refspec(word: str) -> list[str]:
    """`+topic:refs/heads/main` forces a push to `main`."""
    return ["--force"] * word.startswith("+") + [
        word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
    ]
