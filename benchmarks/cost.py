"""What AWS would charge for warm calls: `python -m benchmarks.cost`.

Requests are counted and items sized as DynamoDB bills them. Durations are this machine's, plus an
assumed time for each trip to DynamoDB. Requests that are sent side by side are one trip.
"""

import math
import time
from collections.abc import Callable
from statistics import mean

from benchmarks.lines import Filler, Lines
from hermit.storage.items import Key, key_of
from hermit_local.sqlite_reads import TABLE, typed_key
from tests.support.faults import AwsRequest, trips_in_sequence
from tests.support.hermit import Hermit
from tests.support.memories import path, save
from tests.support.teams import create_team
from tests.support.users import User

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
    with hermit.faults.recording() as requests, trips_in_sequence(hermit) as trips:
        for _ in range(CALLS):
            call()
    waited = sum(max(TRIP_SECONDS[request.operation] for request in trip) for trip in trips.values())
    duration = (time.process_time() - start + waited) / CALLS
    sizes = {key_of(item): size_of(item) for item in hermit.items()}
    read, written = (total / CALLS for total in units(requests, sizes))
    storage, compute = read * READ_UNIT + written * WRITE_UNIT, INVOCATION + duration * gigabytes * GB_SECOND
    total = GATEWAY + storage + compute + LOG_BYTES * LOG_BYTE
    counts = f"{len(trips) / CALLS:7.1f}{read:7.1f}{written:7.1f}{duration * 1000:7.0f}"
    return f"{counts}{storage:10.2f}{compute:8.2f}{total:8.2f}"


def calls(user: User, lines: Lines, project: str) -> dict[str, Callable[[], object]]:
    def tool(name: str, **arguments: str) -> None:
        result = user.tool(name, project=project, **arguments)
        assert not result.is_error, result.text

    def relevant() -> None:
        user.api.post(path(project, "/relevant"), json={"prompt": lines.query()}).raise_for_status()

    return {
        "context": lambda: tool("hermit_context"),
        "recall": lambda: tool("hermit_recall", query=lines.query()),
        "prompt hook": relevant,
        "remember": lambda: tool("hermit_remember", text=lines.fresh()),
    }


def main() -> None:
    filler, lines = Filler(), Lines()
    # The account's limit is the default one, as it decides how often its count is written.
    hermit = Hermit(filler.model, allowance=10**7, account_rate_limit=1200)
    gigabytes = hermit.stack.template.functions["mcp"].memory_mb / 1024
    projects = {"500 memories": ("small", 500), "2,000": ("large", 2000), "500, in a team": ("acme/api", 500)}
    create_team(hermit.user("payer", "admin"))
    columns = f"{'trips':>7}{'RRU':>7}{'WRU':>7}{'ms':>7}{'DynamoDB':>10}{'Lambda':>8}{'Total':>8}"
    print(f"{'Dollars a million':30}{columns}")
    for label, (project, size) in projects.items():
        user = hermit.user(name := "payer" if "/" in project else "demo")
        filler.fill(hermit.stack, name, project, lines.first(size))
        hermit.runtime.embedder = filler.model
        save(user, "Prefers short answers", "@me")
        # Until the head's log of changes is full, as in a project that is in use.
        for _ in range(170 if size > 1000 else 70):
            save(user, lines.fresh(), project)
        for call_name, call in calls(user, lines, project).items():
            print(f"{f'{call_name}, {label}':30}{price(hermit, call, gigabytes)}", flush=True)
    items = hermit.items()
    rows = [size_of(item) + 100 for item in items if item["SK"].startswith(("MEMORY#", "POINTER"))]
    records = [size_of(item) + 100 for item in items if item["SK"].startswith("ACTIVITY#")]
    print(f"A memory and its pointer store {2 * mean(rows):.0f} bytes.")
    print(f"A record of activity stores {mean(records):.0f} bytes. The function has {gigabytes:.2f} GB.")


if __name__ == "__main__":
    main()
