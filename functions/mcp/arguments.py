"""The tools' arguments, and the flat schemas that every client accepts."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from hermit.delivery.selection import MAX_PATHS
from hermit.delivery.start.context import BUDGETS
from hermit.globs import MAX_GLOBS
from hermit.guards.forms import MAX_GUARDS
from hermit.memories.memory import KINDS

from ..common.validation import AtMost

Project = Annotated[
    str, Field(description="Repo or folder name, git remote, team/project, or @me (about the user)")
]
Kind = Annotated[str | None, Field(json_schema_extra={"enum": list(KINDS)})]
Model = Annotated[str | None, Field(description="Your model's name")]
Expires = Annotated[str | None, Field(description="Last valid date (YYYY-MM-DD), RFC 3339 time, or never")]
Paths = Annotated[
    str | list[str] | None,
    AtMost(MAX_GLOBS),
    Field(description="Globs it applies to, comma-separated; * for all"),
]
Guard = Annotated[
    str | list[str] | None,
    AtMost(MAX_GUARDS),
    Field(
        description="Stops an agent about to break this rule. One per line, like:\n"
        "run git push --force*\nrun pytest without uv run\nrun git commit before make test\n"
        "edit gen/**\nwrite console.log("
    ),
]
Branch = Annotated[str | None, Field(description="Current git branch, for handoffs")]

# An id of eight digits, or a search for 404, may arrive as a number.
_AS_TEXT = Field(coerce_numbers_to_str=True)

# What models put in an optional argument that they mean to leave out.
BLANK_WORDS = ("null", "none", "undefined")


class Arguments(BaseModel):
    """Clients send `"true"` for true and `"890"` for 890, which pydantic's lax mode takes."""

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def meant(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments under their own names, without those that were only filled in."""
        return {name: value for name, value in given.items() if not cls._is_blank(name, value)}

    @classmethod
    def _is_blank(cls, name: str, value: object) -> bool:
        if name not in cls.model_fields:
            return False
        if cls.model_fields[name].is_required():
            return value is None or (value == "" and name != "text")
        word = value.strip().lower() if isinstance(value, str) else value
        if name in ("limit", "version", "max_tokens", "expires", "since") and word in (0, "0"):
            return True
        # Programmers do search for "null", and `none` is how guards are cleared.
        is_meant = name == "query" or (name, word) == ("guard", "none")
        return word in (None, "", "[]", [], {}) or (word in BLANK_WORDS and not is_meant)

    @classmethod
    def flat_schema(cls) -> dict[str, Any]:
        """One plain type per property: some model APIs refuse `anyOf` and nullable types."""
        schema = cls.model_json_schema()
        properties = {
            name: {"type": field.get("anyOf", [field])[0]["type"]}
            | {word: field[word] for word in ("enum", "description") if word in field}
            for name, field in schema["properties"].items()
        }
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties} | required


class Context(Arguments):
    project: Project
    max_tokens: int | None = None
    budget: Annotated[str | None, Field(json_schema_extra={"enum": list(BUDGETS)})] = None
    task: Annotated[str | None, Field(description="What you are about to do")] = None
    paths: Annotated[
        str | list[str] | None, AtMost(MAX_PATHS), Field(description="Files in hand, comma-separated")
    ] = None
    branch: Branch = None


class Remember(Arguments):
    project: Project
    text: Annotated[str, Field(description="One self-contained statement, up to 2000 characters")]
    kind: Kind = None
    pinned: bool | None = None
    model: Model = None
    replaces: Annotated[str | None, _AS_TEXT, Field(description="Id of the memory this corrects")] = None
    expires: Expires = None
    paths: Paths = None
    guard: Guard = None
    handoff: Annotated[bool | None, Field(description="Where unfinished work stands; replaces your last")] = (
        None
    )
    branch: Branch = None


class Recall(Arguments):
    query: Annotated[str | None, _AS_TEXT, Field(description="Words or an id; omit for the newest")] = None
    project: Annotated[str | None, Field(description="Omit to search all")] = None
    kind: Kind = None
    limit: int | None = None
    since: Annotated[str | None, Field(description="Only from this date on (YYYY-MM-DD)")] = None


class Update(Arguments):
    id: Annotated[str, _AS_TEXT]
    text: str | None = None
    kind: Kind = None
    pinned: bool | None = None
    model: Model = None
    expires: Expires = None
    version: Annotated[int | None, Field(description="Fail unless it is still at this version")] = None
    paths: Paths = None
    guard: Annotated[Guard, Field(description="As in hermit_remember; replaces all; none clears")] = None


class Forget(Arguments):
    id: Annotated[str, _AS_TEXT]


class Projects(Arguments):
    pass


class Import(Arguments):
    project: Project
    text: Annotated[str, Field(description="The file's contents, up to 200 KB")]
    filename: str | None = None
    dry_run: bool | None = None
    commands: Annotated[bool | None, Field(description="Keep shell blocks too")] = None

    @classmethod
    def meant(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """A dry run that is taken for a real one saves and charges, so any spelling of it counts."""
        spellings = [name for name in given if name.lower() in ("dry_run", "dryrun", "dry-run")]
        dry_run = next((given[name] for name in spellings if given[name]), None)
        others = {name: value for name, value in given.items() if name not in spellings}
        return super().meant(others | {"dry_run": dry_run})
