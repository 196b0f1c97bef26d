"""The local server that `hermit setup` keeps running in the background."""
