"""Holding a tool call that a guard describes."""

from hermit_cli.session.turn import Turn


def react(turn: Turn) -> str:
    """The reason for denying this call, if there is one."""
    return ""
