"""Fuzzes the redactor for crashes, slow inputs and results that do not settle.

python -m benchmarks.fuzz_redaction -max_total_time=120     # needs the `bench` extra
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hermit"]):
    from hermit.redaction import REDACTED, redact, strip_invisible

from tests.support.secrets import KINDS, samples


def check(data: bytes) -> None:
    text = data.decode(errors="ignore")
    once = redact(text)
    assert redact(once.text) == (once.text, False)
    assert REDACTED in once.text if once.changed else once.text == strip_invisible(text)


def main() -> None:
    # Mutation alone would take too long to stumble on a label or a prefix.
    with tempfile.TemporaryDirectory() as corpus:
        for kind, (_, settings) in KINDS.items():
            for number, sample in enumerate(samples(kind, len(settings))):
                Path(corpus, f"{kind}-{number}").write_text(sample.text, encoding="utf-8")
        findings = f"-artifact_prefix={tempfile.gettempdir()}/"
        atheris.Setup([sys.argv[0], corpus, findings, "-max_len=2000", "-timeout=2", *sys.argv[1:]], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
