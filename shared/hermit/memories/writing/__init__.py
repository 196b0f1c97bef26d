"""Saving, correcting and forgetting. Every change goes through `writer`."""
