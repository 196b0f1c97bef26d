"""`hermit serve`, from its first line to Ctrl-C."""

import gc
import os
import shlex
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from hermit.admin.operator import make_key, make_signin_link
from hermit.logs import logger
from hermit.search.embedding import Embedder
from hermit.search.model import ModelUnavailable, default_folder, fetch_model
from hermit_local import background, control, http_listener
from hermit_local.admin import carry_out
from hermit_local.aws_endpoint import SETTINGS_FILE, exposed
from hermit_local.folder import Folder, FolderBusy, read_settings
from hermit_local.functions import load_handler
from hermit_local.ports import bind
from hermit_local.stack import Stack

FIRST_ACCOUNT = "local"

_PATIENCE_SECONDS = 10


def serve_until_stopped(
    path: Path,
    listener: socket.socket,
    *,
    with_model: bool = True,
    aws_port: int | None = None,
    behind_proxy: bool = False,
    is_attended: bool = True,
) -> None:
    """Unattended, it prints to a log, and so makes no first account and shows no key."""
    folder = Folder(path.absolute())
    with ExitStack() as running:
        running.enter_context(listener)
        read_settings(None)  # A bad setting is refused before the folder is made.
        aws_listener = None if aws_port is None else running.enter_context(bind(aws_port, "--expose-aws"))
        address = http_listener.address_of(listener)
        stack = _open(running, folder, address, behind_proxy)
        stack.database.set_note("url", stack.settings.url)
        if not with_model:
            stack.runtime.embedder = Embedder(Path(os.devnull))
        lines = _greeting(stack, folder, address, is_attended and not _prints_to_the_journal())
        logger.setLevel(os.environ.get("POWERTOOLS_LOG_LEVEL") or "WARNING")
        stopping = _on_stop_signal()
        running.enter_context(control.taking_orders(folder.path, partial(carry_out, folder, stack)))
        if aws_listener:
            running.enter_context(exposed(stack, aws_listener, folder.path))
            lines += [
                "",
                f"For `sam local invoke`: --env-vars {shlex.quote(str(folder.path / SETTINGS_FILE))}",
            ]
        running.enter_context(background.working(stack))
        running.enter_context(
            http_listener.serving(listener, stack.respond, stack.settings.url, behind_proxy)
        )
        print("\n".join([*lines, *["", "Press Ctrl-C to stop."] * is_attended, ""]), end="", flush=True)
        threading.Thread(target=_warm_up, args=(stack, with_model), daemon=True).start()
        stopping.wait()


def _open(running: ExitStack, folder: Folder, address: str, behind_proxy: bool) -> Stack:
    """Waits for a `hermit admin` command to let go of the folder, but not for another server."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return running.enter_context(folder.opened(address, behind_proxy=behind_proxy))
        except FolderBusy:
            if other_server := control.connect(folder.path):
                other_server.close()
            if other_server or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _greeting(stack: Stack, folder: Folder, address: str, may_show_a_key: bool) -> list[str]:
    url = stack.settings.url
    lines = [
        f"Hermit is running at {url}" + ("" if url == address else f" (HERMIT_URL), listening on {address}"),
        f"Its data is in {folder.path}",
        "",
    ]
    if stack.database.read("SELECT 1 FROM items LIMIT 1") or not may_show_a_key:
        return [
            *lines,
            f"For a key: {_admin('key NAME', folder)}",
            f"To sign in: {_admin('login NAME', folder)}",
        ]
    key = make_key(stack.runtime, FIRST_ACCOUNT)
    return [
        *lines,
        f'The key of your first account, "{FIRST_ACCOUNT}". It is shown only now:',
        f"  {key}",
        "",
        "Sign in to the app:",
        f"  {make_signin_link(stack.runtime, FIRST_ACCOUNT)}",
        f"  That link works once. For another: {_admin(f'login {FIRST_ACCOUNT}', folder)}",
        "",
        "Connect Claude Code:",
        f'  claude mcp add --transport http -s user hermit {url}/mcp --header "Authorization: Bearer {key}"',
    ]


def _prints_to_the_journal() -> bool:
    """A first account's key would stay in the system's log, which other users may read."""
    output = os.fstat(1)
    return os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}"


def _admin(arguments: str, folder: Folder) -> str:
    """A line that can be pasted, even after `make run`, which does not put the command on PATH."""
    beside_python = Path(sys.executable).with_name("hermit")
    command = str(beside_python) if beside_python.exists() and not shutil.which("hermit") else "hermit"
    return f"{shlex.quote(command)} admin {arguments} --data {shlex.quote(str(folder.path))}"


def _on_stop_signal() -> threading.Event:
    stopping = threading.Event()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second Ctrl-C ends the process at once.
        stopping.set()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    return stopping


def _warm_up(stack: Stack, with_model: bool) -> None:
    """Requests are answered meanwhile, and searched by keywords until the model is there."""
    # First, as the hook that woke the server is waiting for it.
    load_handler(stack.template.functions["rest"])
    if with_model:
        try:
            fetch_model(default_folder(), _DownloadReport())
            stack.runtime.embedder.embed(["hermit"])
            background.make_rates_due(stack)  # So that what was saved meanwhile gets its vectors.
        except ModelUnavailable as error:
            print(f"Warning: {error} Search uses keywords only, until a later start.", file=sys.stderr)
    load_handler(stack.template.functions["mcp"])
    # The libraries' objects never become garbage, and walking them would stall a request now and then.
    gc.freeze()


class _DownloadReport:
    def __init__(self) -> None:
        self._shown: tuple[str, int] | None = None

    def __call__(self, name: str, done: int, total: int) -> None:
        step = 1 if sys.stderr.isatty() else 25
        percent = done * 100 // total // step * step
        if (name, percent) != self._shown:
            self._shown = name, percent
            end = "\r" if step == 1 and done < total else "\n"
            print(f"Fetching the search model: {name} {percent}%", end=end, file=sys.stderr, flush=True)
