"""Hermit as a MemoryProvider for Hermes Agent. Hermes finds the plugin by that word in this file."""

from typing import Any


def register(ctx: Any) -> None:
    from .provider import HermitProvider  # The only module that needs Hermes to be installed.

    ctx.register_memory_provider(HermitProvider())
