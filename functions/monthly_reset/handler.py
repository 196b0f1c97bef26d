"""Closes last month for the accounts that were active in it."""

from dataclasses import asdict
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from hermit import runtime
from hermit.credit.monthly_reset import reset_last_month
from hermit.logs import logger

# Enough for an account that is under way to finish its retries.
_RESERVE_MILLISECONDS = 30_000


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    reset = reset_last_month(
        runtime.current(), lambda: context.get_remaining_time_in_millis() > _RESERVE_MILLISECONDS
    )
    logger.info("monthly reset", extra=asdict(reset))
    if not reset.finished:
        # Lambda runs a failed scheduled invocation again, and that run takes up the accounts that are left.
        raise RuntimeError(f"The reset of {reset.month} stopped after {reset.accounts} accounts.")
    return {"month": reset.month, "accounts": reset.accounts}
