"""Runs the deployment of `template.yaml` in one process, with no AWS."""
