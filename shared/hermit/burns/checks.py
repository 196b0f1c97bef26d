"""The queue message that asks for one look at a claim."""

import json
from dataclasses import asdict, dataclass

from botocore.exceptions import BotoCoreError, ClientError

from hermit.errors import Unavailable
from hermit.runtime import Runtime


@dataclass(frozen=True)
class Check:
    """Claiming again draws a new `ticket`, which ends the chain of checks that holds the old one."""

    account: str
    signature: str
    ticket: str
    attempt: int = 0

    def send(self, runtime: Runtime, delay_seconds: int = 0) -> None:
        try:
            runtime.client("sqs").send_message(
                QueueUrl=runtime.settings.burn_queue,
                MessageBody=json.dumps(asdict(self)),
                DelaySeconds=delay_seconds,
            )
        except (BotoCoreError, ClientError) as error:
            raise Unavailable(
                "The claim could not be queued. Your burn is not lost: claim it again."
            ) from error
