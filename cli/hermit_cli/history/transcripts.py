"""Finding the hosts' transcripts, and reading one from where the last reading stopped."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from hermit.errors import HermitError
from hermit_cli.hosts import Host, host_named, host_names

# A longer line is a tool's output or an image, and parsing it would take many times its size in memory.
_MAX_LINE_BYTES = 8_000_000
_MAX_DOCUMENT_BYTES = 30_000_000


class Transcript(NamedTuple):
    host: Host
    name: str
    """It stays the same when the host archives, compresses or converts the file."""
    path: str
    size: int
    modified: int
    """In nanoseconds."""

    @property
    def stamp(self) -> str:
        return f"{self.size}/{self.modified}"

    @property
    def grows(self) -> bool:
        """Whether lines are only added to it, so that reading can go on from an offset."""
        return self.path.endswith(".jsonl")


def find_transcripts() -> list[Transcript]:
    """Oldest first."""
    found: dict[str, tuple[int, Transcript]] = {}
    for host in map(host_named, host_names()):
        for entry in chain.from_iterable(map(_files_under, _folders_of(host))):
            for rank, ending in enumerate(host.transcript_endings):
                if entry.name.endswith(ending):
                    name = storable(entry.name if host.moves_transcripts else entry.path).removesuffix(ending)
                    with suppress(OSError):
                        status = entry.stat()
                        if name not in found or rank < found[name][0]:
                            found[name] = (
                                rank,
                                Transcript(host, name, entry.path, status.st_size, status.st_mtime_ns),
                            )
    return sorted((transcript for _, transcript in found.values()), key=lambda each: each.modified)


def records_in(transcript: Transcript, offset: int) -> Iterator[tuple[object, int]]:
    """Each record, or None for a line that is not one, with the offset at which to go on after it."""
    if transcript.path.endswith(".json"):
        if transcript.size > _MAX_DOCUMENT_BYTES:
            raise OSError(f"it is over {_MAX_DOCUMENT_BYTES // 10**6} MB")
        yield _parsed(Path(transcript.path).read_bytes()), transcript.size
        return
    with _opened(transcript, offset) as file:
        while line := file.readline(_MAX_LINE_BYTES):
            record, end = _parsed(line), offset + len(line)
            while not line.endswith(b"\n") and record is None:
                if not (line := file.readline(_MAX_LINE_BYTES)):
                    return  # The host is still writing it.
                end += len(line)
            yield record, (offset := end)


def storable(text: str) -> str:
    """Hosts cut text in the middle of an emoji, which leaves half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _folders_of(host: Host) -> list[str]:
    try:
        return list(map(str, host.transcript_folders()))
    except (HermitError, OSError):
        return []  # One host's damaged settings must not hide the others' transcripts.


def _files_under(folder: str) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(entry.path)
            elif entry.is_file():
                yield entry


@contextmanager
def _opened(transcript: Transcript, offset: int) -> Iterator[IO[bytes]]:
    with Path(transcript.path).open("rb") as file:
        if transcript.grows:
            file.seek(offset)
            yield file
            return
        import zstandard

        try:
            reader: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield io.BufferedReader(reader)
        except zstandard.ZstdError as error:
            raise OSError("it is not valid Zstandard") from error


def _parsed(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
