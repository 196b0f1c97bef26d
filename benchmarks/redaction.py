"""Redaction beside detect-secrets: what each catches, what each flags wrongly, and how time grows.

python -m benchmarks.redaction        # needs the `bench` extra
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings

from hermit.redaction import redact
from tests.support.secrets import B62, KINDS, chars, samples

SHARED = Path(__file__).resolve().parents[2] / "shared"
RULES = SHARED / "rules" / "dev"
FULL_SIZE = 200_000


def flagged_lines(text: str) -> set[int]:
    """The lines detect-secrets reports. It reads only files."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "notes.txt"
        path.write_text(text, encoding="utf-8")
        return {found.line_number for found in scan_file(str(path))}


def report_written_lines() -> None:
    """The rules were tuned on these lines, so other lines will score lower."""
    listed = json.loads((SHARED / "passwords.json").read_text(encoding="utf-8"))
    secrets, others = listed["secret"], listed["ordinary"]
    removed = sum(line["secret"] not in redact(line["text"]).text for line in secrets)
    flagged = sum(bool(flagged_lines(line["text"])) for line in secrets)
    changed = sum(redact(line).changed for line in others)
    alarms = sum(bool(flagged_lines(line)) for line in others)
    print(f"\nOf {len(secrets)} written passwords, Hermit removes {removed}; detect-secrets flags {flagged}")
    print(f"Of {len(others)} near misses, Hermit changes {changed}; detect-secrets flags {alarms}")
    collections = [json.loads(path.read_bytes()) for path in (SHARED / "retrieval").glob("*.json")]
    texts = [each["text"] for found in collections for each in found["memories"] + found["queries"]]
    print(f"\nHermit changes {sum(redact(text).changed for text in texts)} of {len(texts)} retrieval texts")


def report_catches(count: int, seed: int) -> None:
    """A check for regressions, not a catch rate: the generator was written together with the rules.

    Hermit must remove the secret; detect-secrets only has to flag some line of the sample.
    """
    print(f"{'generated':<20}{'removed':>9}{'exactly':>9}{'detect-secrets':>16}")
    rows = {}
    for kind in KINDS:
        results = [(sample, redact(sample.text).text) for sample in samples(kind, count, seed)]
        rows[kind] = (
            sum(sample.secret not in text for sample, text in results) / count,
            sum(text == sample.expected for sample, text in results) / count,
            sum(bool(flagged_lines(sample.text)) for sample, _ in results) / count,
        )
    for kind, (removed, exactly, theirs) in rows.items():
        print(f"{kind:<20}{removed:>9.2%}{exactly:>9.2%}{theirs:>16.1%}")


def report_false_alarms(files: list[str]) -> None:
    lines = [line for text in files for line in text.splitlines() if line.strip()]
    started = time.process_time()
    ours = sum(redact(line).changed for line in lines)
    each = (time.process_time() - started) / len(lines)
    whole = sum(redact(text).changed for text in files)
    theirs = sum(len(flagged_lines(text)) for text in files)
    print(f"\n{len(lines)} ordinary lines in {len(files)} rules files, {each * 1000:.3f} ms a line")
    print(f"Hermit redacts {ours} lines ({whole} files read whole); detect-secrets flags {theirs} lines")


def repeated(unit: str) -> Callable[[int], str]:
    return lambda size: (unit * (size // len(unit) + 1))[:size]


def inputs(files: list[str]) -> dict[str, Callable[[int], str]]:
    rng = Random(0)
    secrets = "\n".join(sample.text for kind in KINDS for sample in samples(kind, 20))
    signatures = " ".join("3" + chars(rng, "abcdefghJKLMNPQR23456789", 87) for _ in range(50))
    units = (
        *("a", " ", "\n", '"', "1,", "eyJ", "sk-", "://a:", "key ", "token=", "password ", "password: "),
        *('password="', "password is a ", "pass_", "mysql ", "abandon ", "|key|\n|-|\n", "\u200d", "a\u200b"),
        *("BEGIN PRIVATE KEY ", "password for a b c d e f ", "secret=a.b ", "key:1", "pw=", "pw=a1B2c3d4 "),
        *("user a1B2c3 ", "pw a1-b2_c3 ", "a:1234:", "a1!"),
        *("a" * 16 + "BEGIN PRIVATE KEY ", "Comment: BEGIN PRIVATE KEY\n"),
    )
    return {
        **({"rules files": repeated("\n".join(files))} if files else {}),
        "only secrets": repeated(secrets),
        "only signatures": repeated(signatures + " "),
        "one random word": repeated(chars(rng, B62, 5000)),
        **{ascii(unit): repeated(unit) for unit in units},
    }


def seconds(text: str) -> float:
    def once() -> float:
        started = time.process_time()
        redact(text)
        return time.process_time() - started

    return min(once(), once())


def report_growth(files: list[str]) -> None:
    print(f"\n{'input':<38}{'200 KB':>9}{'200 KB / 50 KB (4 is linear)':>31}")
    for name, build in inputs(files).items():
        quarter, full = seconds(build(FULL_SIZE // 4)), seconds(build(FULL_SIZE))
        print(f"{name:<38}{full * 1000:>6.0f} ms{full / quarter:>31.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="secrets of each kind")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    files = [path.read_text(encoding="utf-8") for path in sorted(RULES.glob("*.txt"))]
    with default_settings() as settings:
        # This filter would send what it finds to the provider, to see whether the key works.
        settings.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")
        report_catches(options.count, options.seed)
        if files:
            report_written_lines()
            report_false_alarms(files)
        else:
            print(f"\nNo rules files at {RULES}, so false alarms are not measured.")
    report_growth(files)


if __name__ == "__main__":
    main()
