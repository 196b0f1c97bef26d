"""One request with its retries, as a plan that does no I/O, so that both clients can carry it out."""

import json
import uuid
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import PurePath
from typing import Any, Generic, TypeVar

import httpx

from hermit import __version__, errors
from hermit.errors import HermitError, InvalidRequest, RateLimited, Unavailable
from hermit.login import Login
from hermit.loopback import is_loopback
from hermit_client.results import Json

T = TypeVar("T")

_RETRIES = {429: 8, 502: 3, 503: 3, 504: 3}
_RETRIES_WITHOUT_ANSWER = 3
_LONGEST_WAIT_SECONDS = 120
_BY_STATUS = {
    kind.status: kind for kind in HermitError.__subclasses__() if kind.__module__ == errors.__name__
}


@dataclass(frozen=True)
class Answer:
    status: int
    headers: httpx.Headers
    content: bytes

    def json(self) -> Json:
        try:
            document = json.loads(self.content)
        except (ValueError, RecursionError):
            return {}
        return document if isinstance(document, dict) else {}


@dataclass(frozen=True)
class Wait:
    seconds: float
    rate_limited: bool = False


@dataclass(frozen=True)
class Items(Generic[T]):
    """A page, for the caller's iterator."""

    values: Sequence[T]


# A request is answered with an `Answer`, or with the error that it met.
Plan = Generator[httpx.Request | Wait, Any, T]
Pages = Generator[httpx.Request | Wait | Items[T], Any, None]


class Server:
    def __init__(self, login: Login, *, retrying: bool, timeout: float, max_bytes: int) -> None:
        self.url, self._retrying, self._max_bytes = login.url, retrying, max_bytes
        self._headers = {"Authorization": f"Bearer {login.key}", "User-Agent": f"hermit-client/{__version__}"}
        self._timeout = httpx.Timeout(timeout, connect=min(timeout, 5))
        self._has_answered = False

    def document(
        self, method: str, path: str, expect: str, fields: Mapping[str, object], key: str | None = None
    ) -> Plan[Json]:
        """`expect` is a field of the reply, by which Hermit is told from some other server."""
        answer = yield from self.send(method, path, fields, key)
        if expect not in (document := answer.json()):
            raise self.not_hermit(answer)
        return document

    def erase(self, method: str, path: str, fields: Mapping[str, object]) -> Plan[None]:
        answer = yield from self.send(method, path, fields, erases=True)
        if answer.status not in (204, 404) and "forgotten" not in answer.json():
            raise self.not_hermit(answer)

    def send(
        self,
        method: str,
        path: str,
        fields: Mapping[str, object],
        key: str | None = None,
        *,
        erases: bool = False,
    ) -> Plan[Answer]:
        """Repeating is safe: a save carries its key, and an edit or import finds nothing left to do."""
        request, may_have_landed = self._request(method, path, fields, key), False
        for attempt in count():
            answer = yield request
            if isinstance(answer, httpx.HTTPError):
                if not self._is_worth_repeating(answer) or attempt >= _RETRIES_WITHOUT_ANSWER:
                    raise self._unreachable(answer) from answer
                wait, may_have_landed = Wait(2**attempt), True
            else:
                self._has_answered = True
                if 200 <= answer.status < 300 or (erases and may_have_landed and answer.status == 404):
                    break
                wait = Wait(_retry_after(answer) or 2**attempt, rate_limited=answer.status == 429)
                is_spent = attempt >= _RETRIES.get(answer.status, 0) or wait.seconds > _LONGEST_WAIT_SECONDS
                if is_spent or not self._retrying:
                    raise self._refusal(answer)
                may_have_landed |= answer.status != 429
            yield wait
        assert isinstance(answer, Answer)
        return answer

    def extend(self, content: bytearray, chunk: bytes) -> None:
        content += chunk
        if len(content) > self._max_bytes:
            raise Unavailable(f"{self.url} sent a reply too long to be Hermit's. Check the address.")

    def not_hermit(self, answer: Answer) -> HermitError:
        # Redirects are not followed, so that the key goes nowhere else.
        moved = f", a redirect to {place[:200]}" if (place := answer.headers.get("Location")) else ""
        return Unavailable(
            f"{self.url} does not answer like Hermit (HTTP {answer.status}{moved}). Check the address."
        )

    def _request(self, method: str, path: str, fields: Mapping[str, Any], key: str | None) -> httpx.Request:
        content = json.dumps(
            {name: each for name, each in fields.items() if each is not None}, default=_plain
        )
        has_body, extensions = method in ("POST", "PATCH", "PUT"), {"timeout": self._timeout.as_dict()}
        try:
            url = httpx.URL(f"{self.url}/api/v1{path}").copy_merge_params(
                {} if has_body else json.loads(content)
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise InvalidRequest(f"Cannot call {self.url}: {error}.") from error
        if not has_body:
            return httpx.Request(method, url, headers=self._headers, extensions=extensions)
        if key is not None and not (key.isascii() and key.isprintable()):
            raise InvalidRequest("An idempotency key holds only printable ASCII.")
        headers = {"Content-Type": "application/json", "Idempotency-Key": key or str(uuid.uuid4())}
        return httpx.Request(
            method, url, content=content, headers=self._headers | headers, extensions=extensions
        )

    def _is_worth_repeating(self, error: httpx.HTTPError) -> bool:
        """A server that never answered is more likely a wrong address than a hiccup."""
        cut_off = httpx.ReadError, httpx.ReadTimeout, httpx.WriteError, httpx.RemoteProtocolError
        return self._retrying and (self._has_answered or isinstance(error, cut_off))

    def _refusal(self, answer: Answer) -> HermitError:
        match answer.json():
            case {"error": {"code": str(), "message": str(message)}} if answer.status == 429:
                return RateLimited(message, _retry_after(answer))
            case {"error": {"code": str(code), "message": str(message), **details}}:
                opening = f"{self.url} refused the key. " if code == "unauthorized" else ""
                error = _BY_STATUS.get(answer.status, HermitError)(opening + message, code=code)
                error.details = {str(name): str(value) for name, value in details.items()}
                return error
        if answer.status >= 500 or answer.status == 429:
            return Unavailable(f"Hermit at {self.url} is unavailable (HTTP {answer.status}). Try again.")
        return self.not_hermit(answer)

    def _unreachable(self, error: httpx.HTTPError) -> HermitError:
        advice = "Is `hermit serve` running there?" if is_loopback(self.url) else "Check the address."
        return Unavailable(
            f"Cannot reach Hermit at {self.url} ({str(error) or type(error).__name__}). {advice}"
        )


def _retry_after(answer: Answer) -> int:
    asked = answer.headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() and len(asked) < 10 else 0


def _plain(value: object) -> object:
    match value:
        case date():
            return value.isoformat()
        case PurePath():
            return value.as_posix()
        case set() | frozenset():
            return sorted(value)
    raise InvalidRequest(f"A value of type {type(value).__name__} cannot be sent.")
