"""How another program starts Hermit."""

import re
import shlex
import sys


def hermit_words() -> list[str]:
    """By its full path, as an editor's PATH is not the shell's. -P keeps the repository's modules out."""
    return [sys.executable, "-P", "-m", "hermit_cli"]


def command_line(*arguments: str, powershell: bool = False) -> str:
    """`powershell` says that this is the host's shell on Windows."""
    words = [*hermit_words(), *arguments]
    if sys.platform != "win32":
        return shlex.join(words)
    # Git Bash drops backslashes, and cmd knows no single quotes. This spelling suits both.
    words = [word.replace("\\", "/") for word in words]
    line = " ".join(word if re.fullmatch(r"[\w./:~-]+", word) else f'"{word}"' for word in words)
    # PowerShell would take a quoted path for a string.
    return f"& {line}" if powershell and line.startswith('"') else line


def never_failing(line: str) -> str:
    """For a host that takes a failed hook for a denial: work must go on once Hermit is uninstalled."""
    return f"{line} ; exit 0"
