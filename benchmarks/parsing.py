"""How the time to read a rules file, redaction included, grows up to the 200 KB limit.

Run with `python -m benchmarks.parsing`. Each shape is read at 50 KB and at 200 KB, so linear growth
is a ratio near 4 and quadratic growth one near 16. Exits with 1 if a ratio is over 8.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import count

from hermit.rules_files.reading import read_rules

LIMIT = 200 * 1024
WORST_RATIO = 8
# Below this, a ratio measures the clock.
NOISE_SECONDS = 0.02

Shape = Callable[[int], str]


def repeated(part: Callable[[int], str], before: str = "", after: str = "") -> Shape:
    def build(size: int) -> str:
        parts, numbers = [before], count()
        while size > 0:
            parts.append(part(next(numbers)))
            size -= len(parts[-1].encode())
        return "".join(parts) + after

    return build


def section(n: int) -> str:
    return (
        f"## Service {n}\n\nService {n} owns the billing tables and is deployed from the main branch once\n"
        "the staging checks have been green for an hour.\n\n**Never:**\n"
        f"- Edit `src/generated/client_{n}.ts` by hand, since the build overwrites it\n"
        f"- Log a **token** or a password; see [the guide](docs/logging-{n}.md)\n"
        "  - The audit log is the one exception, and it is encrypted\n\n"
        f"```sh\nmake test SERVICE={n}\n```\n\n| Command | Purpose |\n| --- | --- |\n"
        f"| `make seed-{n}` | Load sample data into the local database |\n\n"
    )


SHAPES: dict[str, Shape] = {
    "ordinary rules file": repeated(section),
    "short bullets": repeated(lambda n: f"- Use tool {n} for this job\n"),
    "tiny bullets": repeated(lambda n: f"- {n:x}\n", "# Rules\n"),
    "tiny bullets, long context": repeated(lambda n: f"- {n:x}\n", f"# {'word ' * 30}\n{'more ' * 30}:\n"),
    "headings": repeated(lambda n: f"{'#' * (n % 6 + 1)} Never {n}\n"),
    "ever deeper bullets": repeated(lambda n: f"{'  ' * n}- level {n}:\n"),
    "ever deeper keys": repeated(lambda n: f"{'  ' * n}key_{n}:\n"),
    "stacked lead-ins": repeated(lambda n: f"**Lead {n}:**\n\nLead {n}:\n\n"),
    "nested quotes": repeated(lambda _: "> ", after="text"),
    "nested markers": repeated(lambda _: "- ", after="text"),
    "nested tags": repeated(lambda n: f'<a{n % 9} if="x">', after="text" + "</a1>"),
    "nested JSON": lambda size: '{"a":' * (size // 6) + '"text"' + "}" * (size // 6),
    "wide JSON": lambda size: json.dumps(
        {f"key{n}": [f"Rule {n} here", "And one more"] for n in range(size // 48)}
    ),
    "one paragraph": repeated(lambda n: f"and line {n} goes on\n"),
    "one line of sentences": repeated(lambda n: f"Sentence {n} ends here. "),
    "one word": repeated(lambda _: "x"),
    "one line of spaces": repeated(lambda _: " ", "- a", "b"),
    "run-on list": repeated(lambda n: f"{n % 999 + 1}. Do it."),
    "open brackets": repeated(lambda _: "[a]([", "x "),
    "open emphasis": repeated(lambda _: "**a *b _c __d "),
    "backtick runs": repeated(lambda n: "`" * (n + 1) + " a ", "x "),
    "open comments": repeated(lambda _: "<!-- a\n"),
    "open fences": repeated(lambda _: "```md\n\n", after="```"),
    "wide table": lambda size: (
        "|name" * (size // 28) + "\n" + "|-" * (size // 28) + "\n" + "|a\n" * (size // 20)
    ),
    "one block of commands": repeated(lambda n: f"# Step {n}\nmake t{n}\n", "```sh\n", "```"),
    "one long command": repeated(lambda _: "a  #  ' ", "```\ngit ", "\n```"),
    "one comment over commands": lambda size: (
        "```sh\n" + "# no\n" * (size // 10) + "ls\n\n" * (size // 8) + "```"
    ),
    "nested fences": repeated(lambda _: "```\n```a\n```\n\n"),
    "reasons": repeated(lambda n: f"- Why: reason {n}\n", "- A rule\n"),
    "piled accents": repeated(lambda _: "\u0301\u0316", "a"),
    "Chinese without breaks": repeated(lambda _: "提交前运行全部测试"),
}


def seconds(text: str) -> float:
    timings = []
    for _ in range(3):
        start = time.process_time()
        read_rules(text, commands=True)
        timings.append(time.process_time() - start)
    return min(timings)


def main() -> int:
    print(f"{'shape':28} {'rules':>6} {'200 KB':>9} {'200 KB / 50 KB':>15}")
    linear = True
    for name, build in SHAPES.items():
        text = build(LIMIT)
        small, large = seconds(build(LIMIT // 4)), seconds(text)
        ratio = large / max(small, 1e-6)
        linear &= ratio <= WORST_RATIO or large < NOISE_SECONDS
        print(
            f"{name:28} {len(read_rules(text, commands=True).rules):6} {large:8.3f}s {ratio:15.1f}",
            flush=True,
        )
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
