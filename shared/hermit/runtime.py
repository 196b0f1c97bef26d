"""One running instance: its settings, its connections and its caches. The only place that wires them."""

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from hermit.encryption import Keyring, KmsRootKey, RootKey
from hermit.settings import Settings
from hermit.storage.answers import skip_slow_parsing
from hermit.storage.reads import Hints, Reads
from hermit.storage.table import Table
from hermit.storage.tallies import Tallies
from hermit.times import system_clock

if TYPE_CHECKING:
    from hermit.memories.cache.instance import ProjectCache
    from hermit.search.embedding import Embedder

ClientFactory = Callable[[str], Any]


def client_options(service: str) -> dict[str, Any]:
    """Arguments for botocore's Config. `Table` does its own retrying, as it knows what may be repeated."""
    return {
        "connect_timeout": 2,
        "read_timeout": 5,
        "retries": {"mode": "standard", "total_max_attempts": 1 if service == "dynamodb" else 3},
        "parameter_validation": False,
        "tcp_keepalive": True,
    }


def aws_client(service: str) -> Any:
    import boto3
    from botocore.config import Config

    client = boto3.client(service, config=Config(**client_options(service)))
    if service == "dynamodb":
        skip_slow_parsing(client)
    return client


class Runtime:
    """Connections and the model are opened on first use, so that a cold start pays only for what it needs."""

    def __init__(
        self,
        settings: Settings,
        clients: ClientFactory = aws_client,
        root_key: RootKey | None = None,
        clock: Callable[[], int] = system_clock,
    ) -> None:
        self.settings = settings
        self.client: ClientFactory = cache(clients)
        self.clock = clock
        self.table = Table(self.client("dynamodb"), settings.table)
        self.keyring = Keyring(root_key or KmsRootKey(lambda: self.client("kms"), settings.kms_key))
        self.tallies = Tallies()
        self._hints = Hints()

    def reads(self) -> Reads:
        return Reads(self.table, self._hints)

    @cached_property
    def projects(self) -> "ProjectCache":
        from hermit.memories.cache.instance import ProjectCache

        # Reading a project makes many objects that all stay, and by default sets off full collections.
        gc.set_threshold(50_000)
        # The rest is for the code, the model, and a project while it is being read.
        return ProjectCache(self.table, self.settings.memory_mb * 2**20 * 2 // 3, self.clock)

    @cached_property
    def embedder(self) -> "Embedder":
        from hermit.search.embedding import Embedder
        from hermit.search.model import default_folder

        return Embedder(default_folder())


_chosen: ContextVar[Runtime | None] = ContextVar("runtime", default=None)
_starting = threading.Lock()


def current() -> Runtime:
    """The instance that the local runner chose for this invocation, or else this process's own."""
    if chosen := _chosen.get():
        return chosen
    with _starting:
        return _from_environment()


@contextmanager
def using(runtime: Runtime) -> Iterator[None]:
    token = _chosen.set(runtime)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _from_environment() -> Runtime:
    return Runtime(Settings.from_environment(os.environ))
