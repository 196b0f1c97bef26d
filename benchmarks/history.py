"""`hermit history` and `hermit learn` on generated transcripts: `python -m benchmarks.history`."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import median

HERMIT = str(Path(sys.executable).with_name("hermit"))
QUESTION = "What did we decide about authentication and the session cache?"


def generate(home: Path, repository: Path, megabytes: int) -> None:
    """A megabyte a conversation. As in real ones, nearly all of it is tool output, and 2% is prose.

    One command in twelve fails and is then mended, and one prompt in ten sounds like a rule.
    """
    draw = random.Random(1)
    words = ["".join(draw.choices("etaoinshrdlucm", k=draw.randint(3, 9))) for _ in range(20_000)]
    words[30], words[60], words[400] = "session", "cache", "authentication"
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(length: int) -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=length))

    def call(command: str, error: str = "") -> Iterator[tuple[str, object]]:
        key = str(draw.random())
        use = {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": command}}
        yield "assistant", [{"type": "text", "text": prose(20)}, use]
        result = {"type": "tool_result", "tool_use_id": key, "is_error": bool(error)}
        yield "user", [result | {"content": f"Exit code 1\n{output}\n{error}" if error else output}]

    def turn() -> Iterator[tuple[str, object]]:
        yield "user", "Always " * (draw.random() < 0.1) + prose(20)
        for _ in range(9):
            yield from call(f"make {prose(2)} | tail -40")
        yield from call(command := f"make {prose(1)}", f"Error: cannot open {prose(3)}")
        yield from call(f"sh {prose(1)}.sh")
        yield from call(command)

    output = "\n".join(prose(8) for _ in range(120))
    (folder := home / ".claude/projects/sample").mkdir(parents=True)
    for number in range(megabytes):
        with (folder / f"{number}.jsonl").open("w") as file:
            while file.tell() < 1_000_000:
                for role, content in turn():
                    record = {"type": role, "cwd": str(repository), "timestamp": "2026-01-01T00:00:00Z"}
                    print(json.dumps(record | {"message": {"content": content}}), file=file)


def run(home: Path, repository: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and the peak of memory in megabytes."""
    started, environment = time.perf_counter(), {"HOME": str(home), "PATH": os.defpath}
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        [HERMIT, *arguments], cwd=repository, env=environment, stdout=quiet, stderr=quiet
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"hermit {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    with tempfile.TemporaryDirectory() as scratch:
        home, repository = Path(scratch, "home"), Path(scratch, "repository")
        subprocess.run(["git", "init", "-q", repository], check=True)
        generate(home, repository, parser.parse_args().megabytes)
        seconds, peak = run(home, repository, "history", QUESTION)
        print(f"First indexing: {seconds:.0f} s, at most {peak:.0f} MB")
        for title in ("First", "Second"):
            learning, peak = run(home, repository, "learn", "--json")
            print(f"{title} `hermit learn`: {learning / seconds:.2f}x the indexing, at most {peak:.0f} MB")
        turns = [
            (run(home, repository, "history", QUESTION)[0], run(home, repository, "--version")[0])
            for _ in range(15)
        ]
        search, version = (median(times) for times in zip(*turns, strict=True))
        print(
            f"A search with nothing new: {search * 1000:.0f} ms, {search / version:.2f}x `hermit --version`"
        )


if __name__ == "__main__":
    main()
