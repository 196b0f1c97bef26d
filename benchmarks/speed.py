"""Warm speed through `hermit serve`, by project size and beside mem0: `python -m benchmarks.speed` (Linux).

Hermit's times include HTTP on loopback, authentication, metering, encryption and a flush to disk, and no
network. mem0 is called in its own process with none of those. Each call is compared with whichever of mem0's
stores is faster at it. A call that fails ends the run. The cases take turns in short rounds, so that a change
in the machine's load falls on all of them, and all of it is done again on one core, which a function has.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.lines import Filler, Lines, original_of
from benchmarks.mem0_peer import STORES
from benchmarks.serving import COLLECTIONS, median_ms, running_server, seconds
from hermit_local.stack import Stack
from tests.support.served import Served
from tests.support.users import User

PROJECTS = 50
PER_ROUND = 10

Cases = dict[tuple[str, int], Callable[[], float]]
Times = dict[tuple[str, int], float]


def take_turns(cases: Cases, rounds: int) -> Times:
    times = defaultdict(list)
    for round_number in range(rounds + 1):
        for name, case in cases.items():
            time.sleep(0.1)  # mem0's threads spin for a while after its turn.
            measured = [case() for _ in range(PER_ROUND)]
            times[name] += measured if round_number else []
    return {name: median_ms(measured) for name, measured in times.items()}


def fill(stack: Stack, lines: Lines, sizes: Sequence[int]) -> None:
    filler = Filler()
    for size in sizes:
        texts = lines.first(size)
        filler.fill(stack, f"one-{size}", "p", texts)
        for number in range(PROJECTS):
            filler.fill(stack, f"many-{size}", f"p{number}", texts[number::PROJECTS])


def calls(one: User, many: User, lines: Lines) -> dict[str, Callable[[], object]]:
    api, everywhere, mcp, memories = one.api, many.api, one.http(), "/projects/p/memories"
    mcp.headers["Accept"] = "application/json, text/event-stream"
    mcp.headers["MCP-Protocol-Version"] = "2025-06-18"

    def tool(name: str, **arguments: str) -> None:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        reply = mcp.post("/mcp", json=message | {"params": {"name": name, "arguments": arguments}})
        assert not reply.raise_for_status().json()["result"].get("isError"), reply.text

    return {
        "recall": lambda: api.get(memories, params={"q": lines.query()}).raise_for_status(),
        "MCP recall": lambda: tool("hermit_recall", query=lines.query(), project="p"),
        "save": lambda: api.post(memories, json={"text": lines.fresh()}).raise_for_status(),
        "MCP save": lambda: tool("hermit_remember", text=lines.fresh(), project="p"),
        "newest ten, with no search": lambda: api.get(memories, params={"limit": 10}).raise_for_status(),
        "context": lambda: api.get("/projects/p/context").raise_for_status(),
        f"recall in {PROJECTS} projects": lambda: everywhere.get(
            "/memories", params={"q": lines.query()}
        ).raise_for_status(),
    }


def served_cases(server: Served, lines: Lines, sizes: Sequence[int]) -> Cases:
    return {
        (name, size): partial(seconds, call)
        for size in sizes
        for name, call in calls(server.user(f"one-{size}"), server.user(f"many-{size}"), lines).items()
    }


@contextmanager
def mem0_cases(python: str | None, lines: Lines, sizes: Sequence[int]) -> Iterator[Cases]:
    if python is None:
        yield {}
        return
    command = [python, str(Path(__file__).with_name("mem0_peer.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def ask(verb: str, store: str, size: int, argument: Callable[[], object]) -> float:
            print(json.dumps([verb, store, size, argument()]), file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        cases = {}
        for size in sizes:
            texts = [(text, original_of(text)) for text in lines.first(size)]
            for store in STORES:
                ask("fill", store, size, texts.copy)
                cases[f"mem0 recall, {store}", size] = partial(ask, "search", store, size, lines.query)
                cases[f"mem0 save, {store}", size] = partial(ask, "add", store, size, lines.fresh)
        yield cases


def report(ms: Times, sizes: Sequence[int]) -> None:
    names = list(dict.fromkeys(name for name, _ in ms))
    print(f"{'p50, ms':34}" + "".join(f"{size:>18,}" for size in sizes))
    for name in names:
        print(f"{name:34}" + "".join(f"{ms[name, size]:18.1f}" for size in sizes))
    if not any(name.startswith("mem0") for name in names):
        return
    for ours in ("recall", "MCP recall", "save", "MCP save"):
        theirs = {store: f"mem0 {ours.removeprefix('MCP ')}, {store}" for store in STORES}
        ratios = [
            {store: ms[ours, size] / ms[name, size] for store, name in theirs.items()} for size in sizes
        ]
        against_faster = (f"{max(each.values()):.2f}x {max(each, key=each.get)}" for each in ratios)
        print(f"{f'{ours} / the faster store':34}" + "".join(f"{cell:>18}" for cell in against_faster))
        print(f"{f'{ours} / faiss':34}" + "".join(f"{each['faiss']:17.2f}x" for each in ratios))


def peak_megabytes(server: Served) -> int:
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) // 1024
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=COLLECTIONS)
    parser.add_argument(
        "--mem0", metavar="PYTHON", help="an interpreter with mem0ai, fastembed and faiss-cpu"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=8)
    arguments = parser.parse_args()
    lines, sizes, cores = Lines(arguments.folder), arguments.sizes, os.sched_getaffinity(0)
    with running_server(lambda stack: fill(stack, lines, sizes)) as server:
        ours = served_cases(server, lines, sizes)
        for allowed in dict.fromkeys(map(frozenset, (cores, [min(cores)]))):
            os.sched_setaffinity(0, allowed)  # What is started from here on inherits it.
            server.restart(model=True)
            print(f"\nOn {len(allowed)} {'core' if len(allowed) == 1 else 'cores'}, with the client:")
            with mem0_cases(arguments.mem0, lines, sizes) as theirs:
                report(take_turns(ours | theirs, arguments.rounds), sizes)
        print(f"\nPeak memory of the whole server with every project loaded: {peak_megabytes(server)} MB")


if __name__ == "__main__":
    main()
