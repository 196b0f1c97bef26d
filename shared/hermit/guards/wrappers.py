"""Programs that run another command on this machine, and where among their words that command starts."""

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish"))
POWERSHELLS = frozenset(("pwsh", "powershell"))

_SHELL_OPTIONS = "-o -O -eo -euo -euxo"
_UV = (
    "-p --python -w --with --with-editable --with-requirements --from --project --directory --package"
    " --extra --group --only-group --no-group --env-file --index"
)
# Each with its options that take the next word as their value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w -E --timeout",
    "time": "-f -o",
    "watch": "-n --interval",
    "exec": "-a",
    "dotenv": "-e -f -c -v",
    "npx": "-p -w --package --workspace",
    "npm exec": "-p -w --package --workspace",
    "pnpm exec": "-C -F --dir --filter",
    "pnpm dlx": "--package",
    "yarn dlx": "-p --package",
    "uvx": _UV,
    "uv run": _UV,
    "pipx run": "--spec --python",
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix"),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "caffeinate", "cross-env", "corepack"), ""),
    **dict.fromkeys(("bunx", "bun x", "pnpx", "yarn exec", "bundle exec", "direnv exec", "mise exec"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run"), ""),
    **dict.fromkeys(("python -m", "py -m", "rtk"), ""),
}
# A duration, a lock file or a folder comes before the command.
_WITH_OPERAND = ("timeout", "flock", "direnv exec")
WRAPPING = frozenset(name.partition(" ")[0] for name in _WRAPPERS) | SHELLS | POWERSHELLS | {"find"}


def program(word: str) -> str:
    """The name by which people know it: `/usr/bin/python3.12` is `python`, and `eslint@9` is `eslint`."""
    if word.isalpha():
        return word
    name = word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    name = name.partition("@")[0] or name
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def wrapper_length(words: list[str]) -> int:
    """How many of the words belong to a wrapper, or to assignments, in front of a command."""
    if is_assignment(words[0]):
        return next((at for at, word in enumerate(words) if not is_assignment(word)), len(words))
    if (name := program(words[0])) not in WRAPPING:
        return 0
    if name == "find":
        return next((at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")), 0)
    if name in SHELLS:
        at = _past_options(words, 1, _SHELL_OPTIONS)
        return 0 if at >= len(words) or script_start(words) or "-n" in words[:at] else at
    at = 1
    if name not in _WRAPPERS:
        if words[1:2] != ["-m"]:
            at = _past_options(words, at, _WRAPPERS.get(f"{name} run") or _WRAPPERS.get(f"{name} exec", ""))
        name = " ".join((name, *words[at : at + 1]))
        at += 1
    if name not in _WRAPPERS or (name == "command" and words[1:2] in (["-v"], ["-V"])):
        return 0
    if name == "mise exec" and "--" in words:
        at = words.index("--")
    at = _past_options(words, at, _WRAPPERS[name]) + (name in _WITH_OPERAND)
    return at if at < len(words) else 0


def script_start(words: list[str]) -> int:
    """Where the text starts that `eval` or `bash -c` reads as a script, or 0."""
    if words[0] == "eval":
        return 1
    if program(words[0]) in POWERSHELLS:
        return next((at + 1 for at, word in enumerate(words) if word.lower() in ("-c", "-command")), 0)
    if program(words[0]) not in SHELLS:
        return 0
    at = _past_options(words, 1, _SHELL_OPTIONS)
    return at if any("c" in word and word[:2] != "--" for word in words[1:at]) else 0


def _past_options(words: list[str], at: int, with_values: str) -> int:
    valued = with_values.split()
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in valued else 1
    return at
