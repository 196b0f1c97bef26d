"""How the steps are shown, and what they leave for the user."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import click

from hermit.errors import HermitError
from hermit_cli.console.options import explain
from hermit_cli.console.terminal import inert, say


@dataclass
class Steps:
    yes: bool
    left: list[str] = field(default_factory=list)
    has_failed: bool = False

    @property
    def may_ask(self) -> bool:
        return not self.yes and sys.stdin.isatty()

    def agrees(self, question: str) -> bool:
        return click.confirm(inert(question), default=True, err=True) if self.may_ask else self.yes

    def begin(self, title: str) -> None:
        click.secho(f"\n{inert(title)}", bold=True)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """One broken file must not cost the user the other steps."""
        try:
            yield
        except (HermitError, OSError, click.ClickException) as error:
            say(f"Failed: {explain(error)}")
            self.left.append(f"{explain(error)} Then run `hermit setup` again.")
            self.has_failed = True

    def end(self) -> None:
        if self.left:
            self.begin("Left for you")
            say(*(f"- {step}" for step in dict.fromkeys(self.left)))
        if self.has_failed:
            raise click.exceptions.Exit(1)
