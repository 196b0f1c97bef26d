"""What was wrong with a request's fields, in words for the caller."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, core_schema

from hermit.errors import HermitError, InvalidRequest

_PLACES = ("body", "query", "path", "header")
_UNION_MEMBERS = ("str", "list[str]")
_WORDING = {
    "missing": "is required",
    "string_unicode": "holds a lone surrogate, which is not valid Unicode",
}


@dataclass(frozen=True)
class AtMost:
    """Annotates a list or a mapping, which is then refused by its count before any item is looked at."""

    count: int
    refusal: type[HermitError] = InvalidRequest

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_before_validator_function(self._counted, handler(source))

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core)
        for choice in schema.get("anyOf", [schema]):
            if word := {"array": "maxItems", "object": "maxProperties"}.get(choice.get("type")):
                choice[word] = self.count
        return schema

    def _counted(self, given: object, info: core_schema.ValidationInfo) -> object:
        if isinstance(given, list | dict) and len(given) > self.count:
            field = to_camel(info.field_name or "")
            raise self.refusal(f"`{field}` holds at most {self.count:,} at once; this has {len(given):,}.")
        return given


def refusal_for(errors: Sequence[Mapping[str, Any]], note: str = "") -> InvalidRequest:
    """Names each field and its fault. The value is never repeated, as it may be a secret."""
    faults = []
    for error in errors[:3]:
        place = [str(part) for part in error["loc"] if part not in _UNION_MEMBERS]
        field = ".".join(place[1:] if len(place) > 1 and place[0] in _PLACES else place)
        fault = _WORDING.get(error["type"]) or str(error["msg"]).removeprefix("Input ").removeprefix(
            "String "
        )
        faults.append((field, fault))
    listed = "; ".join(f"`{field}` {fault}" for field, fault in faults)
    return InvalidRequest(f"{listed}.{note}", field=faults[0][0])


def shown_names(names: Iterable[str]) -> list[str]:
    """A few of the names that a caller made up, in a form that is safe to repeat."""
    plain = {re.sub(r"[^\w.-]", "?", name[:40]) for name in islice(names, 1000)}
    return sorted(plain)[:20]
