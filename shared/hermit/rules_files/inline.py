"""Removes inline Markdown and leaves what only looks like it.

CommonMark would read `__init__.py` as bold, `*.ts, *.tsx` as emphasis and `List<User>` as HTML,
and rules files write all three without backticks. Every pattern here runs in linear time.
"""

import html
import re
from collections import defaultdict, deque
from collections.abc import Mapping
from itertools import pairwise

# Stands for a protected span. Control characters are removed from a file before it is read.
_HELD = "\x01"
_MARKUP = re.compile(r"[*_\[<&\\]")
_BACKTICKS = re.compile(r"`+")
_HELD_OR_ESCAPE = re.compile(r"\x01|\\([*_\[\]<>#|~`@])|(?<=\d)\\(\.)(?= )|\b[A-Z]:\\[^\s\x01]*")
_TARGET = r"\(\s?<?((?:[^\s()<>\x01]|\([^\s()\x01]*+\))*+)>?(?:\s\"[^\"\x01]{0,200}\")?\)"
_IMAGE = re.compile(r"!\[([^\[\]]*+)\]" + _TARGET)
_LINK = re.compile(r"(?<![A-Za-z0-9_\]])\[([^\[\]]*+)\](?:" + _TARGET + r"|\[([^\[\]\x01]*+)\])?")
_AUTOLINK = re.compile(r"<(https?://[^\s<>]++)>")
_ANCHOR = re.compile(r"<a href=\"([^\"<>\x01]*+)\"[^<>\x01]*+>([^<]*+)</a>")
_FORMATTING = re.compile(r"<(b|i|u|em|strong|kbd|mark|small|code)>([^<]++)</\1>")
_LINE_BREAK = re.compile(r"(?<=\S)<br ?/?>|<br ?/?>(?=\S|$)")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|[mn]dash|rarr|copy|#\d{2,6}|#x[0-9a-fA-F]{2,5});")
_BOLD = re.compile(r"(?<![A-Za-z0-9*/])\*\*(?![\s/,])((?:\*?[^*])++\*??)(?<![\s])\*\*(?![*]|/\*)")
_ITALIC = re.compile(r"(?<![A-Za-z0-9*/._-])\*(?![\s*./,)_-])([^*]++)(?<![\s_.(-])\*(?![A-Za-z0-9*]|\.\w)")
_ITALIC_SENTENCE = re.compile(r"(?<!\S)\*(\w[^*]*+)(?<=\w\w\.)\*(?!\S)")
_UNDERSCORED = re.compile(
    r"(?<![\w/.*])(__?)(?![\s_])((?:[^_]|(?<=[^\W_])_(?=[^\W_]))++)(?<!\s)\1(?!\w|\.\w)"
)
_BOLD_LINE = re.compile(r"[^\w*`]{0,4}(\*\*|__)(?:(?!\1).)++\1\*?(?: ?\([^()]*\))? ?[:：]?")


def _around_code(text: str) -> list[str]:
    """The text in pieces, of which every second is a code span with its backticks."""
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    by_length: defaultdict[int, deque[int]] = defaultdict(deque)
    for start, end in runs:
        by_length[end - start].append(end)
    cuts = [0]
    for start, end in runs:
        later = by_length[end - start]
        later.popleft()
        if start >= cuts[-1] and later and text[start - 1 : start] != "\\":
            cuts += [start, later[0]]
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def blank_code(text: str) -> str:
    """The text at the same length with its code spans overwritten, for searching outside them."""
    pieces = _around_code(text) if "`" in text else [text]
    return "".join("`" * len(piece) if index % 2 else piece for index, piece in enumerate(pieces))


def is_bold(text: str) -> bool:
    return _BOLD_LINE.fullmatch(text) is not None


def is_only_images(text: str) -> bool:
    return "![" in text and not _LINK.sub(r"\1", _IMAGE.sub("", text)).strip()


def plain_text(text: str, links: Mapping[str, str]) -> str:
    """`text` on one line, without emphasis, and with each link's target in brackets after it."""
    if _MARKUP.search(text):
        text, held = _hold_literals(text)
        text = _without_emphasis(_without_html(_without_links(text, links)))
        pieces = text.split(_HELD)
        text = "".join(piece + literal for piece, literal in zip(pieces, [*held, ""], strict=True))
    return " ".join(text.split())


def _hold_literals(text: str) -> tuple[str, list[str]]:
    pieces = _around_code(text)
    spans, held = deque(pieces[1::2]), []

    def hold(match: re.Match[str]) -> str:
        held.append(spans.popleft() if match[0] == _HELD else match[1] or match[2] or match[0])
        return _HELD

    return _HELD_OR_ESCAPE.sub(hold, _HELD.join(pieces[::2])), held


def _without_links(text: str, links: Mapping[str, str]) -> str:
    def written_out(link: re.Match[str]) -> str:
        target = link[2] if link[2] is not None else links.get((link[3] or link[1]).lower())
        return link[0] if target is None else _with_target(link[1], target)

    return _LINK.sub(written_out, _IMAGE.sub(lambda image: _with_target(image[1], image[2]), text))


def _with_target(label: str, target: str) -> str:
    if not target or target.startswith(("#", "data:")) or target.removeprefix("./") == label:
        return label
    return f"{label} ({target})" if label else target


def _without_html(text: str) -> str:
    if "<" in text:
        text = _FORMATTING.sub(lambda tag: f"`{tag[2]}`" if tag[1] == "code" else tag[2], text)
        text = _ANCHOR.sub(lambda anchor: _with_target(anchor[2], anchor[1]), text)
        text = _LINE_BREAK.sub(" ", _AUTOLINK.sub(r"\1", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _without_emphasis(text: str) -> str:
    if "*" in text:
        text = _ITALIC_SENTENCE.sub(r"\1", _ITALIC.sub(r"\1", _BOLD.sub(r"\1", text)))
    return _UNDERSCORED.sub(_unless_dunder, text) if "_" in text else text


def _unless_dunder(match: re.Match[str]) -> str:
    return match[0] if match[1] == "__" and match[2].isidentifier() and match[2].islower() else match[2]
