"""`POST /healthz/gateway` lets `hermit doctor` see what the gateway does to requests and replies."""

from hermit import gateway, runtime
from hermit.gateway import Event, Reply

PATH = "/healthz/gateway"

_COOKIES = ("hermit_probe_1=1", "hermit_probe_2=2")


def probe_reply(event: Event) -> Reply:
    """It repeats nothing that the caller sent, and reads no storage, so it needs no key."""
    seen = {
        "cookies": sum(cookie in (event.get("cookies") or ()) for cookie in _COOKIES),
        "bodyBytes": len(gateway.body_of(event, limit=10_000_000)),
        "queryIsEncoded": "%" in event.get("rawQueryString", ""),
        "hasSourceIp": bool(event["requestContext"]["http"].get("sourceIp")),
        "signUp": runtime.current().settings.sign_up,
    }
    cookies = [f"{cookie}; Path={PATH}; Max-Age=60; HttpOnly" for cookie in _COOKIES]
    return gateway.json_reply(200, seen) | {"cookies": cookies}
