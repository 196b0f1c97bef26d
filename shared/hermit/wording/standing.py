"""Whether a text is a standing rule, judged by its wording alone. docs/delivery.md gives the reasoning."""

import re
from string import punctuation
from typing import NamedTuple

from hermit.wording.directives import heads_bans
from hermit.wording.sentences import sentences

ELLIPSIS = "…"
MOST_PROMISE = 8

_MAX_LABELS = 3
_SHORT_LEAD_IN = 30
_TERSE = 10
_LONGEST_HEADING = 60
_LONGEST_LABEL = 620
_LONG_RULE = 200
_SHORTEST_CLAUSE = 40


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BANS = _words(
    "never don't dont don'ts forbidden prohibited banned disallowed mustn't "
    "nie niemals verboten verbot jamais interdit nunca prohibido proibido vietato нельзя никогда запрещено"
)
_WARNINGS = _words("avoid instead rather shouldn't vermeide vermeiden kein keine évitez éviter evita evite")
_DUTIES = _words(
    "always must mandatory required enforced immer muss müssen toujours doit doivent siempre sempre debe "
    "deben deve всегда обязательно должен должны"
)
_ADVICE = _words("should only prefer every all ensure requires require needs before after unless soll nur")
_CHECKS = _words(
    "test tests lint linter linters linting format formatting formatter fmt build typecheck check checks "
    "clippy pytest ruff mypy pyright eslint prettier tsc vet vitest jest rspec rubocop verify"
)
_STAKES = _words(
    "commit commits committing push pushing pr prs branch merge dependency dependencies secret secrets "
    "credentials generated regenerate changelog changeset migration migrations compatibility breaking "
    "production public ci coverage imports types naming"
)
_RULING = _words(
    "rule rules convention conventions style standards guidelines policy workflow important critical "
    "principles practices requirements constraints boundaries quality checklist gotchas pitfalls safety "
    "security philosophy règles reglas правила"
)
_DESCRIBING = _words(
    "overview architecture structure layout features components directories files modules reading resources "
    "references links troubleshooting failures debugging example examples roadmap history stack models"
)
_ORDERS = _words(
    "use run keep write add follow prefer put make ensure include update create read check ask treat place "
    "name pass mark document leave stay work implement preserve define import export return throw commit "
    "omit remove match respect reuse handle validate wrap log call set start stop test format no"
)
_CONDITIONS = _words("if when for to see")
_BAN_PHRASE = re.compile(r"(?:do|must|should|may) not\b|, not |\buse [^.]{1,40} not ")
_DUTY_PHRASE = re.compile(
    r"\b[Bb]efore (?:you )?(?:commit|push|submit|merg|finish|marking|declaring|reporting|opening|every|any)"
    r"|\b[Aa]fter (?:every|each|any|making|finishing)\b|\b(?:IMPORTANT|CRITICAL):"
)
_BAN_ABROAD = re.compile("禁止|不要|严禁|不得|不能|避免|しない|금지|마세요|[❌🚫⛔]")
_DUTY_ABROAD = re.compile("必须|务必|始终|确保|要求|保持|必ず|必須|こと|반드시|항상")
_RULING_ABROAD = re.compile("规范|规则|约定|原则|規約|規則|ルール|규칙|컨벤션|regeln|richtlinien|prinzipien")
_SHOUTED = re.compile(r"\b(?:NEVER|NOT|MUST|ALWAYS|ONLY|IMPORTANT|CRITICAL|MANDATORY|FORBIDDEN|REQUIRED)\b")
_RUNNERS = (
    "npm npx pnpm yarn bun bunx deno uv uvx poetry pdm hatch tox nox pytest ruff mypy pyright cargo mvn mvnw "
    "gradle gradlew sbt dotnet rake composer phpunit cmake ctest bazel mise nx turbo eslint tsc xcodebuild "
    "golangci-lint pre-commit"
)
# Also ordinary words, so they count only when set as code or followed by a check.
_PLAIN_RUNNERS = "make just go task mix swift flutter dart bundle python python3 node php zig docker git"
_RUNNER_WORDS = _words(_RUNNERS)
_COMMAND = re.compile(
    rf"[`\n](?:\w+=\S+ )*(?:(?:{'|'.join((_RUNNERS + ' ' + _PLAIN_RUNNERS).split())})\b(?![./-])"
    r"|(?:\./|scripts?/|bin/)[\w./-]+(?<!\.md)(?<!/)(?![\w./-]))[^`\n#]*"
    rf"|\b(?:{'|'.join(_PLAIN_RUNNERS.split())}) (?:test|lint|build|check|fmt|format|vet)\b"
)
_WORD = re.compile(r"[^\W_]+(?:'t\w?)?")
_LABEL = re.compile(r"(?:[^:`\n]++|`[^`\n]*+`|:(?=\S))++:[ \n](?=\s*\S)")
_OPENS_WITH_BAN = re.compile(r"\W*(?:never|do not|don['’]t|avoid|no)\b", re.I)
_QUALIFIES = re.compile(
    r"\b(?:unless|except\w*|exempt|however|otherwise|skip|avoid)\b|^(?:but|only)\b|\bonly (?:if|when|for)\b",
    re.I,
)
_PUNCTUATION_TO_SPACE = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_PROMISES = {
    word.encode(): points
    for words, points in (
        (_STAKES | _CHECKS | _RULING | _WARNINGS | _words(_PLAIN_RUNNERS), 1),
        (_DUTIES | _RUNNER_WORDS | {"not"}, 2),
        (_BANS | {"don"}, 3),
    )
    for word in words
}


class Standing(NamedTuple):
    weight: float
    """Each step of one makes it about e times likelier that every session needs the text."""
    why: str


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def split_labels(text: str, most: int = _MAX_LABELS) -> tuple[tuple[str, ...], str]:
    """The headings and lead-ins before an imported rule, each with its colon, and the rule itself."""
    labels: list[str] = []
    start = 0
    while len(labels) < most and (label := _LABEL.match(text, start)):
        # A line under `Never:` says the opposite without it, so so short a lead-in is not worth sharing.
        is_short_ban = len(label[0]) <= _SHORT_LEAD_IN and heads_bans(label[0])
        if len(label[0]) > _LONGEST_LABEL or (is_short_ban and not _OPENS_WITH_BAN.match(text, label.end())):
            break
        labels.append(label[0])
        start = label.end()
    return tuple(labels), text[start:]


def commands_in(text: str) -> list[str]:
    return [command.strip("`\n ") for command in _COMMAND.findall(text)]


def promise(text: str) -> int:
    """A rough `weigh`, several times quicker, which picks those worth weighing out of a large project."""
    words = text.lower().encode().translate(_PUNCTUATION_TO_SPACE).split()
    points = sum(map(_PROMISES.__getitem__, _PROMISES.keys() & words))
    if not text.isascii() and (_BAN_ABROAD.search(text) or _DUTY_ABROAD.search(text)):
        points += 3
    return max(min(points - len(text) // _LONG_RULE, MOST_PROMISE), 0)


def weigh(text: str) -> Standing:
    labels, rule = split_labels(text)
    # A lead-in can make its items bans or musts. What else it says is not theirs.
    whole = set(words_of(text))
    bans, binds = _bans(text, whole), _binds(text, whole)
    short_labels = [label for label in labels if len(label) <= _LONGEST_HEADING]
    words = set(words_of("".join(short_labels) + rule))
    topic = set(words_of("".join(short_labels[:1])))
    openers = {part.lstrip("✅ ").partition(" ")[0].lower() for part in (*short_labels[1:], rule)}
    commands = " ".join(commands_in(text[-len(rule) - 1 :]))
    runs = bool(commands or words & _RUNNER_WORDS)
    orders, is_code = bool(openers & _ORDERS), bool(commands) and ("`" in rule or "\n" in text)
    # A longer sentence that merely names a tool tells something about it, and not how to run it.
    shows_how = runs and (is_code or orders or len(words) <= _TERSE)
    checks = shows_how and not _CHECKS.isdisjoint(words_of(commands) if commands else words)
    weight = (
        (1.4 if bans else 0.6 if words & _WARNINGS else 0)
        + (1.1 if binds else 0.4 if words & _ADVICE else 0) * (0.5 if bans else 1)
        + 0.6 * bool((bans or binds) and _SHOUTED.search(text))
        + (2.0 if checks else 0.5 * runs + 0.4 * bool(words & _CHECKS))
        + 0.3 * min(len(words & _STAKES), 2)
        + 0.5 * orders
        + (
            0.5
            if topic & _RULING or _RULING_ABROAD.search("".join(topic))
            else -0.4
            if topic & _DESCRIBING
            else 0
        )
        # A line that opens with a name is an entry in a glossary or a map.
        - 0.5 * (not runs and any(opener.startswith("`") for opener in openers))
        - 0.3 * bool(openers & _CONDITIONS)
        - 1.0 * (rule.endswith("?") or "Example: " in labels)
    )
    why = "a ban" if bans else "how to build or check" if checks else "a must" if binds else "a convention"
    return Standing(round(weight, 2), f"Standing rule: {why}")


def gist(rule: str) -> str:
    """A long rule without its explanations. Whatever forbids, obliges or makes an exception stays."""
    if len(rule) <= _LONG_RULE or "\n" in rule:
        return rule
    kept: list[str] = []
    for sentence in sentences(rule):
        if not kept or _directs(sentence):
            kept += _without_aside(sentence.strip())
        elif kept[-1] != ELLIPSIS:
            kept.append(ELLIPSIS)
    short = " ".join(kept)
    return short if len(short) < 0.8 * len(rule) else rule


def _without_aside(sentence: str) -> list[str]:
    clause, _, aside = sentence.partition(" — ")
    is_closed = not clause.count("`") % 2 and clause.count("(") == clause.count(")")
    # After a condition, or a second dash, the sentence's point may be still to come.
    goes_on = clause.partition(" ")[0].lower() in _CONDITIONS or re.search(" — [^A-Z]", aside)
    if aside and len(clause) >= _SHORTEST_CLAUSE and is_closed and not goes_on and not _directs(aside):
        return [clause, ELLIPSIS]
    return [sentence]


def _directs(sentence: str) -> bool:
    words = set(words_of(sentence))
    marked = _QUALIFIES.search(sentence) or _COMMAND.search(sentence)
    return bool(marked) or _bans(sentence, words) or _binds(sentence, words)


def _bans(text: str, words: set[str]) -> bool:
    return bool(
        words & _BANS
        or ("not" in words and _BAN_PHRASE.search(text.lower()))
        or (not text.isascii() and _BAN_ABROAD.search(text))
    )


def _binds(text: str, words: set[str]) -> bool:
    return bool(
        words & _DUTIES or _DUTY_PHRASE.search(text) or (not text.isascii() and _DUTY_ABROAD.search(text))
    )
