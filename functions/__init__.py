"""One package per Lambda function, installed as `hermit_functions`."""

import hermit  # noqa: F401  It keeps this package's moved modules importable.
