"""The two clients. They differ only in how they send and how they wait."""

import time
from collections.abc import AsyncIterator, Iterator
from typing import Any, Generic, Self, TypeVar

import httpx

from hermit.errors import InvalidRequest
from hermit.login import Login, current_login, current_url, parse_key, parse_url
from hermit.loopback import is_loopback
from hermit_client.exchange import Answer, Items, Pages, Plan, Server, Wait
from hermit_client.operations import Operations

T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class _Client(Operations, Generic[Http]):
    _http_class: type[Http]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 40,
        retrying: bool = True,
        max_bytes: int = 20_000_000,
    ) -> None:
        """By default HERMIT_URL and HERMIT_KEY, and then what `hermit login` saved."""
        login = Login(parse_url(url) if url else current_url(), parse_key(key)) if key else current_login(url)
        self.url = login.url
        self._server = Server(login, retrying=retrying, timeout=timeout, max_bytes=max_bytes)
        # This machine is never behind a proxy, and loading certificates is most of a local call's time.
        remote = not (is_loopback(login.url) and login.url.startswith("http:"))
        try:
            self._http: Http = self._http_class(verify=remote, trust_env=remote)
        except (ImportError, ValueError) as error:
            raise InvalidRequest(f"The proxy settings cannot be used: {error}") from error


class Hermit(_Client[httpx.Client]):
    _http_class = httpx.Client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def _run(self, plan: Plan[T]) -> T:
        (result,) = self._iterate(_as_page(plan))
        return result

    def _iterate(self, plan: Pages[T]) -> Iterator[T]:
        outcome: object = None
        while step := _following(plan, outcome):
            match step:
                case Items():
                    yield from step.values
                case Wait():
                    self._wait(step)
                case _:
                    outcome = self._exchange(step)

    def _wait(self, wait: Wait) -> None:
        time.sleep(wait.seconds)

    def _exchange(self, request: httpx.Request) -> Answer | httpx.HTTPError:
        try:
            response, content = self._http.send(request, stream=True), bytearray()
            try:
                for chunk in response.iter_bytes():
                    self._server.extend(content, chunk)
            finally:
                response.close()
        except httpx.HTTPError as error:
            return error
        return Answer(response.status_code, response.headers, bytes(content))


class AsyncHermit(_Client[httpx.AsyncClient]):
    _http_class = httpx.AsyncClient

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _run(self, plan: Plan[T]) -> T:
        (result,) = [each async for each in self._iterate(_as_page(plan))]
        return result

    async def _iterate(self, plan: Pages[T]) -> AsyncIterator[T]:
        import anyio  # It comes with httpx, and the sync client should not wait for it to load.

        outcome: object = None
        while step := _following(plan, outcome):
            match step:
                case Items():
                    for value in step.values:
                        yield value
                case Wait():
                    await anyio.sleep(step.seconds)
                case _:
                    outcome = await self._exchange(step)

    async def _exchange(self, request: httpx.Request) -> Answer | httpx.HTTPError:
        try:
            response, content = await self._http.send(request, stream=True), bytearray()
            try:
                async for chunk in response.aiter_bytes():
                    self._server.extend(content, chunk)
            finally:
                await response.aclose()
        except httpx.HTTPError as error:
            return error
        return Answer(response.status_code, response.headers, bytes(content))


def _as_page(plan: Plan[T]) -> Pages[T]:
    yield Items([(yield from plan)])


def _following(plan: Pages[T], outcome: Any) -> httpx.Request | Wait | Items[T] | None:
    try:
        return plan.send(outcome)
    except StopIteration:
        return None
