"""How much a project keeps in sync, as its record is one stored item. The command line checks this too."""

from collections.abc import Iterable

from hermit.errors import TooLarge

MAX_RULES = 10_000
MAX_SOURCES = 1000


def check_counts(rules_of_each_file: Iterable[int]) -> None:
    counts = [count for count in rules_of_each_file if count]
    if sum(counts) > MAX_RULES or len(counts) > MAX_SOURCES:
        raise too_many_rules()


def too_many_rules() -> TooLarge:
    return TooLarge(
        f"A project keeps up to {MAX_RULES:,} rules from {MAX_SOURCES:,} files in sync, and fewer if their "
        "names and scopes are long. Nothing was saved. Forget a source, or import without syncing."
    )
