"""Reading API Gateway's events and writing its replies (payload format 2.0)."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from hermit.errors import HermitError, InvalidRequest, ReadOnly, TooLarge, Unauthorized
from hermit.logs import log_failure
from hermit.settings import Settings

Event = dict[str, Any]
Reply = dict[str, Any]

API_PREFIX = "/api/v1"

# Room for a 200 KB import in which every character is escaped.
MAX_BODY_BYTES = 1_500_000
# More than the largest export holds. Parsed, a value takes up to a hundred times its size in the body.
MAX_JSON_VALUES = 500_000
# The longest list that any route takes: a page of a restore.
MAX_LIST = 25_000
_MAX_DEPTH = 32
# Up to the next comma or opening bracket outside a string. It never backtracks.
_TO_NEXT_VALUE = r"""(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+")*+[,\[{]"""


def method_of(event: Event) -> str:
    return str(event["requestContext"]["http"]["method"])


def header(event: Event, name: str) -> str | None:
    value: str | None = (event.get("headers") or {}).get(name)
    return value


def bearer_token(event: Event) -> str | None:
    scheme, _, token = (header(event, "authorization") or "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def body_of(event: Event, limit: int = MAX_BODY_BYTES) -> bytes:
    body: str = event.get("body") or ""
    raw = base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(errors="surrogatepass")
    if len(raw) > limit:
        raise TooLarge(f"The request body is {len(raw):,} bytes; the most is {limit:,}.")
    return raw


def parse_json(raw: bytes, max_values: int = MAX_JSON_VALUES) -> Any:
    too_deep = InvalidRequest(f"The request body is nested more than {_MAX_DEPTH} levels deep.")
    try:
        text = raw.decode(json.detect_encoding(raw), "surrogatepass")
        if len(text) > max_values and re.match(f"(?:{_TO_NEXT_VALUE}){{{max_values}}}+", text):
            raise TooLarge(f"The request body holds more than {max_values:,} JSON values. Send less at once.")
        level = [value := json.loads(text)]
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidRequest(f"The request body is not valid JSON: {error.msg} ({place}).") from None
    except ValueError:
        raise InvalidRequest(
            "The request body is not JSON in UTF-8, or holds a number that is too long."
        ) from None
    for _ in range(_MAX_DEPTH):
        nested = [part for part in level if isinstance(part, (dict, list))]
        if (longest := max(map(len, nested), default=0)) > MAX_LIST:
            raise TooLarge(
                f"A list holds at most {MAX_LIST:,} items; this has {longest:,}. Send less at once."
            )
        level = [child for part in nested for child in (part.values() if isinstance(part, dict) else part)]
        if not level:
            return value
    raise too_deep


def json_reply(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Reply:
    return {
        "statusCode": status,
        "headers": {"Content-Type": "application/json", "Cache-Control": "no-store", **(headers or {})},
        "body": json.dumps(body, separators=(",", ":")),
        "isBase64Encoded": False,
    }


def as_refusal(error: Exception) -> HermitError:
    """What the caller is told about any exception. One that nobody expected is logged."""
    if isinstance(error, HermitError):
        return error
    log_failure(error)
    return HermitError("Hermit failed on this request, and the failure was logged. Try again.")


def error_reply(error: Exception, settings: Settings) -> Reply:
    refusal, headers = as_refusal(error), {}
    if refusal.retry_after:
        headers["Retry-After"] = str(refusal.retry_after)
    if isinstance(refusal, Unauthorized | ReadOnly):
        metadata = f"{settings.url}/.well-known/oauth-protected-resource/mcp"
        reason = 'error="insufficient_scope", ' if isinstance(refusal, ReadOnly) else ""  # RFC 6750 §3.1
        headers["WWW-Authenticate"] = f'Bearer {reason}resource_metadata="{metadata}", scope="read write"'
    return json_reply(refusal.status, refusal.as_json(), headers)
