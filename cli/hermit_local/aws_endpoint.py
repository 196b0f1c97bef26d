"""The emulator on a loopback port, for functions that `sam local invoke` runs in a container."""

import base64
import json
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.exceptions import InvalidTag

from hermit.amounts import as_credits
from hermit.encryption import RootKey
from hermit_local import functions, http_listener
from hermit_local.emulator import Answer, failure, success
from hermit_local.folder import write_private
from hermit_local.gateway import Request, Response
from hermit_local.stack import Stack

SETTINGS_FILE = "sam-env.json"

# On Linux the container shares the host's network. Docker Desktop has a name for the host.
_HOST = "127.0.0.1" if sys.platform == "linux" else "host.docker.internal"


@contextmanager
def exposed(stack: Stack, listener: socket.socket, folder: Path) -> Iterator[None]:
    """The port opens every memory, so its address holds a secret that only the settings file gives."""
    origin, secret = f"http://{_HOST}:{listener.getsockname()[1]}", secrets.token_urlsafe()

    def respond(request: Request) -> Response:
        status, body = _answer(stack, request, secret)
        return Response(status, [("content-type", "application/x-amz-json-1.0")], body)

    settings = stack.settings
    variables = {
        "AWS_ENDPOINT_URL": f"{origin}/{secret}",
        "HERMIT_URL": settings.url,
        "HERMIT_TABLE": settings.table,
        "HERMIT_KMS_KEY": settings.kms_key,
        "HERMIT_CHORE_QUEUE": settings.chore_queue,
        "HERMIT_BURN_QUEUE": settings.burn_queue,
        "HERMIT_FREE_CREDITS": str(as_credits(settings.allowance)),
        "HERMIT_RATE_LIMIT": str(settings.rate_limit),
        "HERMIT_METERING": "on" if settings.metering else "off",
    }
    write_private(folder / SETTINGS_FILE, json.dumps({"Parameters": variables}, indent=2).encode())
    try:
        with http_listener.serving(
            listener, lambda request: functions.workers.submit(respond, request), origin
        ):
            yield
    finally:
        (folder / SETTINGS_FILE).unlink(missing_ok=True)


def _answer(stack: Stack, request: Request, secret: str) -> Answer:
    if not secrets.compare_digest(request.target.strip("/").encode(), secret.encode()):
        return failure("AccessDeniedException", f"Use the address in {SETTINGS_FILE}.", 403)
    prefix, _, operation = dict(request.headers).get("x-amz-target", "").partition(".")
    if prefix == "TrentService" and operation in ("Encrypt", "Decrypt") and stack.root_key:
        return _answer_as_kms(stack.root_key, operation, request.body)
    if service := {"DynamoDB_20120810": "dynamodb", "AmazonSQS": "sqs"}.get(prefix):
        return stack.answer(service, operation, request.body)
    return failure("UnknownOperationException", "Only the table, the queues and the root key are here.")


def _answer_as_kms(root_key: RootKey, operation: str, body: bytes) -> Answer:
    """The folder's data keys are wrapped by its root key file, so that stands in for the KMS key."""
    request = json.loads(body)
    given, returned, change = (
        ("Plaintext", "CiphertextBlob", root_key.wrap)
        if operation == "Encrypt"
        else ("CiphertextBlob", "Plaintext", root_key.unwrap)
    )
    try:
        result = change(base64.b64decode(request[given]), request["EncryptionContext"]["owner"])
    except (InvalidTag, KeyError, ValueError):
        return failure("InvalidCiphertextException", "The ciphertext or its context is wrong.")
    return success({returned: base64.b64encode(result).decode()})
