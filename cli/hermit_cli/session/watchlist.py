"""The machine's copy of a project's scopes, actions, guards and sources. It spares most requests."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.folders import state_folder
from hermit_cli.machine.kept import Kept

if TYPE_CHECKING:
    from hermit.login import Login

Json = dict[str, Any]


class Watchlist:
    def __init__(self, checkout: Checkout, url: str | None = None) -> None:
        self.checkout, self._url = checkout, url
        self._kept = Kept("watchlists", f"{checkout.repository}\n{os.environ.get('HERMIT_PROJECT', '')}")
        self._copy = self._kept.read()

    def listed(self, part: str) -> list[Json]:
        """`scopes`, `actions`, `guards` or `sources`."""
        return list(self._copy.get(part, ()))

    @property
    def revision(self) -> str:
        return str(self._copy.get("revision", ""))

    @property
    def is_outdated(self) -> bool:
        # Hosts share the copy, and each may be connected to a server of its own.
        if self._url and self._copy.get("server") != self._url:
            return True
        with suppress(OSError):
            return bool(self._copy.get("at", 0) < float(_last_change().read_text() or 0))
        return not self.revision

    @cached_property
    def name(self) -> str:
        """The checkout's name for its project. It takes git."""
        from hermit_cli.machine.repository import project_name

        return project_name(None, self.checkout.root)

    @property
    def login(self) -> "Login":
        from hermit.login import current_login

        return current_login(self._url)

    def refresh(self) -> None:
        began, reply, server = time.time(), self.ask("watchlist"), self._url or self.login.url
        with self._kept.changing() as copy:
            if copy.get("at", 0) < began or copy["at"] > time.time():
                copy.update(reply, at=began, server=server)

    def ask(self, route: str, body: Json | None = None) -> Json:
        """A request about this project."""
        from urllib.parse import quote

        from hermit_cli.session.server import request

        method, path = "GET" if body is None else "POST", f"/projects/{quote(self.name, safe='')}/{route}"
        return request(self.login, method, path, body, expected="revision")


def memory_has_changed(folder: Path, url: str | None = None) -> None:
    """After this user's own write, so that a guard counts from their next call in every repository."""
    with suppress(Exception):
        # It fails where no hook has run, and there is then no copy to mend.
        _last_change().write_text(str(time.time()))
        Watchlist(Checkout.around(folder.resolve()), url).refresh()


def _last_change() -> Path:
    return state_folder() / "watchlists" / "changed"
