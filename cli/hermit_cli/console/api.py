"""The Python client, for commands that print the API's own JSON and tell the user why they wait."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import httpx

from hermit.login import Login, current_login
from hermit_cli.console.terminal import remark
from hermit_cli.service.waking import wake
from hermit_client import Hermit
from hermit_client.exchange import Answer, Wait
from hermit_client.operations import project_path
from hermit_client.results import Json as Json


@dataclass(frozen=True)
class Project:
    name: str
    team: str | None = None

    def path(self, ending: str) -> str:
        return project_path(self.name, self.team or None, ending)


class _Client(Hermit):
    has_written = False

    def _exchange(self, request: httpx.Request) -> Answer | httpx.HTTPError:
        self.has_written |= request.method != "GET"
        return super()._exchange(request)

    def _wait(self, wait: Wait) -> None:
        if wait.rate_limited:
            remark(f"Rate limited: waiting {wait.seconds} s.")
        time.sleep(wait.seconds)

    def post(self, path: str, **fields: object) -> None:
        """For a route that answers with no body."""
        answer = self._run(self._server.send("POST", path, fields))
        if answer.status != 204:
            raise self._server.not_hermit(answer)


class Api:
    def __init__(self, login: Login, *, retrying: bool = True, max_bytes: int = 20_000_000) -> None:
        wake(login.url)
        self.client = _Client(login.url, login.key, retrying=retrying, max_bytes=max_bytes)
        self.url = self.client.url

    def close(self) -> None:
        self.client.close()
        if self.client.has_written:
            from hermit_cli.session.watchlist import memory_has_changed

            memory_has_changed(Path(), self.url)

    def get(self, path: str, expect: str, **query: str | int | None) -> Json:
        return self.client.request("GET", path, expect, query)

    def account(self) -> Json:
        account: Json = self.get("/me", "account")["account"]
        return account

    def write(self, method: str, path: str, expect: str, **fields: object) -> Json:
        return self.client.request(method, path, expect, fields)

    def delete(self, path: str) -> None:
        self.client.erase(path)

    def export_pages(self, project: Project) -> Iterator[Json]:
        return self.client.export_pages(project.name, team=project.team)

    def markdown_pages(self, project: Project) -> Iterator[bytes]:
        return map(str.encode, self.client.export_markdown(project.name, team=project.team))


def open_api(login: Login | None = None) -> Api:
    """Open until the running command ends."""
    api = Api(login or current_login())
    click.get_current_context().call_on_close(api.close)
    return api
