"""The stored form of a text's meaning, and a table of them to compare a query with.

A stored vector is 384 signed bytes of direction, then one byte of legibility: how much of the text the
model could read. MiniLM knows English; it puts any two Korean sentences, or any two hashes, close together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
_PEAK = 127
_NO_VECTOR = bytes(DIMENSIONS + 1)
# Rows are widened to floats a block at a time. A block fits in the processor's cache, and is too small
# for BLAS to start threads, which would spin on the core that serves requests.
_BLOCK_ROWS = 256

Floats = NDArray[np.float32]
Slots = NDArray[np.int64]


class Meaning(NamedTuple):
    direction: Floats
    legibility: float


def pack(direction: Floats, legibility: float) -> bytes:
    scaled = np.append(direction / np.abs(direction).max(), legibility) * _PEAK
    return bytes(np.rint(scaled).astype(np.int8))


def unpack(vector: bytes | None) -> Meaning | None:
    """None when there is no vector, or when the model could read none of its text."""
    if vector is None or not _checked(vector)[-1]:
        return None
    row = np.frombuffer(vector, np.int8, DIMENSIONS).astype(np.float32)
    return Meaning(row * _inverse_lengths(row), vector[-1] / _PEAK)


def _inverse_lengths(rows: Floats) -> Floats:
    inverse: Floats = 1 / np.sqrt(np.maximum(np.vecdot(rows, rows), 1))
    return inverse


def _checked(vector: bytes) -> bytes:
    if len(vector) != DIMENSIONS + 1:
        raise ValueError(f"A vector has {DIMENSIONS + 1} bytes, not {len(vector)}.")
    return vector


class VectorTable:
    """A vector for each slot of an index, and zeros where there is none. Call `settle` before reading."""

    def __init__(self) -> None:
        self.rows = np.zeros((0, DIMENSIONS), np.int8)
        self.scales: Floats = np.zeros(0, np.float32)
        """What makes each row a unit vector."""
        self.legibility: Floats = np.zeros(0, np.float32)
        self.total = np.zeros(DIMENSIONS)
        """The sum of the unit vectors."""
        self._room = self.rows
        self._waiting: dict[int, bytes] = {}

    @property
    def nbytes(self) -> int:
        return self._room.nbytes + len(self._waiting) * DIMENSIONS

    def put(self, slot: int, vector: bytes | None) -> None:
        self.put_many([slot], [vector])

    def put_many(self, slots: Sequence[int], vectors: Sequence[bytes | None]) -> None:
        usable = [vector if vector is not None and _checked(vector)[-1] else _NO_VECTOR for vector in vectors]
        self._waiting.update(zip(slots, usable, strict=True))

    def settle(self) -> None:
        """Take in what was put, all at once, which is far quicker than row by row."""
        if not self._waiting:
            return
        slots, vectors = np.array(list(self._waiting)), list(self._waiting.values())
        self.total -= self.directions(slots[slots < len(self.rows)]).sum(axis=0)
        self._grow(int(slots.max()) + 1)
        for start in range(0, len(slots), _BLOCK_ROWS):
            block, joined = slots[start : start + _BLOCK_ROWS], b"".join(vectors[start : start + _BLOCK_ROWS])
            packed = np.frombuffer(joined, np.int8).reshape(-1, DIMENSIONS + 1)
            rows = packed[:, :-1].astype(np.float32)
            self.rows[block] = packed[:, :-1]
            self.legibility[block] = packed[:, -1] / _PEAK
            self.scales[block] = scales = _inverse_lengths(rows)
            self.total += scales @ rows
        self._waiting.clear()

    def directions(self, slots: Slots) -> Floats:
        unit_vectors: Floats = self.rows[slots] * self.scales[slots, None]
        return unit_vectors

    def products(self, direction: Floats) -> list[Floats]:
        """Each row times the direction, in consecutive blocks. Times `scales`, they are cosines."""
        starts = range(0, len(self.rows), _BLOCK_ROWS)
        return [self.rows[start : start + _BLOCK_ROWS].astype(np.float32).dot(direction) for start in starts]

    def retain(self, slots: Slots) -> None:
        self.settle()
        self._room = self.rows = self.rows[slots]
        self.scales, self.legibility = self.scales[slots], self.legibility[slots]

    def _grow(self, size: int) -> None:
        if size <= len(self.rows):
            return
        if size > len(self._room):
            self._room = np.zeros((size + len(self.rows) // 4, DIMENSIONS), np.int8)
            self._room[: len(self.rows)] = self.rows
        padding = np.zeros(size - len(self.rows), np.float32)
        self.rows = self._room[:size]
        self.scales, self.legibility = np.append(self.scales, padding), np.append(self.legibility, padding)
