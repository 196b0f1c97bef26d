"""What one record of a host's transcript says. Formats drift, so an unknown record says nothing."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

# What hosts put into a turn that nobody said.
_INJECTED = re.compile(
    r"<(system-reminder|command-(?:name|message|args)|local-command-\w+|session-start-hook|ide_\w+|bash-\w+"
    r"|task-notification|(?:environment|hook|session)_context|user_instructions|hermit[\w-]*)\b.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_GEMINI_SUMMARY = "</state_snapshot>"
_GEMINI_THANKS_FOR_IT = "Got it. Thanks for the additional context!"


class Folder(NamedTuple):
    """Where the conversation took place."""

    path: str


class Turn(NamedTuple):
    role: str
    text: str
    at: object
    key: str | None = None
    """A later turn with the same key replaces this one."""


class Rewind(NamedTuple):
    """The turn with this key, and all after it, were taken back."""

    key: str


class Replay(NamedTuple):
    """After a summary, the host writes the turns that it kept once more, under new keys and times."""

    is_on: bool


Fact = Folder | Turn | Rewind | Replay


def _claude(record: dict[str, Any]) -> Iterator[Fact]:
    if isinstance(record.get("cwd"), str):
        yield Folder(record["cwd"])
    match record:
        case {"isMeta": True} | {"isCompactSummary": True} | {"isApiErrorMessage": True}:
            pass
        case {"type": "user" | "assistant" as role, "message": {"content": content}}:
            yield Turn(role, _prose(content), record.get("timestamp"))


def _codex(record: dict[str, Any]) -> Iterator[Fact]:
    """`response_item` repeats every message among injected ones, so only events are read."""
    match record.get("type"), record.get("payload"):
        case "session_meta", {"cwd": str(folder)}:
            yield Folder(folder)
        case "event_msg", (
            {"type": "user_message" | "agent_message" as kind, "message": content}
            | {
                "type": "item_completed",
                "item": {"type": "UserMessage" | "AgentMessage" as kind, "content": content},
            }
        ):
            role = "user" if kind.lower().startswith("user") else "assistant"
            yield Turn(role, _prose(content), record.get("timestamp"))


def _gemini(record: dict[str, Any]) -> Iterator[Fact]:
    match record:
        case {"messages": list(messages)} | {"$set": {"messages": list(messages)}}:
            for message in messages:
                yield from facts_in("gemini", message)
        case {"$rewindTo": str(key)}:
            yield Rewind(key)
        case {"$patch": _}:
            yield Replay(is_on=False)
        case {"id": str(key), "type": kind}:
            # Every message is a turn, if only an empty one, as a rewind may name any.
            text = _prose(record.get("content")) if kind in ("user", "gemini") else ""
            if is_summary := kind == "user" and _GEMINI_SUMMARY in text:
                yield Replay(is_on=True)
            text = "" if is_summary or text == _GEMINI_THANKS_FOR_IT else text
            yield Turn("user" if kind == "user" else "assistant", text, record.get("timestamp"), key)


def _pi(record: dict[str, Any]) -> Iterator[Fact]:
    match record:
        case {"type": "session", "cwd": str(folder)}:
            yield Folder(folder)
        case {"type": "message", "message": {"role": "user" | "assistant" as role, "content": content}}:
            yield Turn(role, _prose(content), record.get("timestamp"))


_READERS: dict[str, Callable[[dict[str, Any]], Iterator[Fact]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "pi": _pi,
}


def facts_in(host: str, record: object) -> Iterator[Fact]:
    return _READERS[host](record) if isinstance(record, dict) else iter(())


def _prose(content: object) -> str:
    """Without thinking, tool calls or their results."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        match part:
            case str(text):
                texts.append(text)
            case {"thought": thought} if thought:
                continue
            case {"text": str(text), **rest} if rest.get("type", "text") in ("text", "Text"):
                texts.append(text)
    return "\n\n".join(filter(None, (_INJECTED.sub("", text).strip() for text in texts)))
