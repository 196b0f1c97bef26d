"""AWS clients whose requests never leave this process."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import botocore.session
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from botocore.configprovider import BOTOCORE_DEFAUT_SESSION_VARIABLES, ConstantProvider
from botocore.parsers import create_parser

from hermit.runtime import client_options
from hermit.storage.answers import parse_answer
from hermit_local.emulator import REGION, Answer

# Takes the service, the operation and the request's JSON.
Send = Callable[[str, str, bytes], Answer]

# A session must not make two clients at once.
_creating = threading.Lock()


def local_client(service: str, send: Send) -> Any:
    def answer(model: Any, params: dict[str, Any], **_: object) -> tuple[AWSResponse, dict[str, Any]]:
        status, body = send(service, model.name, params["body"])
        if service == "dynamodb" and status == 200:
            parsed = parse_answer(body)
        else:
            response = {"status_code": status, "headers": {}, "body": body}
            parser = create_parser("json")
            parsed = parser.parse(response, model.output_shape)
            if status != 200 and (error := model.service_model.shape_for_error_code(parsed["Error"]["Code"])):
                parsed |= parser.parse(response, error)
        return AWSResponse(params["url"], status, {}, None), parsed

    with _creating:
        client = _session().create_client(
            service,
            region_name=REGION,
            # Never connected to: `answer` takes each request as soon as botocore has serialized it.
            endpoint_url="http://127.0.0.1:9",
            aws_access_key_id="local",
            aws_secret_access_key="local",
            config=Config(**client_options(service), user_agent="hermit", proxies={}),
        )
    # Or botocore would work out that same address again for every request.
    client._ruleset_resolver = None
    client.meta.events.register("before-call", answer)
    return client


@cache
def _session() -> Any:
    """Every setting is pinned to botocore's default, so no AWS_* variable, profile or file has a say."""
    session = botocore.session.Session()
    defaults = {name: default for name, (_, _, default, _) in BOTOCORE_DEFAUT_SESSION_VARIABLES.items()}
    nowhere = {"config_file": os.devnull, "credentials_file": os.devnull, "s3": None, "proxies_config": None}
    for name, value in (defaults | nowhere).items():
        session.get_component("config_store").set_config_provider(name, ConstantProvider(value))
    return session
