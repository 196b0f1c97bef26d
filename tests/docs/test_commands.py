"""The manual against the commands that exist."""

import re

import click
import pytest

from hermit_cli.main import main
from scripts.command_reference import PAGE, reference

PAGES = sorted([PAGE.parents[1] / "README.md", *PAGE.parent.glob("*.md")])


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `make commands`."


def test_every_option_is_explained():
    assert re.findall(r"^- (`.*`): *(?:\[.*)?$", reference(), re.MULTILINE) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_options_that_a_page_shows_exist(page):
    for line in re.findall(
        r"(?:`|^|^\$ |bin/)hermit ([a-z][^`#|)\n]*)", page.read_text(encoding="utf-8"), re.M
    ):
        command, words = main, line.split()
        while isinstance(command, click.Group) and words and words[0].isalpha() and words[0].islower():
            command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in words if re.fullmatch(r"--[a-z-]+", word)} <= known, line
