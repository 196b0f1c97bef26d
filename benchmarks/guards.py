"""What guards add to a tool call that none of them holds, as a ratio to `python -c "import httpx"`.

Run with `python -m benchmarks.guards`. The hook runs whole, as a process, in a project with 200 guards of
every form. No command is run. The runs are interleaved, and the medians compared. Exits with 1 if a ratio
is over its limit.
"""

import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.cli_start import BASELINE, LAUNCHERS, Machine
from tests.support.agents import remember
from tests.support.served import Served

ROUNDS = 15
RATIO, LONG_RATIO = 0.35, 3.5
MEGABYTE = 1_000_000
FORMS = (
    "run git push --option{0}*",
    "run tool{0} without uv run",
    "run git tag{0} before make check{0}",
    "edit generated{0}/**",
    "write banned{0}(",
)


def _shell(command: str) -> dict[str, object]:
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


EDIT = {"file_path": "src/app.py", "old_string": "a = 1", "new_string": "a = 2\n" * 50}
CALLS = {
    "a command": (_shell("git status && uv run pytest -k 'a b' | tail -5"), RATIO),
    "an edit": ({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": EDIT}, RATIO),
    "1 MB here-document": (
        _shell("cat > a.txt <<EOF\n" + "some text\n" * (MEGABYTE // 10) + "EOF"),
        LONG_RATIO,
    ),
    "1 MB word": (_shell("echo " + "x" * MEGABYTE), LONG_RATIO),
    "1 MB of arguments": (
        _shell("git push " + " ".join(f"b{n:08}" for n in range(MEGABYTE // 10))),
        LONG_RATIO,
    ),
    "1 MB of quotations": (_shell("echo " + '"a b" ' * (MEGABYTE // 6)), LONG_RATIO),
    "1 MB of commands": (_shell("".join(f"git add {n:09} && " for n in range(MEGABYTE // 21))), LONG_RATIO),
    "1 MB of short commands": (_shell("echo a; " * (MEGABYTE // 8)), LONG_RATIO),
}


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch, closing(Served(Path(scratch))) as served:
        user = served.start(HERMIT_FREE_CREDITS="1000", HERMIT_RATE_LIMIT="10000").first_user()
        for number in range(200):
            guard = FORMS[number % len(FORMS)].format(number)
            remember(user, "acme/api", f"Never make mistake number {number}", guards=[guard])
        machine, hook = Machine(Path(scratch), user.key), [*LAUNCHERS["hermit"], "hook", "claude"]
        session = {"session_id": "one"}
        machine.time(hook, served.url, session, "is loaded below")
        machine.time(hook, served.url, session | _shell("tool1"), "deny")
        _, *rounds = [
            {BASELINE: machine.time([sys.executable, "-c", BASELINE], "")}
            | {
                name: machine.time(hook, served.url, session | call, r"\A\Z")
                for name, (call, _) in CALLS.items()
            }
            for _ in range(ROUNDS + 1)
        ]
    wall, cpu = (
        {name: statistics.median(one[name][part] for one in rounds) for name in rounds[0]} for part in (0, 1)
    )
    for name in wall:
        ratios = f"{wall[name] / wall[BASELINE]:.2f}x  (its own CPU: {cpu[name] / cpu[BASELINE]:.2f}x)"
        print(f"{name:24} {wall[name] * 1000:5.0f} ms  {ratios}")
    return int(any(wall[name] > limit * wall[BASELINE] for name, (_, limit) in CALLS.items()))


if __name__ == "__main__":
    sys.exit(main())
