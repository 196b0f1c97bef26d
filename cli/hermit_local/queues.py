"""The SQS queues. They live in the database, so that a message and its delay survive a restart."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hermit.times import DAY, SECOND
from hermit_local.database import Database
from hermit_local.emulator import REGION, Answer, failure, success
from hermit_local.gateway import Event
from hermit_local.template import Queue

_MAX_DELAY_SECONDS = 900
_KEEP_DEAD_LETTERS = 14 * DAY


class Message(NamedTuple):
    id: str
    queue: str
    body: str
    sent_at: int
    visible_at: int
    receives: int


def queue_url(name: str) -> str:
    return f"http://127.0.0.1/000000000000/{name}"


class LocalQueues:
    def __init__(self, database: Database, queues: Mapping[str, Queue], clock: Callable[[], int]) -> None:
        self._database = database
        self._queues = queues
        self._clock = clock

    def answer(self, operation: str, body: bytes) -> Answer:
        request = json.loads(body)
        if operation != "SendMessage" or request.keys() - {"QueueUrl", "MessageBody", "DelaySeconds"}:
            return failure("UnsupportedOperation", "Local queues offer SendMessage with a body and a delay.")
        name, delay = request["QueueUrl"].rpartition("/")[2], request.get("DelaySeconds", 0)
        if name not in self._queues:
            return failure("QueueDoesNotExist", "The specified queue does not exist.")
        if not isinstance(delay, int) or not 0 <= delay <= _MAX_DELAY_SECONDS or not request["MessageBody"]:
            return failure(
                "InvalidParameterValue", "A message needs a body, and a delay of 0 to 900 seconds."
            )
        now = self._clock()
        message = Message(str(uuid.uuid4()), name, request["MessageBody"], now, now + delay * SECOND, 0)
        try:
            with self._database.writing() as connection:
                connection.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", message)
        except sqlite3.Error as error:
            return failure("InternalError", f"The data file failed: {error}", 500)
        return success({"MessageId": message.id, "MD5OfMessageBody": _digest(message.body)})

    def messages(self) -> list[Message]:
        return [Message(*row) for row in self._database.read("SELECT * FROM messages ORDER BY visible_at")]

    def deliver(self, queue: Queue, invoke: Callable[[str, Event], Any]) -> int:
        """Hands one batch of due messages to the queue's function, and returns how many there were."""
        if not (batch := self._receive(queue)):
            return 0
        reply = invoke(queue.function, queue_event(batch))
        reported = reply.get("batchItemFailures") if queue.reports_failures and reply else None
        failed = {entry.get("itemIdentifier") for entry in reported or ()}
        sent = {message.id for message in batch}
        # Lambda takes an identifier that it does not know as a failure of the whole batch.
        if failed <= sent:
            with self._database.writing(flush=False) as connection:
                connection.executemany("DELETE FROM messages WHERE id = ?", [(id_,) for id_ in sent - failed])
        return len(batch)

    def resume(self) -> None:
        """After a restart nobody is working on a received message, so it need not stay hidden."""
        now = self._clock()
        with self._database.writing(flush=False) as connection:
            connection.execute("UPDATE messages SET visible_at = ? WHERE receives > 0", (now,))
            connection.executemany(
                "DELETE FROM messages WHERE queue = ? AND sent_at < ?",
                [(queue.dead_letters, now - _KEEP_DEAD_LETTERS) for queue in self._queues.values()],
            )

    def _receive(self, queue: Queue) -> list[Message]:
        now = self._clock()
        query = "SELECT * FROM messages WHERE queue = ? AND visible_at <= ? ORDER BY visible_at LIMIT ?"
        with self._database.lock:
            while due := [
                Message(*row) for row in self._database.read(query, queue.name, now, queue.batch_size)
            ]:
                taken = [_received(message, queue, now) for message in due]
                with self._database.writing(flush=False) as connection:
                    connection.executemany("REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?)", taken)
                if batch := [message for message in taken if message.queue == queue.name]:
                    return batch
        return []


def queue_event(batch: list[Message]) -> Event:
    return {"Records": [_record(message) for message in batch]}


def _received(message: Message, queue: Queue, now: int) -> Message:
    if message.receives >= queue.max_receives:
        return message._replace(queue=queue.dead_letters)
    return message._replace(visible_at=now + queue.visibility_seconds * SECOND, receives=message.receives + 1)


def _record(message: Message) -> Event:
    return {
        "messageId": message.id,
        "receiptHandle": f"{message.id}#{message.receives}",
        "body": message.body,
        "attributes": {
            "ApproximateReceiveCount": str(message.receives),
            "SentTimestamp": str(message.sent_at // 1000),
            "SenderId": "000000000000",
            "ApproximateFirstReceiveTimestamp": str(message.sent_at // 1000),
        },
        "messageAttributes": {},
        "md5OfBody": _digest(message.body),
        "eventSource": "aws:sqs",
        "eventSourceARN": f"arn:aws:sqs:{REGION}:000000000000:{message.queue}",
        "awsRegion": REGION,
    }


def _digest(body: str) -> str:
    return hashlib.md5(body.encode(), usedforsecurity=False).hexdigest()
