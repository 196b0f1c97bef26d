"""Fetching a small document from a URL that a stranger chose, without letting it point inside our network."""

import ipaddress
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

MAX_BYTES = 5 * 1024
_PATIENCE_SECONDS = 5

_GLOBAL_IPV6 = ipaddress.ip_network("2000::/3")
# Special-use ranges that `is_global` lets through, in all or some Python versions.
_ALSO_SPECIAL = [
    ipaddress.ip_network(network)
    for network in (
        *("192.0.0.0/24", "192.31.196.0/24", "192.52.193.0/24", "192.88.99.0/24", "192.175.48.0/24"),
        *("224.0.0.0/4", "2001::/23", "2002::/16", "2620:4f:8000::/48", "3fff::/20"),
    )
]


class FetchFailed(Exception):
    """The message completes "it could not be fetched: …"."""


def fetch(url: str) -> bytes:
    # In a thread, as neither a name lookup nor a server that drips its headers obeys an overall timeout.
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(_fetch, httpx.URL(url)).result(_PATIENCE_SECONDS)
    except (TimeoutError, httpx.TimeoutException):
        raise FetchFailed("its server took too long to answer") from None
    except (OSError, UnicodeError, httpx.HTTPError, httpx.InvalidURL):
        raise FetchFailed("its server could not be reached") from None
    finally:
        pool.shutdown(wait=False)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def open_transport() -> httpx.BaseTransport:
    """Direct, whatever the environment says: a proxy would look the name up again."""
    return httpx.HTTPTransport()


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if address.version == 6 and address not in _GLOBAL_IPV6:
        return False
    return address.is_global and not any(address in network for network in _ALSO_SPECIAL)


def _fetch(url: httpx.URL) -> bytes:
    deadline, host = time.monotonic() + _PATIENCE_SECONDS, url.raw_host.decode()
    addresses = resolve(host)
    if not addresses or not all(map(_is_public, addresses)):
        raise FetchFailed("its host resolves to a private or special-use address")
    # The address that was checked is the one connected to. IPv4 comes first, as a Lambda has no other.
    checked = url.copy_with(host=min(addresses, key=lambda address: ":" in address))
    headers = {"Host": url.netloc.decode(), "Accept": "application/json", "Accept-Encoding": "identity"}
    with (
        httpx.Client(transport=open_transport(), timeout=_PATIENCE_SECONDS, trust_env=False) as http,
        http.stream(
            "GET", checked, headers=headers | {"User-Agent": "hermit"}, extensions={"sni_hostname": host}
        ) as response,
    ):
        return _read(response, deadline)


def _read(response: httpx.Response, deadline: float) -> bytes:
    if response.status_code != 200:  # Redirects included: they are not followed.
        raise FetchFailed(f"its server answered with status {response.status_code}")
    if response.headers.get("content-encoding", "identity") != "identity":
        raise FetchFailed("its server compressed it, unasked")
    body = b""
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise FetchFailed(f"it is larger than {MAX_BYTES // 1024} KB")
        if time.monotonic() > deadline:
            raise TimeoutError
    return body
