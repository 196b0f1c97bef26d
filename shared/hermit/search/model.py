"""Where the embedding model lives and how it gets there: `python -m hermit.search.model DIR`."""

import hashlib
import os
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Stored beside each vector. It changes whenever the same text would get a different vector.
MODEL_ID = "minilm-q8-1"
SOURCE = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main"

Progress = Callable[[str, int, int], None]


class ModelUnavailable(Exception):
    """The model could not be fetched, loaded or run."""


@dataclass(frozen=True)
class ModelFile:
    source_path: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.source_path.rpartition("/")[2]


WEIGHTS = ModelFile(
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
TOKENIZER = ModelFile(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
FILES = (TOKENIZER, WEIGHTS)


def default_folder() -> Path:
    """HERMIT_MODEL_DIR, or else a folder in the user's cache."""
    if chosen := os.environ.get("HERMIT_MODEL_DIR"):
        return Path(chosen).expanduser()
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(cache) / "hermit" / "model"


def is_fetched(folder: Path) -> bool:
    """Whether every file is there at its full size. Checksums are left to `fetch_model`."""
    try:
        return all((folder / file.name).stat().st_size == file.size for file in FILES)
    except OSError:
        return False


def fetch_model(folder: Path, progress: Progress | None = None) -> None:
    """Download what is missing or damaged, calling `progress(file name, bytes so far, bytes in all)`."""
    try:
        for file in FILES:
            if not _is_intact(folder, file):
                folder.mkdir(parents=True, exist_ok=True)
                _install(folder, file, progress)
    except OSError as error:
        raise ModelUnavailable(f"Could not store the search model in {folder}: {error}") from error


def _is_intact(folder: Path, file: ModelFile) -> bool:
    try:
        with (folder / file.name).open("rb") as stored:
            return hashlib.file_digest(stored, "sha256").hexdigest() == file.sha256
    except FileNotFoundError:
        return False


def _install(folder: Path, file: ModelFile, progress: Progress | None) -> None:
    content = _download(file, progress)
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise ModelUnavailable(f"{SOURCE}/{file.source_path} does not match its pinned checksum.")
    # A private name and a rename: neither a reader nor a second download ever sees half a file.
    partial = folder / f".{file.name}.{uuid.uuid4().hex}"
    try:
        partial.write_bytes(content)
        partial.replace(folder / file.name)
    finally:
        partial.unlink(missing_ok=True)


def _download(file: ModelFile, progress: Progress | None) -> bytearray:
    import httpx  # A deployed function has its model already and should not pay for this import.

    url = f"{SOURCE}/{file.source_path}"
    content = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=30) as response:
            if not response.is_success:
                raise ModelUnavailable(f"Could not download {url}: HTTP {response.status_code}.")
            for chunk in response.iter_bytes(1 << 18):
                content += chunk
                if len(content) > file.size:
                    break
                if progress:
                    progress(file.name, len(content), file.size)
    except httpx.HTTPError as error:
        raise ModelUnavailable(f"Could not download {url}: {error}") from error
    return content


def _print_progress(name: str, done: int, total: int) -> None:
    if done == total or sys.stderr.isatty():
        print(f"{name}: {done / total:.0%}", end="\n" if done == total else "\r", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit("Usage: python -m hermit.search.model DIR")
    try:
        fetch_model(Path(sys.argv[1]), _print_progress)
    except ModelUnavailable as failure:
        sys.exit(str(failure))
