"""Fuzzes the shell reader, the guard parser and derivation. No command is ever run.

Needs `pip install atheris`. Run with `python -m benchmarks.fuzz_guards -max_total_time=120 -timeout=5`.
"""

import shlex
import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["hermit"]):
    from hermit.errors import InvalidRequest
    from hermit.guards.deriving import derive
    from hermit.guards.forms import parse_guards
    from hermit.guards.matching import holds_command, holds_edit
    from hermit.guards.shell import commands
    from hermit.guards.writers import changes_by

GUARD, MISTAKE = "run git push --force", "git push --force"
# A byte past ASCII stands for a word that random bytes would seldom spell.
WORDS = (
    f"{MISTAKE}|bash -c |eval |sudo |uv run |find -exec |cd |case |esac|[[ |]]|function |<<EOF|\nEOF\n|$("
    "|sed -i |run |edit |write | without | before |Never |Always |use |pass | instead of |`npm`|`a/b`"
    "|`--all`| with "
).split("|")


def check(data: bytes) -> None:
    text = "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in data)
    for is_powershell in (False, True):
        assert all(change.file for change in changes_by(commands(text, is_powershell=is_powershell)))
    assert parse_guards(derived := derive(text)) == derived
    with suppress(InvalidRequest):
        for guard in parse_guards(text):
            assert parse_guards([guard]) == (guard,)
            holds_command(guard, text)
            holds_edit(guard, (), "a/b", text)
    for quoted in (
        f"echo {shlex.quote(text)}",
        f"cat <<'\u00e9'\n{text}\n\u00e9",
        f"# {' '.join(text.split())}",
    ):
        assert not holds_command(GUARD, quoted)
        assert holds_command(GUARD, f"{quoted}\n{MISTAKE}")


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
