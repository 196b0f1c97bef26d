"""What a person typed, of all that a host passes off as their turn. Hooks and transcripts both ask."""

import re

_NOBODY_TYPED = (
    "[SYSTEM NOTIFICATION",
    "[Request interrupted by user",
    "<task-notification>",
    "<teammate-message",
    "This session is being continued from a previous conversation",
)
_IDE_PREAMBLE, _REQUEST = "# Context from my IDE setup:", r"(?m)^## My request for \w+:"
# The tags in which hosts and their plugins wrap what they add. Any other is the person's own markup.
_OPENING = (
    r"<((?:ide_|(?:local-)?command-|bash-)[\w-]{1,30}|hermit(?:[_-]memory)?|skill|turn_aborted|user_shell_command"
    r"|[\w:-]{1,40}[_-](?:reminder|context|instructions?|notification|hook|datetime))(?: [^<>\n]{0,300})?>"
)


def typed(text: str) -> str:
    if text.lstrip().startswith(_NOBODY_TYPED):
        return ""
    if text.lstrip().startswith(_IDE_PREAMBLE):
        text = re.split(_REQUEST, text)[-1]
    return without_blocks(text).strip()


def without_blocks(text: str) -> str:
    """A tag that is never closed was only mentioned, and stays. So do a slash command's arguments."""
    kept, at, unclosed = [], 0, set[str]()
    for tag in re.finditer(_OPENING, text) if "</" in text else ():
        if tag.start() < at or tag[1] in unclosed or len(unclosed) > 20:
            continue
        if (end := text.find(closing := f"</{tag[1]}>", tag.end())) < 0:
            unclosed.add(tag[1])
            continue
        if text.find(f"<{tag[1]}>", tag.end(), end) >= 0:
            continue  # The block starts there.
        kept += [text[at : tag.start()], text[tag.end() : end] if tag[1] == "command-args" else ""]
        at = end + len(closing)
    return "".join([*kept, text[at:]])
