"""Taking a loopback port. The background service does so before it loads anything else."""

import os
import socket

from hermit.errors import HermitError


def bind(port: int, option: str = "--port") -> socket.socket:
    """Port 0 takes a free one. Connections wait from here on, until a server answers them."""
    # asyncio turns Nagle's delay off only on sockets that name their protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen(512)
    except OSError as error:
        listener.close()
        raise HermitError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with {option}."
        ) from None
    return listener
