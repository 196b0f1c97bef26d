"""The tools' arguments, and the flat schemas that every client accepts."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from hermit.memories.context import BUDGETS
from hermit.memories.memory import KINDS

Project = Annotated[
    str, Field(description="Repo or folder name, git remote, team/project, or @me (about the user)")
]
Kind = Annotated[str | None, Field(json_schema_extra={"enum": list(KINDS)})]
Model = Annotated[str | None, Field(description="Your model's name")]
Expires = Annotated[str | None, Field(description="Last valid date (YYYY-MM-DD), RFC 3339 time, or never")]


class Arguments(BaseModel):
    """Clients send `"true"` for true and `"890"` for 890, which pydantic's lax mode takes."""

    model_config = ConfigDict(defer_build=True)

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


class Remember(Arguments):
    project: Project
    text: Annotated[str, Field(description="One self-contained statement, up to 2000 characters")]
    kind: Kind = None
    pinned: bool | None = None
    model: Model = None
    replaces: Annotated[str | None, Field(description="Id of the memory this corrects")] = None
    expires: Expires = None


class Recall(Arguments):
    query: str
    project: Annotated[str | None, Field(description="Omit to search all")] = None
    kind: Kind = None
    limit: int | None = None


class Update(Arguments):
    id: str
    text: str | None = None
    kind: Kind = None
    pinned: bool | None = None
    model: Model = None
    expires: Expires = None
    version: Annotated[int | None, Field(description="Fail unless it is still at this version")] = None


class Forget(Arguments):
    id: str


class Projects(Arguments):
    pass


class Import(Arguments):
    project: Project
    text: Annotated[str, Field(description="The file's contents, up to 200 KB")]
    filename: str | None = None
