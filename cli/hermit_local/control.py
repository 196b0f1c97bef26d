"""The socket in the data folder, by which commands reach the running server. Only its user can open it."""

import json
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from hermit.errors import HermitError

_SOCKET = "control.sock"
# The kernel takes about a hundred bytes of path.
_MAX_PATH_BYTES = 100
_PATIENCE_SECONDS = 30

CarryOut = Callable[[str, dict[str, Any]], Any]


def ask(path: Path, order: str, **arguments: Any) -> Any:
    """Has the server carry out an order, or does it here if none is running."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (connection := connect(path)):
        from hermit_local.admin import MAY_START_A_FOLDER, carry_out
        from hermit_local.folder import Folder, FolderBusy

        folder = Folder(path)
        if folder.is_new and order not in MAY_START_A_FOLDER:
            raise HermitError(f"There is no Hermit data in {path}. Name the folder with --data.")
        try:
            with folder.opened() as stack:
                return carry_out(folder, stack, order, arguments)
        except FolderBusy:
            # The owner is another command, or a server that is still starting.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
    with connection:
        return _exchange(connection, order, arguments)


def connect(path: Path) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        _at_socket(path, connection.connect)
    except OSError:
        connection.close()
        return None
    return connection


@contextmanager
def taking_orders(path: Path, carry_out: CarryOut) -> Iterator[None]:
    """For the owner of the folder, before it starts other threads."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            if line := self.rfile.readline():
                self.wfile.write(_answer(line, carry_out))

    address = path.absolute() / _SOCKET
    with socketserver.ThreadingUnixStreamServer(_SOCKET, Handler, bind_and_activate=False) as server:
        try:
            address.unlink(missing_ok=True)
            _at_socket(path, server.socket.bind)
            # Before listening, so there is no moment at which another user could connect.
            address.chmod(0o600)
        except OSError as error:
            raise HermitError(f"Cannot make the socket {address}: {error.strerror}.") from None
        server.daemon_threads = True
        server.socket.listen(64)
        threading.Thread(target=server.serve_forever, args=(0.2,), name="control", daemon=True).start()
        try:
            yield
        finally:
            address.unlink(missing_ok=True)
            server.shutdown()


def _at_socket(path: Path, use: Callable[[str], None]) -> None:
    if len(bytes(path / _SOCKET)) <= _MAX_PATH_BYTES:
        use(str(path / _SOCKET))
    else:
        with chdir(path):
            use(_SOCKET)


def _answer(line: bytes, carry_out: CarryOut) -> bytes:
    try:
        return json.dumps({"result": carry_out(*json.loads(line))}).encode()
    except HermitError as error:
        return json.dumps({"error": error.message}).encode()
    except Exception as error:
        from hermit.logs import log_failure  # A client of the socket may lack the server's libraries.

        log_failure(error)
        return json.dumps({"error": "The server failed on this command. See its log."}).encode()


def _exchange(connection: socket.socket, order: str, arguments: dict[str, Any]) -> Any:
    try:
        connection.sendall(json.dumps([order, arguments]).encode() + b"\n")
        with connection.makefile("rb") as replies:
            answer = json.load(replies)
    except (OSError, ValueError):
        raise HermitError(
            "The server stopped before it answered. The command may have been carried out."
        ) from None
    if "error" in answer:
        raise HermitError(answer["error"])
    return answer["result"]
