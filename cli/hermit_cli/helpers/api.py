"""Hermit's REST API. Every failure becomes a `HermitError` that reads as one line."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import quote

import click
import httpx

from hermit import __version__
from hermit.errors import HermitError, InvalidRequest, Unavailable
from hermit.login import Login, current_login
from hermit.loopback import is_loopback
from hermit_cli.helpers.terminal import remark

Json = dict[str, Any]

_TIMEOUT = httpx.Timeout(40, connect=5)
_RETRIES = {429: 8, 502: 3, 503: 3, 504: 3}
_RETRIES_WITHOUT_ANSWER = 3
_LONGEST_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Project:
    name: str
    team: str | None = None

    def path(self, ending: str) -> str:
        team = f"?team={quote(self.team, safe='')}" if self.team else ""
        return f"/projects/{quote(self.name, safe='')}/{ending}{team}"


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


class Api:
    def __init__(self, login: Login, *, retrying: bool = True, max_bytes: int = 20_000_000) -> None:
        self.url, self._retrying, self._max_bytes = login.url, retrying, max_bytes
        self._has_answered = False
        self._followed: set[str] = set()
        # This machine is never behind a proxy, and loading certificates is most of a local call's time.
        remote = not (is_loopback(login.url) and login.url.startswith("http:"))
        headers = {"Authorization": f"Bearer {login.key}", "User-Agent": f"hermit-cli/{__version__}"}
        try:
            self._http = httpx.Client(headers=headers, timeout=_TIMEOUT, verify=remote, trust_env=remote)
        except (ImportError, ValueError) as error:
            raise InvalidRequest(f"The proxy settings cannot be used: {error}") from error

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, expect: str, **query: str | int | None) -> Json:
        """`expect` is a field of the reply, by which Hermit is told from some other server."""
        return self._document(self._send("GET", path, query), expect)

    def write(self, method: str, path: str, expect: str, **fields: object) -> Json:
        body = {name: value for name, value in fields.items() if value is not None}
        try:
            return self._document(self._send(method, path, {}, body), expect)
        except HermitError as error:
            if error.code != "project_moved" or "project" not in error.details:
                raise
            proper = error.details["project"]
        if proper not in self._followed:
            self._followed.add(proper)
            remark(f"This repository's memory is the team project {proper}, so that is used.")
        ending = path.partition("?")[0].rpartition("/")[2]
        team, _, name = proper.partition("/")
        return self._document(self._send(method, Project(name, team).path(ending), {}, body), expect)

    def delete(self, path: str) -> None:
        if (answer := self._send("DELETE", path, {})).status != 204:
            raise self._not_hermit(answer)

    def export_pages(self, project: Project) -> Iterator[Json]:
        cursor = ""
        while cursor is not None:
            page = self.get(project.path("export"), "memories", cursor=cursor)
            yield page
            cursor = page["next"]

    def markdown_pages(self, project: Project) -> Iterator[bytes]:
        cursor = ""
        while cursor is not None:
            answer = self._send("GET", project.path("export"), {"format": "md", "cursor": cursor})
            if not answer.headers.get("Content-Type", "").startswith("text/markdown"):
                raise self._not_hermit(answer)
            yield answer.content
            cursor = answer.headers.get("X-Next-Cursor")

    def _send(self, method: str, path: str, query: Mapping[str, Any], body: Json | None = None) -> Answer:
        """Repeating is safe: a save carries its key, an edit its version, and imports skip what is there."""
        request = self._request(method, path, query, body)
        attempts = count()
        while True:
            attempt = next(attempts)
            try:
                answer = self._exchange(request)
            except httpx.HTTPError as error:
                if not self._is_worth_repeating(error) or attempt >= _RETRIES_WITHOUT_ANSWER:
                    raise self._unreachable(error) from error
                time.sleep(2**attempt)
                continue
            self._has_answered = True
            if 200 <= answer.status < 300:
                return answer
            asked = answer.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else 2**attempt
            if (
                not self._retrying
                or attempt >= _RETRIES.get(answer.status, 0)
                or wait > _LONGEST_WAIT_SECONDS
            ):
                raise self._refusal(answer)
            if answer.status == 429:
                remark(f"Rate limited: waiting {wait} s.")
            time.sleep(wait)

    def _request(self, method: str, path: str, query: Mapping[str, Any], body: Json | None) -> httpx.Request:
        given = {name: value for name, value in query.items() if value is not None}
        try:
            url = httpx.URL(f"{self.url}/api/v1{path}").copy_merge_params(given)
        except httpx.InvalidURL as error:
            raise InvalidRequest(f"Cannot call {self.url}: {error}.") from error
        if body is None:
            return self._http.build_request(method, url)
        headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid.uuid4())}
        return self._http.build_request(method, url, content=json.dumps(body), headers=headers)

    def _exchange(self, request: httpx.Request) -> Answer:
        response, content = self._http.send(request, stream=True), bytearray()
        try:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > self._max_bytes:
                    raise Unavailable(f"{self.url} sent a reply too long to be Hermit's. Check the address.")
        finally:
            response.close()
        return Answer(response.status_code, response.headers, bytes(content))

    def _is_worth_repeating(self, error: httpx.HTTPError) -> bool:
        """A server that never answered is more likely a wrong address than a hiccup."""
        was_cut_off = isinstance(error, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError)
        return self._retrying and (self._has_answered or was_cut_off)

    def _document(self, answer: Answer, expect: str) -> Json:
        if expect not in (document := answer.json()):
            raise self._not_hermit(answer)
        return document

    def _refusal(self, answer: Answer) -> HermitError:
        match answer.json():
            case {"error": {"code": "unauthorized", "message": str(message)}}:
                return HermitError(f"{self.url} refused the key. {message}", code="unauthorized")
            case {"error": {"code": str(code), "message": str(message), **details}}:
                return HermitError(message, code=code, **details)
        if answer.status >= 500 or answer.status == 429:
            return Unavailable(f"Hermit at {self.url} is unavailable (HTTP {answer.status}). Try again.")
        return self._not_hermit(answer)

    def _not_hermit(self, answer: Answer) -> HermitError:
        # Redirects are not followed, so that the key goes nowhere else.
        moved = f", a redirect to {place[:200]}" if (place := answer.headers.get("Location")) else ""
        return Unavailable(
            f"{self.url} does not answer like Hermit (HTTP {answer.status}{moved}). Check the address."
        )

    def _unreachable(self, error: httpx.HTTPError) -> HermitError:
        advice = "Is `hermit serve` running there?" if is_loopback(self.url) else "Check the address."
        return Unavailable(
            f"Cannot reach Hermit at {self.url} ({str(error) or type(error).__name__}). {advice}"
        )


def open_api(login: Login | None = None) -> Api:
    """Open until the running command ends."""
    api = Api(login or current_login())
    click.get_current_context().call_on_close(api.close)
    return api
