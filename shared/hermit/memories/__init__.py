"""Saving, finding, correcting and forgetting memories."""
