"""Memories and queries for the speed benchmarks, and a quick way to fill a project with them."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.serving import COLLECTIONS, read_collections
from hermit.accounts.authentication import authenticate
from hermit.memories.changes import Changes
from hermit.memories.rows import Rows
from hermit.memories.writing.remembering import remember
from hermit.projects.access import existing_project
from hermit.projects.head import EVERYTHING, advance
from hermit.search.embedding import Embedder
from hermit.search.model import default_folder, fetch_model
from hermit_local.stack import Stack
from tests.support.hermit import Instance

CREDITS = 1000

_CODING = ("conala", "nl2bash")
_COPY = " (note "


class Lines:
    """Real one-line memories and coding queries. There are too few, so later copies are numbered."""

    def __init__(self, folder: Path = COLLECTIONS) -> None:
        collections, self._rng = read_collections(folder), Random(1)
        coding = [each for name, each in collections.items() if name.startswith(_CODING)]
        self._texts = sorted({memory["text"] for each in collections.values() for memory in each["memories"]})
        self._queries = [
            query["text"] for each in coding or collections.values() for query in each["queries"]
        ]
        self._rng.shuffle(self._texts)
        self._fresh = count(1_000_000)

    def first(self, size: int) -> list[str]:
        return [self._line(number) for number in range(size)]

    def fresh(self) -> str:
        return self._line(next(self._fresh))

    def query(self) -> str:
        return self._rng.choice(self._queries)

    def _line(self, number: int) -> str:
        copy, place = divmod(number, len(self._texts))
        return self._texts[place] + (f"{_COPY}{copy})" if copy else "")


def original_of(line: str) -> str:
    return line.partition(_COPY)[0]


def loaded_model() -> Embedder:
    fetch_model(default_folder())
    model = Embedder(default_folder())
    model.embed(["Load it now."])
    return model


class Filler:
    """Writes rows straight into a stack's database. A numbered copy of a line gets the line's own vector."""

    def __init__(self) -> None:
        self.model, self._vectors, self._keys, self._ids = loaded_model(), {}, {}, count()

    def fill(self, stack: Stack, name: str, project: str, texts: Sequence[str]) -> None:
        runtime = stack.runtime
        runtime.embedder = self
        call = authenticate(runtime, self._key(stack, name))
        first = remember(call, project, Changes(texts[0])).found.memory
        opened = existing_project(call, project)
        rows = Rows(opened.id, opened.open_key(runtime.keyring), opened.head.revision)
        memories = (
            replace(first, id=self._id(), text=text, vector=vector, created_at=first.created_at - age)
            for age, (text, vector) in enumerate(zip(texts[1:], self.embed(texts[1:]), strict=True), 1)
        )
        with stack.database.writing(flush=False) as connection:
            puts = (put for memory in memories for put in rows.add(memory))
            stored = ((*put.key, json.dumps(put.request()["Item"], default=_base64)) for put in puts)
            connection.executemany("INSERT INTO items (pk, sk, item) VALUES (?, ?, ?)", stored)
        following = replace(opened.head.next([EVERYTHING]), count=len(texts))
        runtime.table.commit([advance(opened.head, following)])
        runtime.projects.evict(opened.id)

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        originals = list(map(original_of, texts))
        for text in set(originals) - self._vectors.keys():
            [self._vectors[text]] = self.model.embed([text])
        return [self._vectors[text] for text in originals]

    def _key(self, stack: Stack, name: str) -> str:
        if (stack, name) not in self._keys:
            self._keys[stack, name] = Instance(stack, stack.runtime).user(name, credits=CREDITS).key
        return self._keys[stack, name]

    def _id(self) -> str:
        """Spread like random ones, and never the same twice."""
        return f"{next(self._ids) * 2654435761 % 2**32:08x}"


def _base64(value: bytes) -> str:
    return b64encode(value).decode()
