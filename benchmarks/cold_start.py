"""Each function's cold start, as a ratio to importing boto3 and making a client.

    python -m benchmarks.cold_start [ROUNDS]

A start is a new interpreter that imports the handler and answers one event, so imports that are put off
until the first request are counted. Storage is `hermit serve --expose-aws`, over HTTP on loopback. The
times are the process's own CPU time, which other load disturbs least, and bytecode is already compiled.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from hermit.search.model import default_folder, fetch_model
from hermit_local.gateway import Gateway, Request
from hermit_local.template import read_template
from tests.support.aws import aws_variables
from tests.support.served import Served

EVENTS = Path(__file__).parents[1] / "events"
TARGETS = {"rest": 2.5, "oauth": 2.5, "web": 2.5, "burns": 2.5, "mcp": 4.0}

BASELINE = """
import json, time, boto3
boto3.client("dynamodb")
print(json.dumps({"answered": time.process_time()}))
"""
START = """
import importlib, json, sys, time, types
handler = importlib.import_module(f"hermit_functions.{sys.argv[1]}.handler").handler
imported = time.process_time()
reply = handler(json.load(sys.stdin), types.SimpleNamespace(get_remaining_time_in_millis=lambda: 900_000))
assert reply.get("statusCode", 200) in (200, 404), reply
times = {"imported": imported, "answered": time.process_time()}
print(json.dumps(times | {"model": "onnxruntime" in sys.modules}))
"""


def event_for(function: str, key: str) -> str:
    """The example event, except where that saves a memory and so would rightly load the model."""
    event = json.loads((EVENTS / f"{function}.json").read_text())
    if function == "rest":
        context = Request("GET", "/api/v1/projects/acme%2Fapi/context", [("authorization", f"Bearer {key}")])
        event = Gateway(read_template().routes, lambda: 0).event_for(context)
    if function == "importer":
        event["body"] = json.dumps(json.loads(event["body"]) | {"dryRun": True})
    return json.dumps(event).replace("$HERMIT_KEY", key)


def measure(
    environment: dict[str, str], program: str, function: str = "", event: str = ""
) -> dict[str, float]:
    command = [sys.executable, "-c", program, function]
    printed = subprocess.check_output(command, input=event, env=environment, text=True)
    result: dict[str, float] = json.loads(printed.splitlines()[-1])
    return result


def report(environment: dict[str, str], key: str, rounds: int) -> bool:
    print(f"{'function':<14} {'imported':>9} {'answered':>9} {'target':>7} {'ms':>6}  model loaded")
    passed = True
    for function in read_template().functions:
        start = (environment, START, function, event_for(function, key))
        measure(*start)  # Compiles the bytecode.
        pairs = [(measure(*start), measure(environment, BASELINE)["answered"]) for _ in range(rounds)]
        imported, answered = (
            statistics.median(run[stage] / baseline for run, baseline in pairs)
            for stage in ("imported", "answered")
        )
        milliseconds = statistics.median(run["answered"] for run, _ in pairs) * 1000
        loaded, target = any(run["model"] for run, _ in pairs), TARGETS.get(function)
        ratios = f"{imported:>8.2f}x {answered:>8.2f}x {target or '':>7}"
        print(f"{function:<14} {ratios} {milliseconds:>6.0f}  {loaded}")
        passed &= not loaded and answered <= (target or answered)
    return passed


def main(rounds: int = 7) -> int:
    fetch_model(default_folder())
    with tempfile.TemporaryDirectory() as scratch:
        served = Served(Path(scratch))
        try:
            user = served.start("--expose-aws", "0").first_user()
            user.api.post("/projects/acme%2Fapi/memories", json={"text": "Use pnpm."}).raise_for_status()
            settings = json.loads((served.data / "sam-env.json").read_text())["Parameters"]
            endpoint = settings.pop("AWS_ENDPOINT_URL").replace("host.docker.internal", "127.0.0.1")
            inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
            bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
            return (
                0
                if report(inherited | aws_variables(endpoint) | settings | bytecode, user.key, rounds)
                else 1
            )
        finally:
            served.close()


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
