import select
import socket
from contextlib import ExitStack

import pytest

from tests.hosts.real import HOSTS, Machine
from tests.support import agents

server, demo, relay = agents.server, agents.demo, agents.relay


@pytest.fixture
def proxy():
    """A listener that never answers. What connects to it waits in its backlog, and is found at the end."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        if select.select([listener], [], [], 0)[0]:
            with listener.accept()[0] as caller:
                pytest.fail(f"The host tried to leave this machine: {caller.recv(200)}")


@pytest.fixture
def machine(tmp_path, proxy):
    proxies = {"http_proxy": proxy, "https_proxy": proxy, "all_proxy": proxy, "no_proxy": "127.0.0.1"}
    return Machine(tmp_path, proxies | {name.upper(): value for name, value in proxies.items()})


@pytest.fixture
def connected(machine):
    """`connected("pi", *flags)` is that real host on `machine`, after `hermit connect`."""
    with ExitStack() as models:

        def connected(name, *flags):
            host = HOSTS[name](machine, models.enter_context(HOSTS[name].Model()))
            host.connect(*flags)
            return host

        yield connected
