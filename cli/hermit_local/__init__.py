"""Runs the deployment of `template.yaml` in one process, with no AWS."""

import hermit  # noqa: F401  It keeps this package's moved modules importable.
