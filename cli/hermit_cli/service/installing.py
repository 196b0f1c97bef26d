"""Choosing the service's port, folder and manager, putting it in place, and taking it away."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from hermit.errors import InvalidRequest
from hermit.files import write_whole
from hermit.login import DEFAULT_URL
from hermit.search.model import default_folder
from hermit_cli.service.managers import MANAGERS
from hermit_cli.service.record import Service, is_free, record_file, saved_service, served_at
from hermit_cli.service.waking import failure, has_come_up, has_ended, stop, wake

_FOR_CLIENTS = ("HERMIT_URL", "HERMIT_KEY", "HERMIT_PROJECT", "HERMIT_DATA")
# For cached projects, which would otherwise be allowed a gigabyte. See benchmarks/service.py.
_MEMORY_MB = 30
_PORTS_TRIED = 100
_LOADING_SECONDS = 90


def planned(data: Path, port: int | None, usual_url: str | None) -> Service:
    """What `install` would put in place. Unless `port` is given, it keeps the address in use if it can."""
    before = saved_service()
    given = {name: each for name, each in os.environ.items() if name.startswith("HERMIT_")}
    usual = {"HERMIT_MODEL_DIR": str(default_folder()), "HERMIT_MEMORY_MB": str(_MEMORY_MB)}
    settings = usual | (before.settings if before else {}) | given
    settings["HERMIT_MODEL_DIR"] = str(Path(settings["HERMIT_MODEL_DIR"]).expanduser().absolute())
    settings = {name: each for name, each in settings.items() if name not in _FOR_CLIENTS}
    # Where it cannot be reached just now, as over SSH, the manager still starts the service at login.
    if (manager := before.manager if before else None) is None:
        manager = next((name for name, each in MANAGERS.items() if each.works()), None)
    return Service(
        _port(data, port, before, usual_url),
        str(data),
        sys.executable,
        manager,
        dict(sorted((settings | {"HERMIT_METERING": "off"}).items())),
    )


def install(service: Service) -> Service:
    """Returns once it answers, and says what came of it: a manager that refuses is done without."""
    manager = MANAGERS.get(service.manager or "")
    if service != saved_service() or (manager and not manager.file.exists()):
        remove()
        _save(service)
        if manager:
            write_whole(manager.file, manager.text(service.command()))
            if not manager.enable():
                manager.remove()
                _save(service := service._replace(manager=""))
            elif not served_at(Path(service.data)):
                has_come_up(service)
    wake(service.url)
    try:
        httpx.get(f"{service.url}/healthz", trust_env=False, timeout=_LOADING_SECONDS).raise_for_status()
    except httpx.HTTPError:
        # A server that gives up closes its port before it says why.
        has_ended(service)
        stop(service)
        raise failure(service) from None
    return service


def remove() -> Service | None:
    """What there was. The data stays."""
    service = saved_service()
    # First, so that no hook starts it again.
    record_file().unlink(missing_ok=True)
    for manager in MANAGERS.values():
        if manager.file.exists():
            manager.remove()
    if service:
        stop(service)
        service.pid_file.unlink(missing_ok=True)
    return service


def _save(service: Service) -> None:
    write_whole(record_file(), json.dumps(service._asdict(), indent=2) + "\n", private=True)


def _port(data: Path, asked: int | None, before: Service | None, usual_url: str | None) -> int:
    own = before.port if before and before.process() else None
    if not (own and before and before.data == str(data)) and (running := served_at(data)):
        port = urlsplit(running).port
        if not port or running != f"http://127.0.0.1:{port}" or asked not in (None, port):
            raise InvalidRequest(
                f"`hermit serve` has {data} at {running}. Stop it first, or run `hermit setup {running}`."
            )
        return port
    if asked and asked != own and not is_free(asked):
        raise InvalidRequest(f"Port {asked} is taken. Choose another with --port, or leave that out.")
    first = asked or urlsplit(before.url if before else usual_url or DEFAULT_URL).port or 80
    for port in range(first, min(first + _PORTS_TRIED, 65536)):
        if port == own or is_free(port):
            return port
    raise InvalidRequest(f"Found no free port from {first} on. Choose one with --port.")
