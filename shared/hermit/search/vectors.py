"""The stored form of a text's meaning, and a table of them to compare a query with.

A stored vector is 384 signed bytes of direction, then one byte of legibility: how much of the text the
model could read. MiniLM knows English; it puts any two Korean sentences, or any two hashes, close together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
_PEAK = 127
# BLAS starts threads for bigger products, and they would spin on the core that serves requests.
_BLOCK_ROWS = 1024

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
    return Meaning(unit(row), vector[-1] / _PEAK)


def unit(rows: Floats) -> Floats:
    """Each row scaled to length one; a row of zeros stays as it is."""
    scaled: Floats = rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-9)[..., None]
    return scaled


def _checked(vector: bytes) -> bytes:
    if len(vector) != DIMENSIONS + 1:
        raise ValueError(f"A vector has {DIMENSIONS + 1} bytes, not {len(vector)}.")
    return vector


class VectorTable:
    """A unit vector for each slot of an index, and zeros where there is none."""

    def __init__(self) -> None:
        self._rows: Floats = np.zeros((0, DIMENSIONS), np.float32)
        self._total = np.zeros(DIMENSIONS)
        self._waiting: dict[int, bytes] = {}
        self._legibility = bytearray()

    @property
    def nbytes(self) -> int:
        return max(self._rows.nbytes, len(self._legibility) * DIMENSIONS * 4)

    @property
    def legibility(self) -> bytes:
        """A byte for each slot, zero where there is no usable vector."""
        return bytes(self._legibility)

    def put(self, slot: int, vector: bytes | None) -> None:
        """Set the vector of an existing slot or of the next new one."""
        if vector is None or not _checked(vector)[-1]:
            vector = bytes(DIMENSIONS + 1)
        self._waiting[slot] = vector
        self._legibility[slot : slot + 1] = vector[-1:]

    def rows(self) -> Floats:
        if self._waiting:
            self._unpack_waiting()
        return self._rows[: len(self._legibility)]

    def total(self) -> NDArray[np.float64]:
        """The sum of the rows."""
        self.rows()
        return self._total

    def cosines(self, direction: Floats) -> list[Floats]:
        """The cosine of every slot, in consecutive blocks."""
        rows = self.rows()
        return [
            rows[start : start + _BLOCK_ROWS].dot(direction) for start in range(0, len(rows), _BLOCK_ROWS)
        ]

    def retain(self, slots: Slots) -> None:
        self._rows = self.rows()[slots]
        self._legibility = bytearray(np.frombuffer(self.legibility, np.uint8)[slots])

    def _unpack_waiting(self) -> None:
        needed = len(self._legibility)
        if needed > len(self._rows):
            grown = np.zeros((needed + needed // 4, DIMENSIONS), np.float32)
            grown[: len(self._rows)] = self._rows
            self._rows = grown
        packed = np.frombuffer(b"".join(self._waiting.values()), np.int8).reshape(-1, DIMENSIONS + 1)
        slots = list(self._waiting)
        for start in range(0, len(slots), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            rows = unit(packed[block, :DIMENSIONS].astype(np.float32))
            self._total += rows.sum(axis=0) - self._rows[slots[block]].sum(axis=0)
            self._rows[slots[block]] = rows
        self._waiting.clear()


def legibility_shares(stored: bytes) -> Floats:
    """`VectorTable.legibility` as shares from 0 to 1."""
    return np.frombuffer(stored, np.uint8).astype(np.float32) / np.float32(_PEAK)
