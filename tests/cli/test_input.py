"""Commands stop reading at their limit."""

import io

import pytest

from hermit_cli.commands import restoring


class Endless(io.RawIOBase):
    name, given = "<stdin>", 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.given += len(buffer)
        assert self.given < 8_000_000
        buffer[:] = b"a" * len(buffer)
        return len(buffer)


@pytest.mark.parametrize(
    "line", ["remember -", "update 3f9a1c2e -", "restore -", "import -", "login", "invoke rest -e -"]
)
def test_endless_input_is_refused_with_one_line(cli, demo, monkeypatch, line):
    monkeypatch.setattr(restoring, "_MAX_EXPORT_BYTES", 3_000_000)
    assert cli.refused(line, io.BufferedReader(Endless())) and demo.credit() == 50
