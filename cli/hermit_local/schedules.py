"""When the template's schedules fall due, and the event that EventBridge then sends."""

import re
import uuid
from datetime import timedelta

from hermit.times import DAY, HOUR, MINUTE, SECOND, from_datetime, rfc3339, to_datetime
from hermit_local.emulator import REGION
from hermit_local.gateway import Event

_UNITS = {"minute": MINUTE, "hour": HOUR, "day": DAY}


def last_due(expression: str, now: int) -> int:
    """The latest moment, up to now, at which the schedule fires."""
    if rate := re.fullmatch(r"rate\((\d+) (minute|hour|day)s?\)", expression):
        return now - now % (int(rate[1]) * _UNITS[rate[2]])
    if monthly := re.fullmatch(r"cron\((\d+) (\d+) 1 \* \? \*\)", expression):
        offset = int(monthly[1]) * MINUTE + int(monthly[2]) * HOUR
        today = to_datetime(now - offset).replace(hour=0, minute=0, second=0, microsecond=0)
        return from_datetime(today - timedelta(days=today.day - 1)) + offset
    raise ValueError(f"The local runner follows rates and the first of the month, not {expression}.")


def schedule_event(function: str, moment: int) -> Event:
    return {
        "version": "0",
        "id": str(uuid.uuid4()),
        "detail-type": "Scheduled Event",
        "source": "aws.events",
        "account": "000000000000",
        "time": rfc3339(moment - moment % SECOND),
        "region": REGION,
        "resources": [f"arn:aws:events:{REGION}:000000000000:rule/{function}"],
        "detail": {},
    }
