"""PowerShell's quoting, respelled so that the one shell reader can tell its commands from its data."""

import re
import shlex

_PIECE = (
    r"""(?s)@(?P<mark>['"])\r?\n(?P<here>.*?)(?:\n(?P=mark)@|\Z)|'(?P<single>[^']*+)'?"""
    r"""|"(?P<double>(?:[^"`]++|`.)*+)"?|(?P<nothing><#.*?(?:#>|\Z)|(?<!\S)#[^\n]*+|`\r?\n)"""
    r"|`(?P<escaped>.)|(?P<block>(?<![^\s)])\{|\})|\\"
)


def as_posix(text: str) -> str:
    """A backtick escapes there, and a backslash separates folders. A string is data, whatever it expands."""
    return re.sub(_PIECE, _respelled, text)


def _respelled(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case None:
            return "/"
        case "nothing":
            return " "
        case "block":
            return ";"
        case "here":
            return shlex.quote(piece["here"])
        case quoted:
            return shlex.quote(piece[quoted].replace("\\", "/"))
