"""Whether a text is a standing rule, judged by its wording alone.

The weights are log odds of being among a rules file's most needed rules, rounded from the fit in
`benchmarks/delivery.py`. A cue that does not help the repository that is left out has no place here.
"""

import re
from typing import NamedTuple

from hermit.wording.directives import BANS, MUSTS, SHOULDS, WARNINGS, is_ban, is_must, is_order
from hermit.wording.sentences import points_back, split_labels
from hermit.wording.vocabulary import Vocabulary, words_of

MOST_PROMISE = 3
LONGEST_HEADING = 60

_SOFT = WARNINGS | SHOULDS
CHECKS = Vocabulary("""
test tests lint format fmt build typecheck check clippy pytest ruff mypy pyright eslint tsc vet verify
""")
_RULING = Vocabulary("""
rule rules convention conventions style standards guidelines policy workflow important critical principles
practices requirements constraints quality checklist gotchas pitfalls security regeln règles reglas правила
规范 规则 约定 原则 要求 規約 規則 ルール 方針 原則 制約 重要 注意 品質 규칙
""")
_RUNNERS = (
    "npm npx pnpm yarn bun bunx deno uv uvx poetry pdm hatch tox nox pytest ruff mypy pyright cargo mvn mvnw "
    "gradle gradlew sbt dotnet rake composer phpunit cmake ctest bazel mise nx turbo eslint tsc xcodebuild "
    "make just go task mix swift flutter dart bundle python python3 node php zig docker git golangci-lint "
    "pre-commit"
).replace(" ", "|")
# Many runners are ordinary words too, so they count only when set as code or followed by a check.
_COMMAND = re.compile(
    rf"[`\n](?:\w+=\S+ )*(?:(?:{_RUNNERS})\b(?![./-])|(?:\./|scripts?/|bin/)[\w./-]+(?<!\.md)(?<!/)"
    rf"(?![\w./-]))[^`\n#]*"
    rf"|\b(?:{_RUNNERS}) (?:run )?(?:test|lint|build|check|fmt|format|vet)\b(?! \w+ (?:is|are) )"
    r"|\b(?:with|[Uu]se|[Rr]un) (?:pytest|ruff|mypy|eslint|vitest|jest)\b"
)
_SHOUTED = re.compile(r"\b(?:NEVER|NOT|MUST|ALWAYS|ONLY|IMPORTANT|CRITICAL|MANDATORY|FORBIDDEN|REQUIRED)\b")
_BINDING = MUSTS | CHECKS


class Cues(NamedTuple):
    """What a text's wording shows. `WEIGHTS` has the same shape."""

    forbids: float
    obliges: float
    advises: float
    orders: float
    has_command: float
    runs_check: float
    shouts: float
    under_rules: float
    opens_with_name: float
    """An entry in a glossary or a map."""

    @property
    def weight(self) -> float:
        return sum(cue * weight for cue, weight in zip(self, WEIGHTS, strict=True))

    @property
    def is_firm(self) -> bool:
        return bool(self.forbids or self.obliges or self.runs_check)

    @property
    def directs(self) -> bool:
        return self.is_firm or bool(self.advises or self.orders or self.has_command)

    @property
    def why(self) -> str:
        kinds = {"a ban": self.forbids, "how to build or check": self.runs_check, "a must": self.obliges}
        return f"Standing rule: {next(filter(kinds.get, kinds), 'a convention')}"


WEIGHTS = Cues(0.5, 0.7, 0.45, 0.25, 0.3, 0.55, 0.6, 0.25, -0.7)


def cues_in(text: str) -> Cues:
    labels, rule = split_labels(text)
    if points_back(rule) or any(label.startswith("Why ") for label in labels):
        # An explanation is no rule, however firm the heading above it.
        labels, text = (), rule
    # A lead-in can make its items bans or musts. What else it says is not theirs.
    own = [*(label for label in labels if len(label) <= LONGEST_HEADING), rule]
    commands = " ".join(commands_in(text[-len(rule) - 1 :]))
    # Neither a purpose nor a question advises.
    advises = _SOFT.found_in("".join(own).replace("to avoid", "")) and not rule.rstrip('"').endswith("?")
    return Cues(
        forbids=is_ban(text),
        obliges=is_must(text),
        advises=advises or words_of(rule[:6])[:1] in (["all"], ["every"], ["only"]),
        orders=any(map(is_order, own[1:] or own)),
        has_command=bool(commands),
        runs_check=CHECKS.found_in(commands),
        shouts=bool(_SHOUTED.search(text)),
        under_rules=_RULING.found_in("".join(labels[:1])),
        opens_with_name=rule.startswith("`") and not commands,
    )


def commands_in(text: str) -> list[str]:
    return [command.strip("`\n ") for command in _COMMAND.findall(text)]


def promise(text: str) -> int:
    """A rough weight, several times quicker, which picks those worth weighing out of a large project."""
    if not text.isascii():
        return 2 * BANS.found_in(text) + _BINDING.found_in(text)
    words = set(words_of(text))
    return 2 * ("not" in words or not BANS.words.isdisjoint(words)) + (not _BINDING.words.isdisjoint(words))
