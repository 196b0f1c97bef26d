"""Hermit: one memory for AI agents. The product, by feature."""

__version__ = "2.0.0"
