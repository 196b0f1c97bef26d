"""Vectors are a help, never a condition: without the model a save still succeeds, and is filled in later."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from hermit.accounts.calls import Call, retrying
from hermit.errors import InvalidRequest
from hermit.logs import logger
from hermit.memories.cache.instance import open_cached
from hermit.memories.changes import clean_text
from hermit.memories.memory import MAX_CHARACTERS, Memory
from hermit.memories.rows import Rows
from hermit.projects.head import WRITTEN, Head, advance
from hermit.projects.project import Project
from hermit.runtime import Runtime
from hermit.search.model import ModelUnavailable
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.storage.table import chunks
from hermit.times import DAY, ttl

_AT_A_TIME = 40


def vector_for(runtime: Runtime, text: str) -> bytes | None:
    try:
        return runtime.embedder.embed([text])[0]
    except ModelUnavailable:
        logger.debug("model unavailable")
        return None


def vector_of(call: Call, text: str) -> bytes | None:
    """Made once a call, however often the call retries, and perhaps already while it was let in."""
    if text not in call.vectors:
        call.vectors[text] = vector_for(call.runtime, text)
    return call.vectors[text]


def vectors_ahead(runtime: Runtime, *, query: object = None, text: object = None) -> dict[str, bytes | None]:
    """For `authenticate`'s `meanwhile`. They are not checked yet, and the use case does any refusing."""
    wanted = [query.strip()] if isinstance(query, str) and len(query) <= MAX_CHARACTERS else []
    if isinstance(text, str):
        with suppress(InvalidRequest):
            wanted.append(clean_text(text).text)
    return {each: vector_for(runtime, each) for each in wanted if each}


def with_vectors(runtime: Runtime, memories: Sequence[Memory], seconds: float) -> list[Memory]:
    """Embeds as many as the time allows."""
    deadline, done = time.monotonic() + seconds, list[Memory]()
    try:
        for part in chunks(memories, 10):
            if time.monotonic() > deadline:
                break
            done += _embedded(runtime, part)
    except ModelUnavailable:
        logger.debug("model unavailable")
    return [*done, *memories[len(done) :]]


def fill_vectors(runtime: Runtime, project_id: str) -> None:
    """Raises ModelUnavailable, which leaves the chore for a later run."""
    reads = runtime.reads()
    made: dict[str, bytes | None] = {}

    def fill_some() -> bool:
        head_item = reads.get(keys.project(project_id))
        owner = reads.get(keys.profile(head_item["owner"])) if head_item else None
        if not head_item or not owner or "dataKey" not in owner:
            return False
        head = Head.from_item(head_item)
        project = Project(head, head.name, owner["dataKey"])
        with open_cached(runtime, project) as cached:
            waiting = [cached.memories[memory_id] for memory_id in islice(cached.without_vector, _AT_A_TIME)]
            seen = {memory.id: cached.row_revisions[memory.id] for memory in waiting}
        if not waiting:
            return False
        # Kept across attempts: embedding is slow, and a busy project would win every race against it.
        fresh = _embedded(runtime, [memory for memory in waiting if memory.text not in made])
        made.update({memory.text: memory.vector for memory in fresh})
        filled = [replace(memory, vector=made[memory.text]) for memory in waiting]
        changed = [WRITTEN + memory.id for memory in filled]
        following = head.next(changed)
        rows = Rows(head.id, project.open_key(runtime.keyring), following.revision, seen)
        # Nobody did anything, so the record has no body. It is there for instances that have fallen behind.
        record = {
            "revision": following.revision,
            "changed": " ".join(changed),
            "ttl": ttl(runtime.clock() + DAY),
        }
        recorded = Put(keys.activity(head.id, following.revision), record)
        runtime.table.commit([advance(head, following), *map(rows.store, filled), recorded])
        return True

    while retrying(runtime, reads, fill_some):
        reads.expire()
        made.clear()


def _embedded(runtime: Runtime, memories: Sequence[Memory]) -> list[Memory]:
    vectors = runtime.embedder.embed([memory.text for memory in memories]) if memories else []
    return [replace(memory, vector=vector) for memory, vector in zip(memories, vectors, strict=True)]
