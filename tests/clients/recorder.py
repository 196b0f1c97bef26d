"""A pytest plug-in that saves one example of every write expression, in the folder RECORD_TO."""

import base64
import json
import os
from pathlib import Path

from hermit.storage import actions

_seen = set()


def _recording(kind):
    build = kind.request

    def request(action):
        built = build(action)
        shape = (kind, built.get("UpdateExpression"), built.get("ConditionExpression"))
        if shape not in _seen:
            _seen.add(shape)
            example = [kind.__name__, built | {"TableName": "hermit"}]
            with (Path(os.environ["RECORD_TO"]) / f"{os.getpid()}.jsonl").open("a") as file:
                print(json.dumps(example, default=lambda raw: base64.b64encode(raw).decode()), file=file)
        return built

    return request


for _kind in (actions.Put, actions.Update, actions.Delete, actions.ConditionCheck):
    _kind.request = _recording(_kind)
