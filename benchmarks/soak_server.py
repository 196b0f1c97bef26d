"""`hermit serve` with several instances and unreliable storage, for benchmarks/soak.py."""

import random

from hermit.storage.keys import MEMORIES
from hermit_cli.main import main
from hermit_local import folder
from hermit_local.stack import Stack
from tests.support.faults import AwsRequest, Fault, Faults

INSTANCES = 4
FAULT_RATE = 0.05


class ShakyStack(Stack):
    def __init__(self, *arguments, **options) -> None:
        super().__init__(*arguments, **options)
        self._instances = [self.new_runtime() for _ in range(INSTANCES)]
        self._faults = Faults(self.database)
        kinds = [Fault.THROTTLE, Fault.CONFLICT, Fault.LOST_ANSWER, Fault.TIMEOUT]
        self._faults.hook = lambda _: random.choice(kinds) if random.random() < FAULT_RATE else None
        self._faults.lag.reads_of = lambda key: random.randrange(4) if key.sk.startswith(MEMORIES) else 0

    def answer(self, service, operation, body):
        self._faults.requests.clear()
        request = AwsRequest(service, operation, body.decode())
        return self._faults.send(request, lambda: Stack.answer(self, service, operation, body))

    def respond(self, request, runtime=None):
        return super().respond(request, random.choice(self._instances))


if __name__ == "__main__":
    folder.Stack = ShakyStack
    main()
