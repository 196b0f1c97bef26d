"""AWS clients whose requests never leave this process."""

import os
import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import botocore.session
from botocore import UNSIGNED
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from botocore.configprovider import BOTOCORE_DEFAUT_SESSION_VARIABLES, ConstantProvider

from hermit.runtime import client_options
from hermit_local.emulator import REGION, Answer

# Takes the service, the operation and the request's JSON.
Send = Callable[[str, str, bytes], Answer]

# A session must not make two clients at once.
_creating = threading.Lock()


def local_client(service: str, send: Send) -> Any:
    def answer(request: Any, event_name: str, **_: object) -> AWSResponse:
        status, body = send(service, event_name.rpartition(".")[2], request.body)
        return AWSResponse(request.url, status, {"x-amzn-requestid": "local"}, _Body(body))

    with _creating:
        client = _session().create_client(
            service,
            region_name=REGION,
            # Never connected to: `answer` takes every request before it is sent.
            endpoint_url="http://127.0.0.1:9",
            aws_access_key_id="local",
            aws_secret_access_key="local",
            config=Config(**client_options(service), signature_version=UNSIGNED, proxies={}),
        )
    client.meta.events.register("before-send", answer)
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


class _Body:
    def __init__(self, content: bytes) -> None:
        self._content = content

    def stream(self) -> Iterator[bytes]:
        yield self._content
