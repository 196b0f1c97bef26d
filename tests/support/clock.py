"""A clock that tests move by hand."""

import threading
from datetime import UTC, datetime, timedelta

from hermit.times import from_datetime, to_datetime

START = datetime(2027, 1, 15, 12, tzinfo=UTC)


class Clock:
    """Each reading is a microsecond after the last, so that events keep their order."""

    def __init__(self):
        self._moment = from_datetime(START)
        self._lock = threading.Lock()

    def __call__(self):
        with self._lock:
            self._moment += 1
            return self._moment

    def now(self):
        return to_datetime(self())

    def set(self, moment):
        with self._lock:
            self._moment = from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))

    def advance(self, **span):
        self.set(self.now() + timedelta(**span))
