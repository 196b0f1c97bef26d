"""The commands that run Hermit itself."""
