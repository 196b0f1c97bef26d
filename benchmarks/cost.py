"""What AWS would charge for warm calls: `python -m benchmarks.cost`.

Requests are counted and items sized as DynamoDB bills them. Durations are this machine's, plus an
assumed time for each trip to DynamoDB.
"""

import math
import time
from collections.abc import Callable
from statistics import mean

from benchmarks.serving import COLLECTIONS
from benchmarks.speed import Lines
from hermit.search.embedding import Embedder
from hermit.search.model import default_folder, fetch_model
from hermit.storage.items import Key, key_of
from hermit_local.sqlite_reads import TABLE, typed_key
from tests.support.faults import AwsRequest
from tests.support.hermit import Hermit
from tests.support.memories import fill

# Dollars a million, us-east-1.
GATEWAY, INVOCATION, GB_SECOND, WRITE_UNIT, READ_UNIT, LOG_BYTE = 1.00, 0.20, 13.3334, 0.625, 0.125, 0.0005
LOG_BYTES = 600
TRIP_SECONDS = {"BatchGetItem": 0.005, "UpdateItem": 0.005, "TransactWriteItems": 0.015}
CALLS = 30


def size_of(value: object) -> int:
    match value:
        case str():
            return len(value.encode())
        case bytes():
            return len(value)
        case bool():
            return 1
        case int():
            return len(str(abs(value))) // 2 + 2
        case dict():
            return sum(len(name) + size_of(part) for name, part in value.items())
    return 3 + sum(size_of(part) + 1 for part in value)


def units(requests: list[AwsRequest], sizes: dict[Key, int]) -> tuple[int, int]:
    """Read and write units. An item that is absent still costs one, and a transaction doubles its writes."""
    read = written = 0
    for request in requests:
        given = request.parameters
        if request.operation == "BatchGetItem":
            read += sum(
                math.ceil(sizes.get(typed_key(key), 1) / 4096) for key in given["RequestItems"][TABLE]["Keys"]
            )
            continue
        actions = [action for part in given.get("TransactItems", [{"": given}]) for action in part.values()]
        keys = [typed_key(action.get("Key") or action["Item"]) for action in actions]
        factor = 2 if request.operation == "TransactWriteItems" else 1
        written += factor * sum(math.ceil(sizes.get(key, 1) / 1024) for key in keys)
    return read, written


def price(hermit: Hermit, call: Callable[[], object], gigabytes: float) -> str:
    call()
    start = time.process_time()
    with hermit.faults.recording() as requests:
        for _ in range(CALLS):
            call()
    duration = (time.process_time() - start + sum(TRIP_SECONDS[each.operation] for each in requests)) / CALLS
    read, written = (
        n / CALLS for n in units(requests, {key_of(item): size_of(item) for item in hermit.items()})
    )
    storage, compute = read * READ_UNIT + written * WRITE_UNIT, INVOCATION + duration * gigabytes * GB_SECOND
    total = GATEWAY + storage + compute + LOG_BYTES * LOG_BYTE
    return f"{read:7.1f}{written:7.1f}{duration * 1000:7.0f}{storage:10.2f}{compute:8.2f}{total:8.2f}"


def main() -> None:
    fetch_model(default_folder())
    hermit, lines = Hermit(Embedder(default_folder()), allowance=10**7), Lines(COLLECTIONS)
    gigabytes = hermit.stack.template.functions["mcp"].memory_mb / 1024
    user = hermit.user("demo")
    print(f"{'Dollars a million':22}{'RRU':>7}{'WRU':>7}{'ms':>7}{'DynamoDB':>10}{'Lambda':>8}{'Total':>8}")
    for size in (300, 2000):
        project = f"p{size}"
        fill(user, lines.first(size), project)
        for _ in range(200):  # Until the head's log of changes is full, as in a project that is in use.
            user.tool("hermit_remember", project=project, text=lines.fresh())
        calls = {
            "context": lambda project=project: user.tool("hermit_context", project=project),
            "recall": lambda project=project: user.tool(
                "hermit_recall", project=project, query=lines.query()
            ),
            "remember": lambda project=project: user.tool(
                "hermit_remember", project=project, text=lines.fresh()
            ),
        }
        for name, call in calls.items():
            print(f"{f'{name}, {size + 200:,}':22}{price(hermit, call, gigabytes)}")
    rows = [
        size_of(item) + 100
        for item in hermit.items()
        if item["SK"].startswith("MEMORY#") or item["SK"] == "POINTER"
    ]
    print(f"A memory and its pointer store {2 * mean(rows):.0f} bytes. The function has {gigabytes:.2f} GB.")


if __name__ == "__main__":
    main()
