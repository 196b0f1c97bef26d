"""What the records of a transcript say, in words that belong to no host."""

from typing import Any, Literal, NamedTuple

from hermit_cli.hosts import Host
from hermit_cli.session.typed import typed, without_blocks

Outcome = Literal["succeeded", "failed", "stopped"]


class Folder(NamedTuple):
    """Where the conversation takes place."""

    path: str


class Turn(NamedTuple):
    role: str
    text: str
    at: object
    key: str | None
    """A later turn with the same key replaces this one."""


class Rewind(NamedTuple):
    """The turn with this key, and all after it, were taken back."""

    key: str


class Replay(NamedTuple):
    """After a summary, the host writes the turns that it kept once more, under new keys and times."""

    is_on: bool


class Call(NamedTuple):
    key: str
    name: str
    arguments: object


class Result(NamedTuple):
    key: str
    outcome: Outcome
    output: object
    at: object


Fact = Folder | Turn | Rewind | Replay | Call | Result


class Reading:
    """A host's file tells it what a record says, and so need not import anything of history's."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._facts: list[Fact] = []
        self._is_delegated = False

    def facts_in(self, record: object) -> list[Fact]:
        """Formats drift, so an unknown record says nothing."""
        self._facts = []
        if isinstance(record, dict):
            self._host.read(record, self)
        return self._facts

    def folder(self, path: str) -> None:
        self._facts.append(Folder(path))

    def delegated(self) -> None:
        """An agent wrote the prompts of this conversation."""
        self._is_delegated = True

    def turn(self, role: str, content: object, at: object, key: str | None = None) -> None:
        texts = map(typed if role == "user" else without_blocks, self.texts(content))
        text = "\n\n".join(filter(None, map(str.strip, texts)))
        self._facts.append(Turn("assistant" if self._is_delegated else role, text, at, key))

    def rewind(self, key: str) -> None:
        self._facts.append(Rewind(key))

    def replay(self, *, is_on: bool) -> None:
        self._facts.append(Replay(is_on))

    def call(self, key: str, name: str, arguments: object) -> None:
        self._facts.append(Call(key, name, arguments))

    def result(self, key: str, outcome: Outcome, output: object, at: object) -> None:
        self._facts.append(Result(key, outcome, output, at))

    @staticmethod
    def texts(content: Any) -> list[str]:
        """Without thinking, tool calls or their results."""
        texts = []
        for part in content if isinstance(content, list) else [content]:
            match part:
                case str(text):
                    texts.append(text)
                case {"thought": thought} if thought:
                    continue
                case {"text": str(text)} if part.get("type", "text") in ("text", "Text"):
                    texts.append(text)
        return texts
