"""The Solana RPC node. Its URL holds a provider's key, so nothing here logs or quotes it."""

import logging
from functools import cache
from typing import Any

import httpx

from hermit.errors import Unavailable
from hermit.logs import logger

# httpx logs every request's URL at INFO.
logging.getLogger("httpx").setLevel(logging.WARNING)

_TIMEOUT = httpx.Timeout(4, connect=2)
_NEWEST_TRANSACTION_VERSION = 1


class NodeUnavailable(Unavailable):
    """The node gave no usable answer. That never says anything about a burn."""

    def __init__(self, retry_after: int = 1) -> None:
        super().__init__("Solana could not be reached. Nothing was changed; try again in a moment.")
        self.retry_after = retry_after


class Node:
    def __init__(self, url: str) -> None:
        self._url = url

    def finalized_transaction(self, signature: str) -> Any:
        """None if it is not final yet, never landed, or is older than this node's history."""
        options = {
            "encoding": "jsonParsed",
            "commitment": "finalized",
            "maxSupportedTransactionVersion": _NEWEST_TRANSACTION_VERSION,
        }
        return self.ask("getTransaction", signature, options)

    def ask(self, method: str, *params: Any) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        try:
            response = _client().post(self._url, json=request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise failure(method, type(error).__name__) from None
        if response.status_code != httpx.codes.OK:
            wait = response.headers.get("Retry-After", "")
            seconds = int(wait) if wait.isdecimal() and len(wait) < 6 else 1
            raise failure(method, f"HTTP {response.status_code}", seconds)
        try:
            answer = response.json()
        except ValueError:
            raise failure(method, "not JSON") from None
        match answer:
            case {"error": {"code": int(code)}}:
                raise failure(method, f"RPC error {code}")
            case {"result": result}:
                return result
        raise failure(method, "no result")


def failure(method: str, cause: str, retry_after: int = 1) -> NodeUnavailable:
    logger.warning("solana node failed", extra={"method": method, "cause": cause})
    return NodeUnavailable(retry_after)


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=_TIMEOUT)
