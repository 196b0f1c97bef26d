"""The emulator accepts expressions that DynamoDB would refuse. dynalite's parser does not."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.hosts import node_folder, npm_install

ROOT = Path(__file__).resolve().parents[2]
SUITES = ["memories", "projects", "invariants", "credit", "teams", "burns", "oauth", "signin"]
AS_SINGLE_REQUEST = {
    "Put": "putItem",
    "Update": "updateItem",
    "Delete": "deleteItem",
    "ConditionCheck": "deleteItem",
}


def refused_by_dynalite(requests):
    script = shutil.copy(
        Path(__file__).with_name("expressions.cjs"), npm_install("dynalite", ["dynalite@4.0.0"]).parents[1]
    )
    return json.loads(
        subprocess.check_output([node_folder() / "node", script], input=json.dumps(requests), text=True)
    )


def test_every_expression_that_the_suites_send_is_valid(tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "-p", "tests.clients.recorder"]
    environment = os.environ | {"RECORD_TO": str(tmp_path)}
    subprocess.run([*command, *(f"tests/{suite}" for suite in SUITES)], cwd=ROOT, env=environment, check=True)
    recorded = [
        json.loads(line) for file in tmp_path.glob("*.jsonl") for line in file.read_text().splitlines()
    ]

    assert len(recorded) > 30
    assert refused_by_dynalite([[AS_SINGLE_REQUEST[kind], request] for kind, request in recorded]) == []


def test_the_check_notices_an_invalid_expression():
    request = {"TableName": "hermit", "Key": {"PK": {"S": "a"}}, "ConditionExpression": "a + b >= c"}
    assert len(refused_by_dynalite([["deleteItem", request]])) == 1
