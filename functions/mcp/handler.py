"""The MCP endpoint: what has to happen before the SDK sees a message."""

import json
from typing import Any

from mcp import types

from hermit import gateway, runtime
from hermit.accounts.authentication import authenticate
from hermit.accounts.calls import Call
from hermit.errors import HermitError, InvalidRequest, NotFound, TooLarge
from hermit.gateway import Event, Reply
from hermit.memories.ids import pointer_hint
from hermit.memories.vectors import vectors_ahead
from hermit.runtime import Runtime

from ..common.warming import is_warming, warm_up
from . import origins
from .server import serve

_MAX_BATCH = 20
# A message is read before its token is checked, so it must be cheap to read.
_MAX_JSON_VALUES = 10_000
# With the largest single answer on top, a batch still fits in a Lambda's reply.
_MAX_BATCH_BYTES = 500_000
# The body has been read as JSON and every answer is JSON, so neither header is worth refusing.
_JSON_BOTH_WAYS = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
# Only this revision has batches, and it is the one assumed when no header says otherwise.
_BATCHING_VERSIONS = (None, "2025-03-26")


def handler(event: Event, context: object) -> Reply:
    if is_warming(event):
        return warm_up()
    instance, cors = runtime.current(), {}
    try:
        cors = origins.cors_headers(instance.settings, gateway.header(event, "origin"))
        reply = _respond(instance, event)
    except Exception as error:
        reply = gateway.error_reply(error, instance.settings)
    return reply | {"headers": reply["headers"] | cors}


def _respond(instance: Runtime, event: Event) -> Reply:
    if event["rawPath"].rstrip("/") != "/mcp":
        raise NotFound(f"There is nothing at this address. The MCP endpoint is {instance.settings.url}/mcp")
    if gateway.method_of(event) == "OPTIONS":  # A browser sends no token with its preflight.
        return {"statusCode": 204, "headers": origins.PREFLIGHT, "body": ""}
    if gateway.method_of(event) != "POST" or not gateway.bearer_token(event):
        _authenticate(instance, event, None)
        return _protocol_error(405, types.INVALID_REQUEST, "Send MCP messages by POST.", Allow="POST")
    try:
        message = gateway.parse_json(gateway.body_of(event), _MAX_JSON_VALUES)
    except InvalidRequest as error:
        _authenticate(instance, event, None)
        return _protocol_error(400, types.PARSE_ERROR, error.message)
    if isinstance(message, list):
        return _answer_batch(instance, event, message)
    return _answer(instance, event, message)


def _answer(instance: Runtime, event: Event, message: Any) -> Reply:
    call = _authenticate(instance, event, message)
    headers = (event.get("headers") or {}) | _JSON_BOTH_WAYS
    try:
        body = json.dumps(message, ensure_ascii=False).encode().decode()
    except UnicodeEncodeError:
        return _refuse_surrogate(message)
    reply = serve(call, event | {"headers": headers, "body": body, "isBase64Encoded": False})
    reply["headers"] = reply.get("headers", {}) | {"cache-control": "no-store"}
    return reply


def _answer_batch(instance: Runtime, event: Event, messages: list[Any]) -> Reply:
    """Each message is a request of its own, to the rate limit too."""
    if (
        gateway.header(event, "mcp-protocol-version") not in _BATCHING_VERSIONS
        or not 0 < len(messages) <= _MAX_BATCH
    ):
        _authenticate(instance, event, None)
        reason = f"A batch holds 1 to {_MAX_BATCH} messages, and only in protocol version 2025-03-26."
        return _protocol_error(400, types.INVALID_REQUEST, reason)
    answers: list[Any] = []
    size = 0
    for message in messages:
        try:
            if size > _MAX_BATCH_BYTES:
                raise TooLarge("The batch's answers are too large. Send this message by itself.")
            body = _answer(instance, event, message).get("body") or ""
            answers += [json.loads(body)] if body else []
            size += len(body.encode())
        except HermitError as error:
            if not answers:
                raise
            # Earlier messages have been carried out, and their answers must not be lost.
            if (request_id := _id_of(message)) is not None:
                answers.append(_error_message(request_id, types.INTERNAL_ERROR, error.message))
    return gateway.json_reply(200, answers) if answers else {"statusCode": 202, "headers": {}, "body": ""}


def _authenticate(instance: Runtime, event: Event, message: Any) -> Call:
    params = message.get("params") if isinstance(message, dict) else None
    params = params if isinstance(params, dict) else {}
    given = params["arguments"] if isinstance(params.get("arguments"), dict) else {}
    about = str(given.get("project") or params.get("name"))[:300]
    text = given.get("text") if params.get("name") in ("hermit_remember", "hermit_update") else None
    return authenticate(
        instance,
        gateway.bearer_token(event),
        about=about,
        expect=pointer_hint(given.get("id")),
        meanwhile=lambda: vectors_ahead(instance, query=given.get("query") or given.get("task"), text=text),
    )


def _refuse_surrogate(message: Any) -> Reply:
    """The SDK would call this malformed JSON. A tool error tells the model what to change."""
    reason = "The request holds a lone surrogate, which is not valid Unicode. Remove it."
    request_id = _id_of(message)
    if request_id is None or message.get("method") != "tools/call":
        return gateway.json_reply(400, _error_message(request_id, types.INVALID_REQUEST, reason))
    result = {"content": [{"type": "text", "text": reason}], "isError": True, "resultType": "complete"}
    return gateway.json_reply(200, {"jsonrpc": "2.0", "id": request_id, "result": result})


def _id_of(message: Any) -> str | int | None:
    request_id = message.get("id") if isinstance(message, dict) else None
    return request_id if isinstance(request_id, str | int) else None


def _protocol_error(status: int, code: int, reason: str, **headers: str) -> Reply:
    return gateway.json_reply(status, _error_message(None, code, reason), headers)


def _error_message(request_id: str | int | None, code: int, reason: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": reason}}
