"""The files that `export`, `restore` and `skills` write and read."""
