import os

import pytest
from click.testing import CliRunner

from hermit_cli.main import main


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def run(data, monkeypatch):
    """Runs a `hermit` command in this process, on the folder `data` unless told otherwise."""
    for name in [name for name in os.environ if name.startswith("HERMIT_")]:
        monkeypatch.delenv(name)

    def command(*arguments, input=None, **variables):
        environment = {"HERMIT_DATA": str(data)} | variables
        return CliRunner().invoke(main, list(map(str, arguments)), input, environment, catch_exceptions=False)

    return command


@pytest.fixture
def refusal(run):
    """The one line with which a command fails."""

    def line(*arguments, **options):
        result = run(*arguments, **options)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
        return result.stderr

    return line
