"""One event, with all that the engine's parts ask about it. Each thing is worked out when first needed."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hermit_cli.hosts import Host
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.choices import Choices
from hermit_cli.session.conversation import Conversation
from hermit_cli.session.deadline import until
from hermit_cli.session.events import Event
from hermit_cli.session.touched import touched_files
from hermit_cli.session.watchlist import Watchlist

if TYPE_CHECKING:
    from hermit.delivery.layout import Shown
    from hermit.guards.matching import Line

Result = TypeVar("Result")

RECORDING_SECONDS = 0.2
"""Past the deadline for requests, the outcome has this long to be recorded."""
MAX_ANSWER = 10_000
"""Some hosts swap a longer text for a preview."""

# After this many outages in a row, tool calls stop waiting for the server for a while.
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 120
# Requests that fail within moments of each other, as parallel ones do, are one outage.
_ONE_OUTAGE_SECONDS = 5


class Turn:
    def __init__(self, host: Host, event: Event, choices: Choices, deadline: float) -> None:
        self.host, self.event, self.choices, self.deadline = host, event, choices, deadline
        seconds = deadline + RECORDING_SECONDS - time.monotonic()
        self.conversation = Conversation(event.conversation and f"{host.name} {event.conversation}", seconds)
        self.state = self.conversation.state
        self.handed: list[Shown] = []
        """The memories that this event hands over."""
        self.handed_bytes = 0
        self.handed_as_context = 0
        """How many of the first of them came in the opening context."""
        self.repeated: list[Shown] = []
        """Those that bear on `remark`, whether or not the agent has them."""
        self._watchlists: dict[str, Watchlist] = {}

    @property
    def parent(self) -> Conversation | None:
        """The conversation that started this subagent, where the host says."""
        return Conversation(f"{self.host.name} {self.event.parent}") if self.event.parent else None

    @property
    def halfway(self) -> float:
        """The deadline for work that the answer can do without."""
        return (time.monotonic() + self.deadline) / 2

    @cached_property
    def home(self) -> Checkout:
        """Where the session began."""
        return Checkout.around(Path(self.state.began_in))

    @cached_property
    def checkout(self) -> Checkout:
        """Where the event happens or, if that is in no repository, where the session began."""
        here = Checkout.around((self.event.folder / self.event.call.folder).resolve())
        return here if here.git_folder else self.home

    @cached_property
    def line(self) -> "Line | None":
        """A shell tool's command, read once for guards, actions and files."""
        if not self.event.call.command:
            return None
        from hermit.guards.matching import Line

        return Line(self.event.call.command, is_powershell=self.event.call.is_powershell)

    @cached_property
    def touched(self) -> dict[Checkout, list[str]]:
        """The files that the call names, by checkout."""
        return touched_files(self.event, self.line.commands if self.line else (), self.home)

    @cached_property
    def remark(self) -> str:
        """The sentence of the prompt that seems meant to last, if one does and learning is on."""
        if not (self.event.prompt and self.choices.learning):
            return ""
        from hermit_cli.learning.lasting import THRESHOLD, best_remark

        score, sentence = best_remark(self.event.prompt)
        return sentence if score >= THRESHOLD else ""

    @property
    def is_paused(self) -> bool:
        state = self.state
        return state.failures >= _FAILURES_BEFORE_PAUSE and time.time() < state.failed_at + _PAUSE_SECONDS

    def watchlist(self, checkout: Checkout, *, as_it_is: bool = False) -> Watchlist:
        """The machine's copy. Only one that is missing, or that this user has outdated, is fetched."""
        if not (watchlist := self._watchlists.get(checkout.repository)):
            watchlist = self._watchlists[checkout.repository] = Watchlist(checkout, self.choices.url)
            if watchlist.is_outdated and not (as_it_is or self.is_paused):
                with suppress(Exception):
                    self.request(watchlist.refresh, self.halfway)
        return watchlist

    def request(self, work: Callable[[], Result], deadline: float | None = None) -> Result:
        try:
            result = until(deadline or self.deadline, work)
        except Exception:
            with self.conversation.changing() as state:
                if time.time() > state.failed_at + _ONE_OUTAGE_SECONDS:
                    state.failures, state.failed_at = state.failures + 1, time.time()
            raise
        if self.state.failures:
            with self.conversation.changing() as state:
                state.failures, state.failed_at = 0, 0.0
        return result
