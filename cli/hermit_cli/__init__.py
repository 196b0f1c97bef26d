"""The `hermit` command."""
