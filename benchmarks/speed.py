"""Warm speed through `hermit serve`, by project size and beside mem0: `python -m benchmarks.speed`.

The cases take turns in short rounds, so that a change in the machine's load falls on all of them.
"""

import argparse
import json
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.serving import COLLECTIONS, median_ms, read_collections, running_server, seconds
from hermit.search.embedding import Embedder
from hermit.search.model import default_folder
from tests.support.hermit import Hermit
from tests.support.memories import fill, save
from tests.support.served import Served
from tests.support.users import User

SIZES = (1000, 10_000)
PROJECTS = 50
ROUNDS, PER_ROUND = 10, 10

Cases = dict[str, Callable[[], float]]


class Lines:
    """Real one-line memories and queries. There are too few, so later copies are numbered."""

    def __init__(self, folder: Path) -> None:
        collections, self._rng = read_collections(folder).values(), Random(1)
        self._texts = sorted({memory["text"] for each in collections for memory in each["memories"]})
        self._queries = [query["text"] for each in collections for query in each["queries"]]
        self._rng.shuffle(self._texts)
        self._fresh = count(max(SIZES))

    def first(self, size: int) -> list[str]:
        return [self._line(number) for number in range(size)]

    def fresh(self) -> str:
        return self._line(next(self._fresh))

    def query(self) -> str:
        return self._rng.choice(self._queries)

    def _line(self, number: int) -> str:
        copy, place = divmod(number, len(self._texts))
        return self._texts[place] + (f" (note {copy})" if copy else "")


class Mem0:
    def __init__(self, python: str) -> None:
        command = [python, str(Path(__file__).with_name("mem0_peer.py"))]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def time(self, verb: str, size: int, argument: object) -> float:
        print(json.dumps([verb, f"s{size}", argument]), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def take_turns(cases: Cases) -> dict[str, float]:
    times = defaultdict(list)
    for round_number in range(ROUNDS + 1):
        for name, case in cases.items():
            time.sleep(0.1)  # mem0's threads spin for a while after its turn.
            measured = [case() for _ in range(PER_ROUND)]
            times[name] += measured if round_number else []
    return {name: median_ms(measured) for name, measured in times.items()}


def calls(user: User, lines: Lines, project: str) -> dict[str, Callable[[], object]]:
    api, memories = user.api, f"/projects/{project}/memories"
    return {
        "recall": lambda: api.get(memories, params={"q": lines.query()}).raise_for_status(),
        "context": lambda: api.get(f"/projects/{project}/context").raise_for_status(),
        "save": lambda: api.post(memories, json={"text": lines.fresh()}).raise_for_status(),
    }


def served_cases(server: Served, lines: Lines) -> Iterator[tuple[str, Callable[[], object]]]:
    for size in SIZES:
        one, many = server.user(f"one-{size}"), server.user(f"many-{size}")
        fill(one, lines.first(size), "p")
        for number in range(PROJECTS):
            fill(many, lines.first(size)[number::PROJECTS], f"p{number}")
        yield from ((f"{name} {size}", call) for name, call in calls(one, lines, "p").items())
        yield (
            f"MCP recall {size}",
            lambda one=one: one.tool("hermit_recall", query=lines.query(), project="p"),
        )
        yield f"MCP save {size}", lambda one=one: one.tool("hermit_remember", text=lines.fresh(), project="p")
        everywhere = many.api
        yield (
            f"recall in {PROJECTS} projects {size}",
            lambda api=everywhere: api.get("/memories", params={"q": lines.query()}),
        )


def cold_loads(server: Served, lines: Lines) -> dict[str, float]:
    """A restarted server whose code and model are loaded, but that has not read the project yet."""
    users = {size: server.user(f"one-{size}") for size in SIZES}
    server.restart(model=True)
    for call in reversed(calls(server.first_user(), lines, "warm-up").values()):
        call()
    time.sleep(3)
    return {
        f"cold recall {size}": seconds(calls(user, lines, "p")["recall"]) * 1000
        for size, user in users.items()
    }


def after_another_instance(lines: Lines) -> dict[str, float]:
    """A data folder has one server, so this runs two instances of one stack, serving one of them."""
    hermit, cases = Hermit(Embedder(default_folder()), allowance=10**7), {}
    with hermit.listen() as url:
        remote = Served(Path())
        remote.url = url
        for size in SIZES:
            user = hermit.user(f"one-{size}")
            other = user.on(hermit.instance())
            fill(user, lines.first(size), "p")
            for name, call in calls(user.on(remote), lines, "p").items():

                def case(call=call, other=other) -> float:
                    save(other, lines.fresh(), "p")
                    return seconds(call)

                cases[f"{name} after another's write {size}"] = case
        return take_turns(cases)


def peak_megabytes(server: Served) -> str:
    status = Path(f"/proc/{server.process.pid}/status")
    return (
        f"{int(re.search(r'VmHWM:.*?([0-9]+)', status.read_text())[1]) // 1024} MB"
        if status.exists()
        else "unknown"
    )


def report(ms: dict[str, float]) -> None:
    small, large = SIZES
    print(f"{'p50, ms':34}{small:>9,}{large:>9,}{'growth':>9}")
    for name in dict.fromkeys(name.rpartition(" ")[0] for name in ms):
        first, second = ms[f"{name} {small}"], ms[f"{name} {large}"]
        print(f"{name:34}{first:9.1f}{second:9.1f}{second / first:8.2f}x")
    pairs = [(f"recall in {PROJECTS} projects", "recall")]
    pairs += [(f"{way}{call}", f"mem0 {call}") for call in ("recall", "save") for way in ("", "MCP ")]
    for ours, theirs in pairs:
        if f"{theirs} {small}" in ms:
            ratios = "".join(f"{ms[f'{ours} {size}'] / ms[f'{theirs} {size}']:8.2f}x" for size in SIZES)
            print(f"{f'{ours} / {theirs}':34}{ratios}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=COLLECTIONS)
    parser.add_argument("--mem0", metavar="PYTHON", help="an interpreter that has mem0ai and fastembed")
    arguments = parser.parse_args()
    lines, mem0 = Lines(arguments.folder), Mem0(arguments.mem0) if arguments.mem0 else None
    with running_server() as server:
        cases: Cases = {name: lambda call=call: seconds(call) for name, call in served_cases(server, lines)}
        for size in SIZES if mem0 else ():
            mem0.time("add", size, lines.first(size))
            cases[f"mem0 recall {size}"] = lambda size=size: mem0.time("search", size, lines.query())
            cases[f"mem0 save {size}"] = lambda size=size: mem0.time("add", size, [lines.fresh()])
        ms = take_turns(cases) | cold_loads(server, lines)
        memory = peak_megabytes(server)
    if mem0:
        mem0.process.communicate()
    report(ms | after_another_instance(lines))
    print(f"Peak memory of the whole server with both projects loaded: {memory}")


if __name__ == "__main__":
    main()
