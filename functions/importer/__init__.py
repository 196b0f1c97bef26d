"""Import and restore, which need more time and memory than other calls."""
