"""`hermit history` on generated transcripts: `python -m benchmarks.history [--megabytes 1000]`."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

HERMIT = str(Path(sys.executable).with_name("hermit"))
QUESTION = "What did we decide about authentication and the session cache?"


def generate(home: Path, repository: Path, megabytes: int) -> None:
    """A megabyte a conversation. As in real ones, nearly all of it is tool output: 2% is prose."""
    draw = random.Random(1)
    words = ["".join(draw.choices("etaoinshrdlucm", k=draw.randint(3, 9))) for _ in range(20_000)]
    words[30], words[60], words[400] = "session", "cache", "authentication"
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    output = [{"type": "tool_result", "content": "\n".join(draw.choices(words, k=4500))}]
    (folder := home / ".claude/projects/sample").mkdir(parents=True)
    for number in range(megabytes):
        with (folder / f"{number}.jsonl").open("w") as file:
            while file.tell() < 1_000_000:
                prose = " ".join(draw.choices(words, cum_weights=weights, k=100))
                for role, content in (("assistant", prose), ("user", output)):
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
