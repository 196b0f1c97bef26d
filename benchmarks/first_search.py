"""The CPU of a project's first search on a server: `python -m benchmarks.first_search` (Linux).

Each sample restarts `hermit serve`, loads its code and model on another project, and then searches. With
`--against`, another installation, such as an earlier release, takes turns on a copy of the same data.
"""

import argparse
import os
import shutil
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.lines import Filler, Lines
from benchmarks.serving import COLLECTIONS, running_server
from tests.support.memories import fill, save, search
from tests.support.served import Served
from tests.support.users import User

WARM_SEARCHES = 50
_PER_RESTORE = 300


def cpu_seconds(server: Served) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def sample(server: Served, user: User, lines: Lines) -> tuple[float, float]:
    """The first search, and the mean of the warm ones after it."""
    server.restart(model=True)
    search(user, lines.query(), "other")
    # The server loads its other functions in the background.
    start = -1.0
    while start < (start := cpu_seconds(server)):
        time.sleep(0.5)
    assert search(user, "sort a list", "p")
    first = cpu_seconds(server)
    for _ in range(WARM_SEARCHES):
        search(user, lines.query(), "p")
    return first - start, (cpu_seconds(server) - first) / WARM_SEARCHES


def servers(stack: ExitStack, texts: list[str], against: str | None) -> tuple[dict[str, Served], User]:
    def filled(storage: object) -> None:
        Filler().fill(storage, "demo", "p", texts)

    first = stack.enter_context(running_server(None if against else filled, against or sys.executable))
    user = first.user("demo")
    save(user, "Sort the list first", "other")
    if not against:
        return {"this": first}, user
    # An earlier release cannot read what this one writes, so it does the filling.
    for start in range(0, len(texts), _PER_RESTORE):
        fill(user, texts[start : start + _PER_RESTORE], "p")
    this = stack.enter_context(running_server())
    first.stop()
    this.stop()
    shutil.rmtree(this.data)
    shutil.copytree(first.data, this.data)
    return {"this": this, "other": first}, user


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=COLLECTIONS)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter that has another Hermit")
    arguments = parser.parse_args()
    lines = Lines(arguments.folder)
    with ExitStack() as stack:
        named, user = servers(stack, lines.first(arguments.size), arguments.against)
        rounds = [
            {name: sample(server, user.on(server), lines) for name, server in named.items()}
            for _ in range(arguments.samples)
        ]
    for name in named:
        first, warm = (statistics.median(each[name][part] for each in rounds) for part in (0, 1))
        print(f"{name}: {first * 1000:.0f} ms of CPU at first, as much as {first / warm:.0f} warm ones")
    if arguments.against:
        print(
            f"this / other: {statistics.median(each['this'][0] / each['other'][0] for each in rounds):.2f}x"
        )


if __name__ == "__main__":
    main()
