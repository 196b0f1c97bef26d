"""Guesses a rule's kind from its words. The keywords are English; other text is a `file` or a `fact`."""

import re
from functools import lru_cache

from hermit.wording.directives import is_order
from hermit.wording.paths import is_path, mentions_in

KINDS = ("fact", "decision", "file", "preference", "note", "lesson", "procedure")

_DECISION = re.compile(
    r"\b(?:we(?:['’]ve| have)? (?:chose|chosen|picked|opted|switched|moved|migrated|agreed|went with|"
    r"settled on|adopted|standardi[sz]ed|"
    r"use\b[^.]{1,80}\b(?:since|so that|instead of|rather than|over|not))|"
    r"decided|(?:was|were) chosen|chose|switched (?:to|from))\b|^decision:"
)
_CHOICE = re.compile(r"\b(?:we|our|use[sd]?|using|chosen|picked|pinned|built|runs? on|stays?)\b")
_DECISION_HEADING = re.compile(r"\b(?:decisions?|adrs?)(?::|$)")
_TASTE = re.compile(
    r"\b(?:prefer(?:s|red|ably)?|favou?rs?|(?:dis)?likes (?:to|\w+)|indent\w*|tabs|\d[ -]spaces?|semicolons?|"
    r"(?:single|double) quotes|trailing commas?|line length|(?:camel|pascal|snake|kebab)[ _-]?case|"
    r"concise|terse|tone|emojis?|apolog\w+|(?:american|british) (?:english|spelling))\b"
)
_STYLE_HEADING = re.compile(
    r"\b(?:styles?|styling|tone|voice|conventions?|formatting|naming|preferences?|tooling|linting|"
    r"communication|(?:coding|code) standards)\b"
)
_TOOLING = re.compile(
    r"\b(?:p?npm|npx|yarn|bun|uv|pip|poetry|cargo|gradle|maven|ruff|mypy|eslint|prettier|biome|gofmt|pytest|"
    r"jest|vitest|git|rebase|commits?|lint\w*|format\w*|comments?|docstrings?|naming|imports?|"
    r"type hints|style)\b"
)
_STANDING_ORDER = re.compile(r"(?:^|: )\W{0,3}(?:always|never|avoid|don['’]t|do not|use|utili[sz]e)\b")
_MODAL = re.compile(r"\b(?:must|should|always|never)\b")


def guess_kind(context: str, body: str) -> str:
    """In the order of the product's rules: decision, preference, file, otherwise fact."""
    names_path, body = any(is_path(mention.written) for mention in mentions_in(body)), body.lower()
    under_decisions, under_style, under_order = _read_context(context)
    if under_decisions or _DECISION.search(body) or ("because" in body and _CHOICE.search(body)):
        return "decision"
    if _TASTE.search(body):
        return "preference"
    if names_path:
        return "file"
    if under_style or under_order or _STANDING_ORDER.search(body):
        return "preference"
    return "preference" if (is_order(body) or _MODAL.search(body)) and _TOOLING.search(body) else "fact"


@lru_cache(maxsize=1)
def _read_context(context: str) -> list[bool]:
    context = context.lower().replace("_", " ")
    return [bool(each.search(context)) for each in (_DECISION_HEADING, _STYLE_HEADING, _STANDING_ORDER)]
