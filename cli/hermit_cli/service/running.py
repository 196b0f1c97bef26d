"""`hermit service`: the background process itself."""

import ctypes
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import click

import hermit
from hermit_cli.console.options import ClientCommand
from hermit_cli.operator.hosting import hosting
from hermit_cli.service.record import Service, saved_service, served_at
from hermit_cli.service.waking import stop
from hermit_local.ports import bind

_MAX_LOG_BYTES = 1_000_000
_TIDYING_SECONDS = 5
_M_ARENA_MAX = -8


@click.command(cls=ClientCommand, hidden=True)
@click.argument("record", type=click.Path(path_type=Path))
def service(record: Path) -> None:
    """Serve as the record that `hermit setup` wrote says. Exits with 0 if there is nothing to do."""
    if not (wanted := saved_service(record)) or ((other := wanted.process()) and other.is_current):
        return
    if other:
        stop(wanted)
    if served_at(data := Path(wanted.data)):
        return
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    _log_to(wanted.log)
    threading.Thread(target=_keep_small, args=(wanted.log,), name="tidying", daemon=True).start()
    # The shell of whoever woke it has a client's settings.
    for name in [name for name in os.environ if name.startswith("HERMIT_")]:
        del os.environ[name]
    os.environ |= wanted.settings
    listener = bind(wanted.port, "`hermit setup --port`")
    _announce(wanted)
    with hosting():
        from hermit_local.serve import serve_until_stopped

        serve_until_stopped(data, listener, is_attended=False)


def _announce(wanted: Service) -> None:
    """The file is locked and written before it takes its name, and stays open for the process's life."""
    import fcntl

    draft = wanted.pid_file.with_suffix(".new")
    held = os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600)
    fcntl.flock(held, fcntl.LOCK_EX)
    code = hermit.__file__
    os.write(held, json.dumps({"pid": os.getpid(), "code": code, "stamp": wanted.stamp(code)}).encode())
    draft.replace(wanted.pid_file)


def _log_to(log: Path) -> None:
    opened = os.open(log, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
    os.dup2(opened, 1)
    os.dup2(opened, 2)


def _keep_small(log: Path) -> None:
    """The log is cut in place, as it is open, and its newest half stays.

    glibc would keep what each of the workers' threads has freed, for as long as the process idles.
    """
    libc = ctypes.CDLL(None)
    if is_glibc := hasattr(libc, "malloc_trim"):
        libc.mallopt(_M_ARENA_MAX, 1)
    while True:
        with suppress(OSError):
            if log.stat().st_size > _MAX_LOG_BYTES:
                log.write_bytes(log.read_bytes()[-_MAX_LOG_BYTES // 2 :].partition(b"\n")[2])
        if is_glibc:
            libc.malloc_trim(0)
        time.sleep(_TIDYING_SECONDS)
