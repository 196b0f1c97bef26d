"""How long the client commands take, as a ratio to `python -c "import httpx"`.

Run with `python -m benchmarks.cli_start`. Each command runs whole, in a git repository, against a server
on loopback that answers at once, so the figure is the client's own time. The runs are interleaved, and
the medians compared. Exits with 1 if a ratio is 3 or more, or if the hook outlasts 3 seconds.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.support.agents import repository
from tests.support.loopback import Loopback

ROUNDS = 15
WORST_RATIO = 3
HOOK_SECONDS = 3
BASELINE = "import httpx"
COMMANDS = ("--help", "context", "recall pnpm", "projects", "export", "check", "hook claude")
HERMIT = (sys.executable, "-m", "hermit_cli")


class EmptyHermit(Loopback):
    """One reply that has the fields of every route used here."""

    delay = 0.0

    def answer(self, request: httpx.Request) -> httpx.Response:
        time.sleep(self.delay)
        context = {"text": "", "tokens": 0, "total": 0}
        export = {"format": "", "project": "", "memories": [], "next": None}
        return httpx.Response(200, json={"projects": [], **context, **export})


def seconds(command: list[str], folder: Path, url: str) -> float:
    environment = os.environ | {"HERMIT_URL": url, "HERMIT_KEY": "none", "XDG_CONFIG_HOME": str(folder)}
    start = time.perf_counter()
    subprocess.run(command, input=b"{}", cwd=folder, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> int:
    commands = {BASELINE: [sys.executable, "-c", BASELINE]}
    commands |= {f"hermit {line}": [*HERMIT, *line.split()] for line in COMMANDS}
    with tempfile.TemporaryDirectory() as scratch, EmptyHermit() as server:
        folder = repository(Path(scratch) / "api", origin="git@code.example:acme/api.git")
        rounds = [
            {name: seconds(command, folder, server.url) for name, command in commands.items()}
            for _ in range(ROUNDS)
        ]
        server.delay = 60
        hanging = max(seconds([*HERMIT, "hook"], folder, server.url) for _ in range(3))
    medians = {name: statistics.median(one[name] for one in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:20} {median * 1000:5.0f} ms  {median / medians[BASELINE]:.2f}x")
    print(f"The hook gave up on a server that hangs after {hanging:.2f} s at most.")
    return int(max(medians.values()) >= WORST_RATIO * medians[BASELINE] or hanging > HOOK_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
