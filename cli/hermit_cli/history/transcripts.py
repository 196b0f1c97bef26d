"""Where each host keeps its transcripts, and reading one from where the last reading stopped."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

# A longer line is a tool's output or an image, and parsing it would take many times its size in memory.
_MAX_LINE_BYTES = 8_000_000
_MAX_DOCUMENT_BYTES = 30_000_000
# The order of preference, when a host has left one conversation in several forms.
_ENDINGS = (".jsonl", ".jsonl.zst", ".json")


class Transcript(NamedTuple):
    host: str
    name: str
    """It stays the same when the host archives, compresses or converts the file."""
    path: str
    stamp: str
    size: int

    @property
    def grows(self) -> bool:
        """Whether lines are only added to it, so that reading can go on from an offset."""
        return self.path.endswith(".jsonl")


def find_transcripts() -> list[Transcript]:
    found: dict[str, tuple[int, Transcript]] = {}
    for host, folder in _folders():
        for entry in _files_under(str(folder)):
            for rank, ending in enumerate(_ENDINGS if host == "gemini" else _ENDINGS[:2]):
                if entry.name.endswith(ending):
                    name = storable(entry.name if host == "codex" else entry.path).removesuffix(ending)
                    with suppress(OSError):
                        status = entry.stat()
                        stamp = f"{status.st_size}/{status.st_mtime_ns}"
                        one = rank, Transcript(host, name, entry.path, stamp, status.st_size)
                        found[name] = min(found.get(name, one), one)
    return [transcript for _, transcript in found.values()]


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


def gemini_folder(transcript: Transcript) -> str:
    """Gemini CLI names the folder beside its transcripts, not in them. Early versions kept only its hash."""
    project = next(folder.parent for folder in Path(transcript.path).parents if folder.name == "chats")
    with suppress(OSError):
        return os.fsdecode((project / ".project_root").read_bytes()).strip()
    listed = _settings(project.parents[1] / "projects.json").get("projects")
    named = (
        (path for path, name in listed.items() if name == project.name) if isinstance(listed, dict) else ()
    )
    return next(iter(named), project.name)


def storable(text: str) -> str:
    """Hosts cut text in the middle of an emoji, which leaves half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _folders() -> Iterator[tuple[str, Path]]:
    def chosen(variable: str, default: Path | str) -> Path:
        return Path(os.environ.get(variable) or default).expanduser()

    yield "claude", chosen("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"
    for name in ("sessions", "archived_sessions"):
        yield "codex", chosen("CODEX_HOME", "~/.codex") / name
    for chats in (chosen("GEMINI_CLI_HOME", "~") / ".gemini" / "tmp").glob("*/chats"):
        yield "gemini", chats
    pi = chosen("PI_CODING_AGENT_DIR", "~/.pi/agent")
    moved = _settings(pi / "settings.json").get("sessionDir")
    yield "pi", chosen("PI_CODING_AGENT_SESSION_DIR", moved if isinstance(moved, str) else pi / "sessions")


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


def _settings(path: Path) -> dict[str, Any]:
    with suppress(OSError):
        if isinstance(settings := _parsed(path.read_bytes()), dict):
            return settings
    return {}


def _parsed(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
