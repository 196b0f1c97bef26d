"""How long the client commands and the hooks take, as a ratio to `python -c "import httpx"`.

Run with `python -m benchmarks.cli_start`. Each runs whole, as a process, in a git repository. The hooks
talk to `hermit serve` with its model and 1,000 generated memories. The other commands talk to a server that
answers at once, so their figure is the client's own time. The runs are interleaved, and the medians
compared. Exits with 1 if a ratio is over its limit, or if a hook waits too long for a server that hangs.

`--against HERMIT` also times the prompt hook of another installation, with a server of its own.
"""

import argparse
import json
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import httpx

from tests.support import work
from tests.support.agents import repository
from tests.support.loopback import Loopback
from tests.support.memories import fill
from tests.support.served import Served

ROUNDS = 15
MEMORIES = 1000
COMMAND_RATIO, PROMPT_RATIO, IDLE_RATIO = 3, 1.5, 0.3
WORK_SECONDS = 2
BASELINE = "import httpx"
COMMANDS = ("--help", "context", "recall pnpm", "projects", "export", "check")
HERMIT = (sys.executable, "-m", "hermit_cli")
LAUNCHERS = {"hermit": (str(Path(sys.executable).with_name("hermit")),), "python -m": HERMIT}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": work.PROMPT}
# A short, plain prompt is sent without loading the redactor. This one is not.
LONG_PROMPT = PROMPT | {
    "prompt": f"{work.PROMPT}, in `refunds.py`, and answer with the amount that was stored"
}
# No memory names this file, though others wait for theirs.
IDLE = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "cat src/app.py"}}
# The hook must end in time and in bounded memory.
OVERSIZED = {
    "a short command": lambda: IDLE,
    "a 5 MB command": lambda: IDLE | {"tool_input": {"command": "echo " + "a" * 5_000_000}},
    "40,000 here-documents": lambda: IDLE | {"tool_input": {"command": "echo " + "<<a " * 40_000}},
    "50 MB of output": lambda: IDLE | {"tool_response": "a line of output\n" * 3_000_000},
    "50 MB of short strings": lambda: IDLE | {"tool_response": ["a"] * 10_000_000},
}
# A small parent, as a child's peak memory starts from its parent's.
PEAK = (
    "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
)

Timing = tuple[float, float]


class EmptyHermit(Loopback):
    """One reply that has the fields of every route used here."""

    delay = 0.0

    def answer(self, request: httpx.Request) -> httpx.Response:
        time.sleep(self.delay)
        context = {"text": "", "tokens": 0, "total": 0}
        export = {"format": "", "project": "", "memories": [], "next": None}
        return httpx.Response(200, json={"projects": [], "sources": [], **context, **export})


class Machine:
    def __init__(self, home: Path, key: str) -> None:
        self.folder = repository(home / "api", origin="git@code.example:acme/api.git")
        work.lay_out(self.folder)
        # Bytecode is cached, as it is after an install.
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(home), "HERMIT_KEY": key}
        self._environment["PYTHONPYCACHEPREFIX"] = str(home / "bytecode")

    def time(self, command: list[str], url: str, given: object = None, expected: str = "") -> Timing:
        """Seconds on the clock, and of the command's own CPU. `expected` is a pattern for its output."""
        start, cpu = time.perf_counter(), _cpu_of_children()
        done = subprocess.run(
            command,
            input=json.dumps(given),
            cwd=self.folder,
            env=self._environment | {"HERMIT_URL": url},
            capture_output=True,
            text=True,
        )
        assert not done.returncode and re.search(expected, done.stdout), done.stdout + done.stderr
        return time.perf_counter() - start, _cpu_of_children() - cpu

    def oversized(self, url: str, event: dict[str, object]) -> tuple[float, int]:
        """Seconds, and the most megabytes in use."""
        hook, session = [*HERMIT, "hook", "claude"], {"session_id": str(uuid.uuid4())}
        self.time(hook, url, session)
        with tempfile.TemporaryFile("w+") as file:
            json.dump(session | event, file)
            file.seek(0)
            start, environment = time.perf_counter(), self._environment | {"HERMIT_URL": url}
            command = [sys.executable, "-c", PEAK, *hook]
            peak = subprocess.check_output(command, stdin=file, cwd=self.folder, env=environment)
        return time.perf_counter() - start, int(peak) // 1024

    def time_hook(
        self, launcher: tuple[str, ...], url: str, event: dict[str, object], expected: str
    ) -> Timing:
        """In a conversation that has just started."""
        command, session = [*launcher, "hook", "claude"], {"session_id": str(uuid.uuid4())}
        self.time(command, url, session, "is loaded below")
        return self.time(command, url, session | event, expected)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _notes() -> list[str]:
    rng = random.Random(0)
    words = "cache queue worker index route token build schema client deploy retry config report page".split()  # noqa: SIM905
    return [f"The {' '.join(rng.sample(words, 5))} is number {number}" for number in range(MEMORIES)]


def _project(stack: ExitStack, command: tuple[str, ...]) -> tuple[Machine, Served]:
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    served = stack.enter_context(closing(Served(scratch, command)))
    user = served.start(model=True, HERMIT_FREE_CREDITS="1000").first_user()
    fill(user, _notes(), "acme/api")
    work.teach(user, "acme/api")
    return Machine(scratch, user.key), served


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="HERMIT")
    other = parser.parse_args().against
    with ExitStack() as stack, EmptyHermit() as empty:
        machine, served = _project(stack, HERMIT)
        cases: dict[str, tuple[Callable[[], Timing], float]] = {
            BASELINE: (partial(machine.time, [sys.executable, "-c", BASELINE], ""), 1)
        }
        for name, launcher in LAUNCHERS.items():
            hook = partial(machine.time_hook, launcher, served.url)
            cases[f"prompt hook, {name}"] = partial(hook, PROMPT, work.RULE), PROMPT_RATIO
            cases[f"longer prompt, {name}"] = partial(hook, LONG_PROMPT, ""), PROMPT_RATIO
            cases[f"idle tool hook, {name}"] = partial(hook, IDLE, r"\A\Z"), IDLE_RATIO
        if other:
            theirs, their_server = _project(stack, (other,))
            hook = partial(theirs.time_hook, (other,), their_server.url)
            cases["prompt hook, the other"] = partial(hook, PROMPT, work.RULE), float("inf")
            cases["longer prompt, the other"] = partial(hook, LONG_PROMPT, ""), float("inf")
        for line in COMMANDS:
            cases[f"hermit {line}"] = (
                partial(machine.time, [*HERMIT, *line.split()], empty.url),
                COMMAND_RATIO,
            )
        _, *rounds = [{name: run() for name, (run, _) in cases.items()} for _ in range(ROUNDS + 1)]
        oversized = {name: machine.oversized(served.url, event()) for name, event in OVERSIZED.items()}
        empty.delay = 60
        hanging = max(machine.time([*HERMIT, "hook"], empty.url, PROMPT)[0] for _ in range(3))
    wall, cpu = (
        {name: statistics.median(one[name][part] for one in rounds) for name in cases} for part in (0, 1)
    )
    for name in cases:
        ratios = f"{wall[name] / wall[BASELINE]:.2f}x  (its own CPU: {cpu[name] / cpu[BASELINE]:.2f}x)"
        print(f"{name:28} {wall[name] * 1000:5.0f} ms  {ratios}")
    for name, (seconds, megabytes) in oversized.items():
        print(f"{name:28} {seconds * 1000:5.0f} ms  {megabytes} MB")
    print(f"A prompt hook gave up on a server that hangs after {hanging:.2f} s at most.")
    is_slow = any(wall[name] > limit * wall[BASELINE] for name, (_, limit) in cases.items())
    return int(is_slow or max(hanging, *(seconds for seconds, _ in oversized.values())) > WORK_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
