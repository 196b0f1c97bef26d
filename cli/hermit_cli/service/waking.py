"""Whatever is about to call the service first sees that it runs, and is the installed release."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hermit.errors import Unavailable
from hermit_cli.service.record import Service, is_free, record_file, saved_service, served_at

# It takes its port before it loads its libraries, so these cover little more than Python's start.
_MANAGER_SECONDS, _START_SECONDS = 3, 20
_STOP_SECONDS = 10


def wake(url: str) -> None:
    """Returns once the port is Hermit's. A request may still have to wait there while the server loads."""
    service = saved_service()
    if not service or service.url != url or _is_up(service):
        return
    import fcntl

    with record_file().open("rb") as turn:
        # Of parallel hooks, one starts it and the others wait here.
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not _is_up(service) and (service.process() or served_at(Path(service.data)) != url):
            _start(service)


def stop(service: Service) -> None:
    if not (running := service.process()):
        return
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(running.pid, ending)
        if _wait(lambda: service.process() != running, _STOP_SECONDS):
            return


def has_come_up(service: Service, seconds: float = _MANAGER_SECONDS) -> bool:
    return _wait(lambda: _is_up(service), seconds)


def has_ended(service: Service) -> bool:
    return _wait(lambda: not service.process(), _STOP_SECONDS)


def failure(service: Service) -> Unavailable:
    said = []
    with suppress(OSError):
        said = service.log.read_text(errors="replace").splitlines()[-1:]
    return Unavailable(" ".join([f"The background server did not start. See {service.log}.", *said]))


def _is_up(service: Service) -> bool:
    return bool((process := service.process()) and process.is_current)


def _start(service: Service) -> None:
    from hermit_cli.service.managers import MANAGERS

    # The port is asked first: a manager may be starting the service at this moment.
    if not (is_free(service.port) or service.process() or has_come_up(service, 0.5)):
        # Going on would hand the key to that program, and its answer to an agent.
        raise Unavailable(f"Another program has taken port {service.port}. `hermit setup` moves Hermit.")
    if not Path(service.python).exists():
        raise Unavailable(f"The background server runs {service.python}, which is gone. Run `hermit setup`.")
    if (manager := MANAGERS.get(service.manager or "")) and manager.restart() and has_come_up(service):
        return
    # Through a shell that ends at once, so that it is no descendant of a host, which may kill those.
    nothing = subprocess.DEVNULL
    launch = ["/bin/sh", "-c", '"$@" &', "sh", *service.command()]
    subprocess.run(launch, cwd="/", stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    if not has_come_up(service, _START_SECONDS):
        raise failure(service)


def _wait(is_done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (done := is_done()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return done
