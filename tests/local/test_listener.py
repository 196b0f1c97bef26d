"""Requests that never finish arriving."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from hermit_local import http_listener
from hermit_local.gateway import Response

WHOLE = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
LIMIT = 0.3


@pytest.fixture
def port(monkeypatch):
    def answer(request):
        time.sleep(2 * LIMIT if request.target == "/slow" else 0)
        return Response(200, [], request.source_ip.encode())

    monkeypatch.setattr(http_listener, "SENDING_SECONDS", LIMIT)
    listener = http_listener.bind(0)
    with (
        ThreadPoolExecutor(2) as pool,
        http_listener.serving(listener, lambda request: pool.submit(answer, request), "http://localhost"),
    ):
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"", b""),
        (WHOLE[:-2], b""),
        (b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nhalf", b"408"),
    ],
)
def test_a_half_sent_request_is_dropped(port, sent, status):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(sent)
        assert b"".join(iter(lambda: connection.recv(4096), b""))[9:12] == status


def test_headers_that_drip_on_a_used_connection_are_dropped_too(port):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(WHOLE)
        connection.recv(4096)
        connection.sendall(WHOLE[:-2] + b"X-Slow: ")
        with suppress(ConnectionError):
            for _ in range(400):
                connection.sendall(b"x")
                time.sleep(0.05)
            pytest.fail("The connection is still open.")


def test_endless_headers_are_cut_off_before_their_time_is_up(port, monkeypatch):
    monkeypatch.setattr(http_listener, "SENDING_SECONDS", 600)
    with (
        socket.create_connection(("127.0.0.1", port), timeout=20) as connection,
        pytest.raises(ConnectionError),
    ):
        connection.sendall(WHOLE[:-2] + b"X-Long: " + b"x" * 30_000_000)


def test_a_slow_answer_is_waited_for_and_a_forwarded_address_is_not_believed(port):
    with httpx.Client(trust_env=False, headers={"X-Forwarded-For": "192.0.2.1"}) as http:
        assert http.get(f"http://127.0.0.1:{port}/slow").text == "127.0.0.1"
