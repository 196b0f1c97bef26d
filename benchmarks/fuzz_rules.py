"""Fuzzes decoding, reading (with redaction) and the Markdown round trip.

Needs `pip install atheris`. Run with `python -m benchmarks.fuzz_rules -max_total_time=120`; name a
scratch folder of rules files after that to start from them.
"""

import sys
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["hermit"]):
    from hermit.redaction import redact
    from hermit.rules_files.decoding import UnreadableFile, decode_file
    from hermit.rules_files.kinds import KINDS
    from hermit.rules_files.markdown_export import escape, render_markdown, unescape
    from hermit.rules_files.masking import is_masked, tidy
    from hermit.rules_files.reading import MEMORY_LIMIT, read_rules


def check(data: bytes) -> None:
    try:
        text = decode_file(data)
        reading = read_rules(text, commands=True, note=len(data) % 4 == 0)
    except UnreadableFile:
        return
    for rule in reading.rules:
        assert 0 < len(rule.text.strip()) <= len(rule.text) <= MEMORY_LIMIT
        assert rule.kind in KINDS and not is_masked(rule.text)
        assert rule.context is None or rule.text.startswith(f"{rule.context}:")
        assert "[redacted]" in rule.text or not rule.redacted
    assert unescape(escape(text)) == " ".join(text.split())
    stored = " ".join(tidy(text[:500]).split())
    if stored and tidy(stored) == stored == redact(stored).text:
        export = render_markdown("p", [SimpleNamespace(text=stored, kind="note", pinned=False)])
        assert [rule.text for rule in read_rules(export).rules] == [stored]


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
