"""Where the embedding model lives and how it gets there: `python -m hermit.search.model DIR`."""

import os
import stat
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Stored beside each vector. It changes whenever the same text would get a different vector.
MODEL_ID = "minilm-q8-1"
SOURCE = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"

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
    import pooch  # A deployed function has its model already, and lacks this package.
    from requests import RequestException

    pooch.get_logger().setLevel("WARNING")
    for file in FILES:
        url = f"{SOURCE}/{file.source_path}"
        downloader = pooch.HTTPDownloader(progress and _ProgressBar(file, progress), chunk_size=1 << 18)
        try:
            stored = Path(
                pooch.retrieve(url, f"sha256:{file.sha256}", file.name, folder, downloader=downloader)
            )
            # It arrives readable by its owner alone, and Lambda reads a layer as another user.
            if not stored.stat().st_mode & stat.S_IROTH:
                stored.chmod(0o644)
        except RequestException as error:
            raise ModelUnavailable(f"Could not download {url}: {error}") from error
        except ValueError as error:
            raise ModelUnavailable(f"{url} does not match its pinned checksum.") from error
        except OSError as error:
            raise ModelUnavailable(f"Could not store the search model in {folder}: {error}") from error


@dataclass
class _ProgressBar:
    """What pooch expects of one. It counts in whole chunks, so the end is reported on closing."""

    file: ModelFile
    report: Progress
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.done < self.file.size:
            self.report(self.file.name, self.done, self.file.size)

    def reset(self) -> None:
        self.done = self.file.size

    def close(self) -> None:
        self.report(self.file.name, self.file.size, self.file.size)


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
