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
_UNSUPPORTED_VERSION = -32015

# A node rehearses a transaction at this commitment unless its sender says otherwise, and refuses one
# whose blockhash or tokens it does not see there yet. So all that a burn is built from is read at it.
FINALIZED = {"commitment": "finalized"}
PARSED = FINALIZED | {"encoding": "jsonParsed"}


class NodeUnavailable(Unavailable):
    """The node gave no usable answer. That never says anything about a burn."""

    def __init__(self, retry_after: int = 1) -> None:
        super().__init__("Solana could not be reached. Nothing was changed; try again in a moment.")
        self.retry_after = retry_after


class UnknownVersion(NodeUnavailable):
    """The transaction is in a format newer than Hermit reads."""


class Node:
    def __init__(self, url: str) -> None:
        self._url = url

    def finalized_transaction(self, signature: str) -> Any:
        """None if it is not final yet, never landed, or is older than this node's history."""
        options = PARSED | {"maxSupportedTransactionVersion": _NEWEST_TRANSACTION_VERSION}
        return self.ask("getTransaction", signature, options)

    def token_accounts(self, wallet: str, mint: str) -> dict[str, int]:
        """The base units that the wallet can burn from each of its accounts for the token."""
        held = {}
        for entry in self.ask("getTokenAccountsByOwner", wallet, {"mint": mint}, PARSED)["value"]:
            info = entry["account"]["data"]["parsed"]["info"]
            held[entry["pubkey"]] = 0 if info.get("state") == "frozen" else int(info["tokenAmount"]["amount"])
        return held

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
                unusable = failure(method, f"RPC error {code}")
                raise UnknownVersion if code == _UNSUPPORTED_VERSION else unusable
            case {"result": result}:
                return result
        raise failure(method, "no result")


def failure(method: str, cause: str, retry_after: int = 1) -> NodeUnavailable:
    logger.warning("solana node failed", extra={"method": method, "cause": cause})
    return NodeUnavailable(retry_after)


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=_TIMEOUT)
