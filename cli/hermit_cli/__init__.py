"""The `hermit` command."""

import hermit  # noqa: F401  It keeps this package's moved modules importable.
