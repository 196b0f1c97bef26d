"""The steps of `hermit setup`."""
