"""Whole files. Each `corpus/NAME.txt` has the reading that is expected of it in `NAME.expected`."""

from pathlib import Path
from textwrap import indent

import pytest

from hermit.rules_files.decoding import decode_file
from hermit.rules_files.reading import read_rules

CORPUS = sorted(Path(__file__).with_name("corpus").glob("*.txt"))


def described(path):
    reading = read_rules(decode_file(path.read_bytes()), commands=True)
    kept = (f"{' '.join([rule.kind, *rule.paths])}\n{indent(rule.text, '    ')}\n" for rule in reading.rules)
    return "".join([*kept, *(f"skipped line {left.line}: {left.reason}\n" for left in reading.skipped)])


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_a_file_reads_as_expected(path):
    assert described(path) == path.with_suffix(".expected").read_text(encoding="utf-8")


def test_nothing_is_redacted_and_every_plain_line_is_accounted_for(rules_files):
    for source in rules_files:
        reading = read_rules(source, commands=True)
        assert not any(rule.redacted for rule in reading.rules)
        said = " ".join([rule.text for rule in reading.rules] + [left.excerpt for left in reading.skipped])
        prose = "" if "~~~" in source else "".join(source.split("```")[::2])
        bullets = [line[2:].strip() for line in prose.split("\n") if line.startswith("- ")]
        assert [
            bullet for bullet in bullets if bullet.replace(" ", "").isalnum() and bullet not in said
        ] == []


@pytest.fixture(params=["our own", "real"])
def rules_files(request):
    is_real = request.param == "real"
    paths = (request.getfixturevalue("shared_data") / "rules/dev").glob("*.txt") if is_real else CORPUS
    return [decode_file(path.read_bytes()) for path in paths]
