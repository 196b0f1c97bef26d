"""Hermit: one memory for AI agents. The product, by feature."""

__version__ = "1.1.0"
