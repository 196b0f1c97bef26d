"""A visit: one request to the app, signed in and, if it changes anything, checked for CSRF."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hermit import runtime
from hermit.accounts.calls import Call
from hermit.errors import HermitError
from hermit.gateway import Event, header, method_of
from hermit.signin.browser import browser_call, check_csrf

from .forms import Fields, read_form, read_query


@dataclass
class Visit:
    event: Event
    call: Call
    query: Fields
    form: Fields
    refusal: HermitError | None = None


_visit: ContextVar[Visit] = ContextVar("visit")


def current_visit() -> Visit:
    return _visit.get()


def current_call() -> Call:
    return _visit.get().call


@contextmanager
def admitted(event: Event) -> Iterator[None]:
    """Runs before routing, so no route can forget either check."""
    instance, query, form = runtime.current(), read_query(event), Fields()
    call = browser_call(instance, event, about=query["project"][:300] or event["rawPath"][:100])
    if method_of(event) != "GET":
        form = read_form(event)
        check_csrf(instance, event, header(event, "x-csrf-token") or form["csrf"])
    token = _visit.set(Visit(event, call, query, form))
    try:
        yield
    finally:
        _visit.reset(token)


def named_project() -> tuple[str, str | None]:
    """The project and team that the address names."""
    query = current_visit().query
    return query["project"], query["team"] or None
