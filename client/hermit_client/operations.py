"""What a client can do, written once. Each method is a plan, which `Hermit` runs and `AsyncHermit` awaits."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, overload
from urllib.parse import quote

from hermit.errors import InvalidRequest
from hermit.projects.names import parse_name
from hermit_client.exchange import Items, Pages, Plan, Server
from hermit_client.results import Context, Imported, Json, Memory, Project, Saved

if TYPE_CHECKING:
    from hermit_client.clients import AsyncHermit, Hermit

P = ParamSpec("P")
T = TypeVar("T")

_PAGE_SIZE = 200
_FIELDS = {"text", "kind", "pinned", "paths", "expires", "replaces", "handoff", "model", "guards", "branch"}


def _bound(plan: Callable[..., Any], client: Any, runner: str) -> Any:
    def method(*arguments: object, **named: object) -> Any:
        return getattr(client, runner)(plan(client, *arguments, **named))

    return plan if client is None else update_wrapper(method, plan.__get__(client))


class _Call(Generic[P, T]):
    def __init__(self, plan: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        self._plan = plan

    @overload
    def __get__(self, client: "Hermit", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: "AsyncHermit", owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return _bound(self._plan, client, "_run")


class _Listing(Generic[P, T]):
    def __init__(self, plan: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        self._plan = plan

    @overload
    def __get__(self, client: "Hermit", owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: "AsyncHermit", owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return _bound(self._plan, client, "_iterate")


class Operations:
    _server: Server

    @_Call
    def remember(
        self,
        project: str,
        text: str,
        *,
        kind: str | None = None,
        pinned: bool | None = None,
        paths: Sequence[str] | None = None,
        expires: date | str | None = None,
        replaces: str | None = None,
        guards: Sequence[str] | None = None,
        handoff: bool | None = None,
        branch: str | None = None,
        model: str | None = None,
        team: str | None = None,
        idempotency_key: str | None = None,
    ) -> Plan[Saved]:
        """Saves one memory. Give `idempotency_key` to make a repeat safe across runs of your program too."""
        fields = {"text": text, "kind": kind, "pinned": pinned, "paths": paths, "expires": expires}
        fields |= {
            "replaces": replaces,
            "guards": guards,
            "handoff": handoff,
            "branch": branch,
            "model": model,
        }
        address = project_path(project, team, "memories")
        return Saved.from_json(
            (yield from self._server.document("POST", address, "memory", fields, idempotency_key))
        )

    @_Call
    def remember_many(
        self, project: str, memories: Iterable[str | Mapping[str, object]], *, team: str | None = None
    ) -> Plan[list[Saved]]:
        """Saves up to 30, all or none. Each is a text, or the fields of `remember`."""
        listed = [{"text": each} if isinstance(each, str) else dict(each) for each in _many(memories)]
        if unknown := {name for each in listed for name in each} - _FIELDS:
            raise InvalidRequest(f"A memory has no field `{min(map(str, unknown))}`. None was saved.")
        address = project_path(project, team, "batch")
        reply = yield from self._server.document("POST", address, "results", {"memories": listed})
        return list(map(Saved.from_json, reply["results"]))

    @_Call
    def get(self, id: str) -> Plan[Memory]:
        return Memory.from_json(
            (yield from self._server.document("GET", _memory_path(id), "memory", {}))["memory"]
        )

    @_Call
    def update(
        self,
        id: str,
        *,
        text: str | None = None,
        kind: str | None = None,
        pinned: bool | None = None,
        paths: Sequence[str] | None = None,
        expires: date | str | None = None,
        guards: Sequence[str] | None = None,
        model: str | None = None,
        version: int | None = None,
    ) -> Plan[Memory]:
        """With `version`, raises `Conflict` if someone has changed the memory since."""
        fields = {"text": text, "kind": kind, "pinned": pinned, "paths": paths, "expires": expires}
        fields |= {"guards": guards, "model": model}
        reply = yield from self._server.document(
            "PATCH", _memory_path(id), "memory", fields | {"version": version}
        )
        return Memory.from_json(reply["memory"])

    @_Call
    def history(self, id: str) -> Plan[list[Memory]]:
        """Its versions, newest first."""
        reply = yield from self._server.document("GET", f"{_memory_path(id)}/history", "versions", {})
        return list(map(Memory.from_json, reply["versions"]))

    @_Call
    def forget(self, id: str) -> Plan[None]:
        yield from self._server.erase("DELETE", _memory_path(id), {})

    @_Call
    def forget_many(self, project: str, ids: Iterable[str], *, team: str | None = None) -> Plan[None]:
        """Erases up to 30 memories of one project, all or none."""
        yield from self._server.erase("POST", project_path(project, team, "forget"), {"ids": _many(ids)})

    @_Call
    def recall(
        self,
        query: str = "",
        project: str | None = None,
        *,
        kind: str | None = None,
        limit: int = 10,
        pinned: bool | None = None,
        since: date | str | None = None,
        source: str | None = None,
        model: str | None = None,
        team: str | None = None,
    ) -> Plan[list[Memory]]:
        """The best matches, in one project or in all."""
        if team and project is None:
            raise InvalidRequest("`team` needs a `project`.")
        address = "/memories" if project is None else project_path(project, team, "memories")
        fields = {"kind": kind, "pinned": pinned, "since": since, "source": source, "model": model}
        reply = yield from self._server.document(
            "GET", address, "memories", {"q": query, "limit": limit, **fields}
        )
        return list(map(Memory.from_json, reply["memories"]))

    @_Listing
    def memories(
        self,
        project: str,
        *,
        kind: str | None = None,
        pinned: bool | None = None,
        since: date | str | None = None,
        source: str | None = None,
        model: str | None = None,
        team: str | None = None,
    ) -> Pages[Memory]:
        """Newest first, for one read a page of 200."""
        fields = {"kind": kind, "pinned": pinned, "since": since, "source": source, "model": model}
        return self._pages(
            project_path(project, team, "memories"), {"limit": _PAGE_SIZE, **fields}, _memories
        )

    @_Call
    def context(
        self,
        project: str,
        *,
        task: str | None = None,
        paths: Sequence[str] | None = None,
        branch: str | None = None,
        max_tokens: int | None = None,
        budget: str | None = None,
        team: str | None = None,
    ) -> Plan[Context]:
        """What an agent should read before it starts."""
        fields = {"task": task, "paths": paths and _many(paths), "maxTokens": max_tokens, "budget": budget}
        fields |= {"branch": branch}
        address = project_path(project, team, "context")
        return Context.from_json((yield from self._server.document("POST", address, "tokens", fields)))

    @_Call
    def import_rules(
        self,
        project: str,
        text: str,
        filename: str | None = None,
        *,
        dry_run: bool = False,
        commands: bool = False,
        paths: Sequence[str] | None = None,
        sync: bool = False,
        prefer: Literal["file", "memory"] | None = None,
        confirm: bool = False,
        team: str | None = None,
    ) -> Plan[Imported]:
        """Turns a rules file into memories. A `sync` that retires most of them needs `confirm`."""
        fields = {"text": text, "filename": filename, "dryRun": dry_run, "commands": commands, "sync": sync}
        choices = {"paths": paths and _many(paths), "prefer": prefer, "confirm": confirm}
        address = project_path(project, team, "import")
        reply = yield from self._server.document("POST", address, "counts", {**fields, **choices})
        return Imported.from_json(reply)

    @_Listing
    def export(self, project: str, *, team: str | None = None) -> Pages[Memory]:
        """Every memory, oldest first, at no charge."""
        return self._pages(project_path(project, team, "export"), {}, _memories)

    @_Listing
    def export_pages(self, project: str, *, team: str | None = None) -> Pages[Json]:
        """The export's own JSON documents, which `hermit restore` reads."""
        return self._pages(project_path(project, team, "export"), {}, lambda page: [page])

    @_Listing
    def export_markdown(self, project: str, *, team: str | None = None) -> Pages[str]:
        """The project as an AGENTS.md, in pieces to be joined."""
        cursor: str | None = ""
        while cursor is not None:
            fields = {"format": "md", "cursor": cursor}
            answer = yield from self._server.send("GET", project_path(project, team, "export"), fields)
            if not answer.headers.get("Content-Type", "").startswith("text/markdown"):
                raise self._server.not_hermit(answer)
            yield Items([answer.content.decode()])
            cursor = answer.headers.get("X-Next-Cursor")

    @_Call
    def projects(self) -> Plan[list[Project]]:
        reply = yield from self._server.document("GET", "/projects", "projects", {})
        return list(map(Project.from_json, reply["projects"]))

    @_Call
    def delete_project(self, project: str, *, team: str | None = None) -> Plan[None]:
        yield from self._server.erase("DELETE", project_path(project, team), {})

    @_Call
    def request(self, method: str, path: str, expect: str, fields: Mapping[str, object]) -> Plan[Json]:
        """Any route under /api/v1 that is safe to repeat. `expect` is a field that its reply must have."""
        return self._server.document(method, path, expect, fields)

    @_Call
    def erase(self, path: str) -> Plan[None]:
        """Any DELETE route."""
        return self._server.erase("DELETE", path, {})

    def _pages(self, address: str, fields: Mapping[str, object], read: Callable[[Json], list[T]]) -> Pages[T]:
        cursor = ""
        while cursor is not None:
            page = yield from self._server.document("GET", address, "memories", {**fields, "cursor": cursor})
            yield Items(read(page))
            cursor = page["next"]


def project_path(project: str, team: str | None, ending: str = "") -> str:
    """The name is parsed here, so that a remote's credentials never leave this machine."""
    name = str(parse_name(project))
    query = "" if team is None else f"?team={quote(team, safe='')}"
    return f"/projects/{quote(name, safe='')}{ending and '/' + ending}{query}"


def _memory_path(memory_id: str) -> str:
    if not (bare := memory_id.strip("[] ")).isalnum():
        raise InvalidRequest("A memory's id is 8 hex digits, such as 3f9a1c2e.")
    return f"/memories/{quote(bare)}"


def _memories(page: Json) -> list[Memory]:
    return list(map(Memory.from_json, page["memories"]))


def _many(given: Iterable[T]) -> list[Any]:
    """A string would otherwise be taken letter by letter, and a mapping key by key."""
    return [given] if isinstance(given, str | Mapping) else list(given)
