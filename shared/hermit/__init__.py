"""Hermit: one memory for AI agents. The product, by feature."""

from hermit import moved

__version__ = "1.1.0"

moved.install()
