"""Asking before a step that is hard to take back."""

import sys

import click

from hermit.errors import InvalidRequest
from hermit_cli.console.terminal import inert, remark


def confirm(warning: str, *, agreed: bool) -> None:
    """Returns only if the user agrees. A script is not asked, as it would wait for ever."""
    if agreed:
        remark(warning)
    elif not sys.stdin.isatty():
        raise InvalidRequest(f"{warning} Nothing was changed. If that is right, add --yes.")
    elif not click.confirm(f"\r{inert(warning)} Go on?", err=True):
        raise InvalidRequest("Nothing was changed.")
