"""What the benchmarks that go through `hermit serve` share."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hermit.search.model import default_folder, fetch_model
from hermit_local.folder import Folder
from hermit_local.stack import Stack
from tests.support.served import Served

COLLECTIONS = Path(__file__).resolve().parents[2] / "shared" / "retrieval"


@contextmanager
def running_server(
    fill: Callable[[Stack], object] | None = None, python: str = sys.executable
) -> Iterator[Served]:
    """With authentication, metering and encryption on, as they always are. Only the limits are raised."""
    fetch_model(default_folder())
    with tempfile.TemporaryDirectory() as folder:
        server = Served(Path(folder), (python, "-m", "hermit_cli"))
        if fill:
            with Folder(server.data).opened() as stack:
                fill(stack)
        try:
            yield server.start(model=True, HERMIT_FREE_CREDITS="100000")
        finally:
            server.close()


def read_collections(folder: Path) -> dict[str, dict]:
    collections = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.json"))}
    if not collections:
        raise SystemExit(f"There are no collections (*.json) in {folder}.")
    return collections


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(times: list[float]) -> float:
    return statistics.median(times) * 1000
