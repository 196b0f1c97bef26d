"""Writes the REST API's description, from the routes of every function that serves part of it."""

import importlib
import json
from pathlib import Path
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver

import hermit
from hermit.gateway import API_PREFIX

_FUNCTIONS = ("rest", "importer", "burns")
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
        }
    },
}
_REFUSAL = {
    "description": "Refused. With 429 and 503, wait for `Retry-After` and try again.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


def describe() -> dict[str, Any]:
    resolver = APIGatewayHttpResolver(enable_validation=True)
    for function in _FUNCTIONS:
        for router in importlib.import_module(f"hermit_functions.{function}.handler").api.routers:
            resolver.include_router(router)
    description: dict[str, Any] = json.loads(resolver.get_openapi_json_schema())
    description["info"] = {
        "title": "Hermit",
        "version": hermit.__version__,
        "description": "One memory for AI agents.",
    }
    description["servers"] = [{"url": API_PREFIX}]
    description["security"] = [{"key": []}]

    # Powertools describes its own 422, which the API's front door turns into a 400.
    components = description["components"]
    schemas = {
        name: schema for name, schema in components["schemas"].items() if "ValidationError" not in name
    }
    components["schemas"] = schemas | {"Error": _ERROR}
    components["responses"] = {"Refusal": _REFUSAL}
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path in description["paths"].values():
        for operation in path.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = {"$ref": "#/components/responses/Refusal"}
    exports = description["paths"]["/projects/{slug}/export"]["get"]["responses"]["200"]["content"]
    exports["text/markdown"] = {"schema": {"type": "string"}}
    return description


if __name__ == "__main__":
    rest = importlib.import_module("hermit_functions.rest")
    Path(str(rest.__file__)).with_name("openapi.json").write_text(json.dumps(describe(), indent=1) + "\n")
