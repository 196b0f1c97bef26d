"""Writes docs/commands.md from the commands' own help: `make commands`."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from hermit_cli.main import main

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OPENING = """\
# Commands

`make commands` writes this page from `--help`. [The command line](cli.md) says what holds for them all.
A heading shows which of these common options its command takes:"""
# An option that so many commands have, in the same words, is explained once.
COMMON = 3


def reference() -> str:
    commands = list(_commands(click.Context(main, info_name="hermit")))
    common: dict[str, str] = {}
    for (name, line), uses in Counter(pair for each in commands for pair in _options(each)).most_common():
        if uses >= COMMON:
            common.setdefault(name, line)
    parts = [OPENING, "\n".join(common.values())]
    for context in commands:
        options = list(_options(context))
        shared = [name for name, line in options if line == common.get(name)]
        own = [line for name, line in options if name not in shared]
        parts += [_heading(context, shared), *_description(context.command), "\n".join(own)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _commands(context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            if command and not command.hidden:
                yield from _commands(click.Context(command, parent=context, info_name=name))


def _heading(context: click.Context, common: list[str]) -> str:
    _options_piece, *arguments = context.command.collect_usage_pieces(context)
    usage = " ".join([context.command_path, *arguments, *(f"[{name}]" for name in common)]).strip()
    is_subcommand = context.parent and context.parent.parent
    return f"{'###' if is_subcommand else '##'} `{usage}`"


def _description(command: click.Command) -> list[str]:
    """Its prose as one paragraph, then each block that click's `\\b` keeps as typed."""
    paragraphs = f"{inspect.cleandoc(command.help or '')}\n\n{command.epilog or ''}".split("\n\n")
    prose = " ".join(word for part in paragraphs if not part.startswith("\b") for word in part.split())
    return [prose, *(f"```text{part[1:]}\n```" for part in paragraphs if part.startswith("\b"))]


def _options(context: click.Context) -> Iterator[tuple[str, str]]:
    """Each option's long name, and its line in the page."""
    for option in context.command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(context)):
            usage, text = record
            usage = re.sub("INTEGER( RANGE)?", "N", usage).replace(" / ", "/")
            yield option.opts[-1], f"- `{usage}`: {' '.join(text.split())}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
