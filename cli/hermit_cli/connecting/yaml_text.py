"""Setting one word under a top-level key of a YAML file, and taking it back. Comments and layout stay.

The lines that are added or changed say so in a comment, which is all that taking them back needs.
"""

import re

_ADDED, _WAS = " # added by hermit connect", " # before hermit connect:"


def get(text: str, group: str, key: str) -> str:
    found = _setting(text, group, key)
    return found["word"] if found else ""


def put(text: str, group: str, key: str, word: str) -> str:
    """A group in flow style is left as it is."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if found := _setting(text, group, key):
        return f"{text[: found.start('rest')]} {word}{_WAS}{text[found.start('rest') :]}"
    if block := _block(text, group):
        indent = re.search(r"(?m)^ +(?=[^\s#])", block["body"])
        line = f"{newline}{indent[0] if indent else '  '}{key}: {word}{_ADDED}"
        return text[: block.start("body")] + line + text[block.start("body") :]
    if re.search(rf"(?m)^\W?(?:{group}\W?:|[{{.])", text):
        return text
    kept = text.removesuffix(newline)
    ending = text[len(kept) :] if text else newline
    return f"{kept}{newline}{group}:{_ADDED}{newline}  {key}: {word}{_ADDED}{ending}"


def clear(text: str, group: str, key: str) -> str:
    if not (found := _setting(text, group, key)):
        return text
    if not found["rest"].endswith(_ADDED):
        _, was_changed, before = found["rest"].partition(_WAS)
        return text[: found.start("rest")] + (before if was_changed else " ''") + text[found.end() :]
    text = text[: found.start()].removesuffix("\n").removesuffix("\r") + text[found.end() :]
    # The group stays if something else has been put in it since.
    return re.sub(rf"\r?\n{group}:{_ADDED}(?!(?:\s*#.*)*\s*\n +[^\s#])", "", text)


def _block(text: str, group: str) -> re.Match[str] | None:
    return re.search(
        rf"(?m)^\ufeff?{group}: *(?:#[^\r\n]*)?(?=\r?$)(?P<body>(?:\r?\n(?:[ #][^\r\n]*|(?=\r?\n)))*)", text
    )


def _setting(text: str, group: str, key: str) -> re.Match[str] | None:
    """Not one of the same name further in."""
    if not ((block := _block(text, group)) and (indent := re.search(r"(?m)^ +(?=[^\s#])", block["body"]))):
        return None
    line = rf"""(?m)^{indent[0]}{key}:(?P<rest> *(?:null\b)?["']?(?P<word>[\w-]*)[^\r\n]*)"""
    return re.compile(line).search(text, *block.span("body"))
