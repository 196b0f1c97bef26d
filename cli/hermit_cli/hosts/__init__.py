"""Agent hosts, each one file of facts.

Every run of the hook imports its host's file, so these stay quick to import. A file whose name starts
with an underscore is not a host.
"""

from importlib import import_module
from pathlib import Path

from hermit_cli.hosts._host import Host as Host

DEFAULT_HOST = "claude"
"""For a hook that names none."""


def host_names() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parent.glob("[a-z]*.py"))


def host_named(written: str) -> Host:
    """`claude-code` is `claude`. A name that Hermit does not know gets the common format."""
    name = written.lower().partition("-")[0]
    if not (name.isalnum() and Path(__file__).with_name(f"{name}.py").is_file()):
        return Host()
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host
