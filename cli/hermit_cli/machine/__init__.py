"""This machine's files, folders and repositories. Hooks import these, so they stay light."""
