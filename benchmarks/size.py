"""Whether large things stay warm: `python -m benchmarks.size`.

It counts the memory rows that each call reads from storage, in a function of the deployed size. It fails if a
call that should be warm reads a project again.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from benchmarks.lines import Filler, Lines
from benchmarks.serving import COLLECTIONS
from hermit.memories.rows import Rows
from hermit.settings import Settings
from hermit_local.database import Database
from hermit_local.stack import Stack
from hermit_local.template import read_template
from tests.support.hermit import Instance
from tests.support.memories import bullets, context, save


def measure(name: str, call: Callable[[], object], at_most: int | None = None) -> bool:
    rows, read = 0, Rows.read

    def counting(*arguments: object) -> object:
        nonlocal rows
        rows += 1
        return read(*arguments)

    start = time.process_time()
    with patch.object(Rows, "read", counting):
        call()
    print(f"{name:58}{rows:>9,}{(time.process_time() - start) * 1000:>9,.0f}", flush=True)
    return at_most is None or rows <= at_most


def instance(stack: Stack, filler: Filler) -> Instance:
    runtime = stack.new_runtime()
    runtime.embedder = filler.model
    return Instance(stack, runtime)


def one_large_project(stack: Stack, filler: Filler, lines: Lines, size: int) -> list[bool]:
    filler.fill(stack, "one", "p", lines.first(size))
    user = instance(stack, filler).user("one")
    other = user.on(instance(stack, filler))
    save(user, "Prefers short answers", "@me")

    def load() -> None:
        assert "short answers" in context(user, "p", task=lines.query())["text"]

    results = [measure(f"{size:,} memories: the first context, with a task and a profile", load)]
    results += [measure("  the next", load, 0) for _ in range(2)]
    results += [measure("  the first save", lambda: save(user, lines.fresh(), "p"), 0)]
    results += [measure("  the next", lambda: save(user, lines.fresh(), "p"), 0)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 1024)
    assert other.api.post("/projects/p/import", json={"text": bullets(300)}).json()["saved"] == 300
    results += [measure("  a context after another instance imported 300", load, 300)]
    for _ in range(200):
        save(other, lines.fresh(), "p")
    results += [measure("  a context after another instance saved 200, one by one", load, 200)]
    print(f"  Peak memory with one instance: {peak} of {stack.settings.memory_mb} MB")
    return results


def many_projects(stack: Stack, filler: Filler, lines: Lines, size: int) -> list[bool]:
    projects, texts = size // 100, lines.first(size)
    for number in range(projects):
        filler.fill(stack, "many", f"p{number}", texts[number::projects])
    api = instance(stack, filler).user("many").api

    def recall() -> None:
        assert api.get("/memories", params={"q": "sort a list"}).raise_for_status().json()["memories"]

    first = measure(f"{projects:,} projects of 100: the first recall across all", recall)
    return [first, *(measure("  the next", recall, 0) for _ in range(2))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=COLLECTIONS)
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    lines, filler, results = Lines(arguments.folder), Filler(), []
    settings = Settings(rate_limit=1_000_000, memory_mb=read_template().functions["rest"].memory_mb)
    print(f"{'':58}{'rows':>9}{'CPU ms':>9}")
    for case in (one_large_project, many_projects):
        with tempfile.TemporaryDirectory() as folder:
            stack = Stack(Database(Path(folder) / "hermit.db"), settings)
            results += case(stack, filler, lines, arguments.size)
            stack.close()
    raise SystemExit(print("Nothing warm was read again.") if all(results) else "A warm call read too much.")


if __name__ == "__main__":
    main()
