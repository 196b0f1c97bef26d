"""What a memory asserts, as far as its wording shows. Cosines cannot tell: opposites are the closest."""

import re
from functools import lru_cache
from typing import NamedTuple

from hermit.search.query import is_filler
from hermit.search.terms import fold, term_of, tokens

_MAX_CHUNKS = 128

_CHANGE = re.compile(
    r"""\b(?:now|nowadays|no\ longer|any\ ?more|henceforth|going\ forward|as\ of|these\ days|after\ all
    |(?:allowed|permitted|enabled|supported|required|open|on|fine)\ again|back\ (?:on|off)|used\ to\ be
    |stop\ \w+ing|(?:is|are)\ (?:gone|obsolete|outdated|deprecated|retired)|end\ of\ life|in\ favou?r\ of
    |(?:we|we've|was|were|been|has|have|had|got)\ (?:\w+ly\ |just\ )?(?:VERB)
    |(?:since|after)\ the\ (?:\w+\ )?(?:rebrand|migration|rewrite|upgrade|move|switch|rename|redesign)
    |(?:VERB)\ (?:\S+\ ){0,3}?from\ (?:\S+\ ){1,4}?to|(?:migrated|switched|moved|upgraded|downgraded)\ to
    |instead(?!\ of)|replaces|supersedes
    |jetzt|nun|nicht\ mehr|ab\ sofort|ersetzt|umgestellt|ahora|ya\ no|cambiamos|migramos|agora|nao\ \w+\ mais
    |desormais|maintenant|dorenavant|n(?:e\ |')\w+\ plus|remplace\w?|adesso|non\ \w+\ piu|voortaan|niet\ meer
    |teraz|juz\ nie|artik|теперь|больше\ не|перешли|заменили|отказались|отныне)\b
    |(?:^|[:;.]\ )(?:VERB|update:|correction:)
    |改为|改用|改成|换成|不再|现在|迁移到|废弃|弃用|変更し|移行し|廃止|今後|이제|더\ 이상|변경했|전환""".replace(
        "VERB",
        "moved|migrated|switched|replaced|swapped|dropped|removed|renamed|changed|raised|lowered|increased"
        "|reduced|cut|bumped|upgraded|downgraded|reverted|reopened|retired|deprecated|abandoned|ditched|stopped"
        "|converted|rewritten|lifted|relaxed|discontinued|merged|split|shortened|extended|rebranded",
    ),
    re.VERBOSE,
)
_NEGATION = re.compile(
    r"""\b(?:no|not|never|cannot|avoid|stop|omit|skip|without|disabled?|forbidden|banned|prohibited|off|false
    |nicht|nie|niemals|keine?n?|nunca|nao|pas|jamais|non|mai|niet|не|нельзя|никогда|لا|לא)\b
    |n't\b|❌|不|禁止|避免|勿|ない|ません|않|금지""",
    re.VERBOSE,
)
_REJECTION = re.compile(
    r"(?:\b(?:no|not|never|avoid|stop|omit|over|instead of|rather than|statt|nicht|en vez de|au lieu de|вместо)"
    r"|n't) ((?:[^,.;:()—\n]|[.:(](?=\S)){1,80})"
)
_PRESCRIPTION = re.compile(
    r"\b(?:should|must|may|can be|always|never|prefer\w*|allowed|welcome|acceptable|fine|ok|okay|optional"
    r"|instead of|rather than|statt|mandatory|required?|forbidden|banned)\b|^(?:use|run|write|put|add|keep|do|don't|avoid|install|name)\b"
)
_IDLE = frozenset(["a", "an", "the", "is", "are", "be", "we", "our", "you", "please", "always", "must", "should", "also", "do", "that"])
_OPERATOR = re.compile(r"[<>≤≥≠]|!=|(?<!\w)-(?:\d|[A-Za-z]\b)")
_NUMBER_WORDS = frozenset(
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty", "thirty", "sixty", "once", "twice", "hourly", "daily", "nightly", "weekly", "monthly"]
)
_UNITS = "second minute hour day week month year ms kb mb gb percent"
# Any rule can be put with any of these, so they say nothing of its subject.
_PLAIN = """always never must may need require use used using run go goes keep kept done made live get via through
new now old longer instead change move replace switch stop please only every each rather"""
_EMPTY_TERMS = frozenset(map(term_of, f"{_UNITS} {_PLAIN}".split()))
_LABEL = re.compile(r"[^:\n]{1,80}:(?:\s+|$)")
_FILE = re.compile(r"(?:[\w.@-]*/)*[\w.-]*\w\.[a-z]{1,5}|(?:[\w.@-]+/)+[\w.@-]*")
_PUNCTUATION = ".,:;!?()[]{}<>\"'`*"


class Word(NamedTuple):
    term: int
    is_name: bool
    """A tool, a command or an identifier: written as code, or with a capital that grammar does not explain."""
    is_number: bool


class Claim(NamedTuple):
    words: list[Word]
    """Without filler, and without the headings that stand before it."""
    terms: frozenset[int]
    """With its headings."""
    wording: list[int]
    """All that could bear on its meaning, in order."""
    heading: str
    needs_heading: bool
    """It is little more than a value, such as an item of a list."""
    file: str | None
    """The file that it opens with, and so is a note on."""
    rejected: list[frozenset[int]]
    """The terms of each thing that it forbids or prefers another to."""
    negated: bool
    prescribes: bool
    tells_of_change: bool


def claim_of(text: str) -> Claim:
    text = fold(text).replace("’", "'")
    starts = [0]
    while len(starts) < 6 and (label := _LABEL.match(text, starts[-1])) and label.end() < len(text):
        starts.append(label.end())
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    body, (words, wording) = parts[-1].lower(), _read(parts[-1])
    labels = [_read(label)[0] for label in parts[:-1]]
    needs_heading = bool(labels) and len(topic(words)) < 2 and len(words) < 3
    if needs_heading:
        words = [word._replace(is_name=False) for word in labels[-1]] + words
        wording = [word.term for word in labels[-1]] + wording
    openings = (part.split(maxsplit=1)[0].strip(_PUNCTUATION) for part in reversed(parts) if part.strip())
    return Claim(
        words,
        frozenset(word.term for some in (words, *labels) for word in some),
        wording,
        text[: starts[-1]],
        needs_heading,
        next(filter(_FILE.fullmatch, openings), None),
        [frozenset(word.term for word in _read(found[1])[0]) for found in _REJECTION.finditer(body)],
        any(
            _NEGATION.search(part.lower())
            for part in parts[-2:]
            if part is parts[-1] or len(part.split()) <= 4
        ),
        bool(_PRESCRIPTION.search(body)),
        bool(_CHANGE.search(text.lower())),
    )


def topic(words: list[Word]) -> list[int]:
    return [word.term for word in words if not word.is_name and not word.is_number]


def _read(text: str) -> tuple[list[Word], list[int]]:
    """A text's words and its wording."""
    words, wording = [], []
    opens_sentence, in_code, previous = True, False, ""
    chunks = text.split()
    for chunk in chunks[:_MAX_CHUNKS]:
        bare = chunk.strip(_PUNCTUATION)
        is_marked = in_code or "`" in chunk or previous in ("use", "uses", "using")
        has_capital = bare[opens_sentence:] != bare[opens_sentence:].lower()
        for word, term, is_content, is_identifier in _words_of(bare[: 4 * _MAX_CHUNKS]):
            if word not in _IDLE:
                wording.append(term)
            if is_content:
                is_number = word[0].isdigit() or word in _NUMBER_WORDS
                words.append(
                    Word(term, (is_marked or has_capital or is_identifier) and not is_number, is_number)
                )
        if not chunk.isalpha():
            wording += map(hash, _OPERATOR.findall(chunk))
        in_code ^= chunk.count("`") % 2 == 1
        opens_sentence, previous = chunk[-1] in ".!?:#" or not bare, bare.lower()
    return words, wording + [hash(chunk) for chunk in chunks[_MAX_CHUNKS:]]


@lru_cache(maxsize=4096)
def _words_of(chunk: str) -> list[tuple[str, int, bool, bool]]:
    """Each word, its term, whether it says anything of a subject, and whether it is part of an identifier."""
    return [
        (
            word,
            term_of(word),
            not is_filler(word) and term_of(word) not in _EMPTY_TERMS,
            # In a script without spaces, a Latin word is a name.
            (bool(token.compounds) and not chunk.replace("-", "").isalpha())
            or (word.isascii() and not chunk.isascii()),
        )
        for token in tokens(chunk)
        for word in (token.compounds if token.compounds and chunk.isalpha() else token.words)
    ]
