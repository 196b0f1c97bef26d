"""Removes characters that a person reviewing a memory cannot see but a model or a terminal acts on."""

import re
from functools import cache

# Control characters and Unicode's Default_Ignorable_Code_Point set, with the annotation marks.
_HIDDEN = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_EMOJI = r"[\xa9\xae\u203c\u2049\u2122\u2139\u2190-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
# Arabic, Syriac, N'Ko, the Indic scripts, Tibetan, Myanmar, Khmer and Mongolian.
_JOINING = r"[\u0620-\u0dff\u0f00-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
# Thai, Lao, Myanmar and Khmer mark the end of a word with a zero-width space.
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17b3\u17b6-\u17ff]"
_IDEOGRAPH = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"

# Tag characters mirror ASCII, so only the three flags that Unicode recommends may use them.
_FLAG_TAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region) for region in ("gbeng", "gbsct", "gbwls")
)

# Each allowance needs a visible neighbour that it really changes, so none can be repeated into a run.
_MEANINGFUL = "|".join(
    (
        rf"(?<={_EMOJI})\ufe0f?\u200d(?={_EMOJI})",
        rf"(?<={_EMOJI})[\ufe0e\ufe0f]",
        r"(?<=[0-9#*])\ufe0f(?=\u20e3)",
        rf"(?<=\U0001f3f4)(?:{_FLAG_TAGS})\U000e007f",
        rf"(?<={_JOINING})[\u200c\u200d]",
        rf"(?<={_UNSPACED})\u200b(?={_UNSPACED})",
        r"(?<=[\u1820-\u18af])[\u180b-\u180f]",
    )
)
_GLYPH_VARIANT = (
    rf"(?<={_IDEOGRAPH})[\ufe00-\ufe02\U000e0100-\U000e011f]|(?<=[\u1000-\u109f\u2200-\u22ff])\ufe00"
)
# A glyph variant could carry a letter of a hidden message. Real text needs a few, for names.
_VARIANTS_PER_LINE = 8

_ANY_HIDDEN = re.compile(_HIDDEN)


@cache
def _hidden_run() -> re.Pattern[str]:
    """Compiled on first use: its wide ranges are slow to compile, and most text has nothing hidden."""
    return re.compile(rf"(?={_HIDDEN})(?:(?P<kept>{_MEANINGFUL})|(?P<variant>{_GLYPH_VARIANT}))?{_HIDDEN}*")


def strip_invisible(text: str) -> str:
    """Drop hidden and control characters, except line ends, tabs and those a script or an emoji needs."""
    if not _ANY_HIDDEN.search(text):
        return text
    return "\n".join(_strip_line(line) for line in text.split("\n"))


def _strip_line(line: str) -> str:
    variants = 0

    def what_stays(run: re.Match[str]) -> str:
        nonlocal variants
        if run["variant"]:
            variants += 1
            return run["variant"] if variants <= _VARIANTS_PER_LINE else ""
        return run["kept"] or ""

    return _hidden_run().sub(what_stays, line)
