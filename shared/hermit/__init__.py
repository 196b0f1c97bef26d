"""Hermit: one memory for AI agents. The product, by feature."""
