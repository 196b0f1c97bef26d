"""What was wrong with a request's fields, in words for the caller."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

_PLACES = ("body", "query", "path", "header")
_UNION_MEMBERS = ("str", "list[str]")
_WORDING = {
    "missing": "is required",
    "string_unicode": "holds a lone surrogate, which is not valid Unicode",
}


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """Names each field and its fault. The value is never repeated, as it may be a secret."""
    faults = []
    for error in errors[:3]:
        place = [str(part) for part in error["loc"] if part not in _UNION_MEMBERS]
        field = ".".join(place[1:] if len(place) > 1 and place[0] in _PLACES else place)
        fault = _WORDING.get(error["type"]) or str(error["msg"]).removeprefix("Input ").removeprefix(
            "String "
        )
        faults.append(f"`{field}` {fault}")
    return "; ".join(faults) + "."


def shown_names(names: Iterable[str]) -> list[str]:
    """A few of the names that a caller made up, in a form that is safe to repeat."""
    plain = {re.sub(r"[^\w.-]", "?", name[:40]) for name in islice(names, 1000)}
    return sorted(plain)[:20]
