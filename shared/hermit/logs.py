"""Logs hold ids and counts, never memory text or credentials."""

import traceback

from aws_lambda_powertools import Logger

logger = Logger(service="hermit")


def log_failure(error: BaseException) -> None:
    """Logs where it happened. An exception's message may quote the request, so it is left out."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    logger.error("unexpected failure", extra={"error": type(error).__name__, "frames": frames[-8:]})
