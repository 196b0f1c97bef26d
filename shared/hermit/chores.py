"""Work that outlasts a request.

A chore is written in the same transaction as the change that calls for it, so it cannot be lost.
The queue message only makes it prompt: the hourly run of `maintenance` finds whatever was missed.
"""

import json
import secrets
from dataclasses import dataclass
from enum import StrEnum

from botocore.exceptions import BotoCoreError, ClientError

from hermit.logs import logger
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import Put
from hermit.times import SECOND


class Task(StrEnum):
    PURGE_PROJECT = "purge-project"
    PURGE_TEAM = "purge-team"
    PURGE_ACCOUNT = "purge-account"
    SWEEP_BATCH = "sweep-batch"
    DROP_HISTORY = "drop-history"
    FILL_VECTORS = "fill-vectors"


@dataclass(frozen=True)
class Chore:
    task: Task
    subject: str
    delay_seconds: int = 0

    def planned(self, now: int) -> Put:
        # The ticket lets a worker see that the chore was asked for again while it worked.
        due = now + self.delay_seconds * SECOND
        attributes = {"task": self.task, "subject": self.subject, "due": due, "ticket": secrets.token_hex(8)}
        return Put(keys.chore(self.task, self.subject), attributes)

    def announce(self, runtime: Runtime) -> None:
        try:
            runtime.client("sqs").send_message(
                QueueUrl=runtime.settings.chore_queue,
                MessageBody=json.dumps({"task": self.task, "subject": self.subject}),
                DelaySeconds=self.delay_seconds,
            )
        except (BotoCoreError, ClientError):
            logger.warning("chore left for the hourly run", extra={"task": self.task})
