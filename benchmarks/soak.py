"""16 clients, four instances, storage faults, lagging rows and 20 kill -9s: `python -m benchmarks.soak`.

Each client retries a call until it is answered, as a careful program would. At the end the stored
memories must be exactly those acknowledged, and the writes charged exactly those made.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from random import Random

import httpx

from hermit.search.model import default_folder, fetch_model
from tests.support.memories import bullets, exported
from tests.support.served import Served
from tests.support.users import User

CLIENTS, ACCOUNTS, PROJECTS, CREDITS = 16, 4, ("shop", "blog"), 100_000
_PATIENCE_SECONDS = 120
# Each is answered by a random instance, and every instance's cache has to be right.
_LOOKS = 10


class Client:
    """It changes only its own memories, in projects and on credit that it shares with three others."""

    def __init__(self, number: int, user: User) -> None:
        self.user, self._api, self._number, self._rng = user, user.api, number, Random(number)
        self.texts: set[str] = set()
        self.answers: Counter[object] = Counter()
        self.writes = self.reads_sent = 0
        self._ids: dict[str, str] = {}
        self._pinned: set[str] = set()

    def run(self, stopping: threading.Event) -> None:
        steps = [self._save] * 8 + [self._read] * 8 + [self._edit] * 3 + [self._forget] * 2 + [self._pin]
        for step in count():
            if stopping.is_set():
                return
            act = self._import if self._rng.random() < 0.01 else self._rng.choice(steps)
            act(self._rng.choice(PROJECTS), f"Client {self._number} step {step}")

    def _save(self, project: str, text: str) -> None:
        key = {"Idempotency-Key": text}
        response, _ = self._send("POST", f"/projects/{project}/memories", json={"text": text}, headers=key)
        self._ids[response.raise_for_status().json()["memory"]["id"]] = text
        self.texts.add(text)
        self.writes += 1

    def _edit(self, _: str, text: str) -> None:
        if self._ids:
            memory_id = self._rng.choice(list(self._ids))
            self._send("PATCH", f"/memories/{memory_id}", json={"text": text})[0].raise_for_status()
            self.texts ^= {self._ids[memory_id], text}
            self._ids[memory_id] = text
            self.writes += 1

    def _pin(self, *_: str) -> None:
        """It rewrites the row from whatever copy the instance holds."""
        if unpinned := [memory_id for memory_id in self._ids if memory_id not in self._pinned]:
            memory_id = self._rng.choice(unpinned[-3:])
            response, _attempts = self._send("PATCH", f"/memories/{memory_id}", json={"pinned": True})
            assert response.raise_for_status().json()["memory"]["text"] == self._ids[memory_id], "old text"
            self._pinned.add(memory_id)
            self.writes += 1

    def _forget(self, *_: str) -> None:
        if self._ids:
            memory_id = self._rng.choice(list(self._ids))
            response, attempts = self._send("DELETE", f"/memories/{memory_id}")
            assert response.status_code == 204 or (response.status_code == 404 and attempts > 1)
            self.texts.remove(self._ids.pop(memory_id))

    def _import(self, project: str, text: str) -> None:
        response, attempts = self._send(
            "POST", f"/projects/{project}/import", json={"text": bullets(60, text)}
        )
        assert response.raise_for_status().json()["saved"] in (0, 60), "part of an import was visible"
        self.texts |= {item["text"] for item in response.json()["items"]}
        self.writes += 60
        self.reads_sent += attempts - 1  # A repeat that finds nothing new costs a read.

    def _read(self, project: str, _: str) -> None:
        memory_id = self._rng.choice(list(self._ids) or [None])
        address = self._rng.choice([f"/projects/{project}/context", "/memories?q=client+step", "/projects"])
        address = f"/memories/{memory_id}/history" if memory_id and self._rng.random() < 0.3 else address
        response, attempts = self._send("GET", address)
        if "versions" in response.raise_for_status().json():
            assert response.json()["versions"][0]["text"] == self._ids[memory_id], "a write was not read back"
        self.reads_sent += attempts

    def _send(self, method: str, address: str, **options) -> tuple[httpx.Response, int]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        attempt = 0
        while True:
            attempt += 1
            try:
                response = self._api.request(method, address, **options)
                self.answers[response.status_code] += 1
                if response.status_code < 500:
                    return response, attempt
            except httpx.ConnectError:
                pass
            except httpx.TransportError:
                self.answers["cut off"] += 1
            assert time.monotonic() < deadline, f"{method} {address} was never answered"
            time.sleep(0.2)


def check(clients: list[Client]) -> list[str]:
    """For the clients of one account."""
    user, problems = clients[0].user, []
    expected = Counter(text for client in clients for text in client.texts)
    for _ in range(_LOOKS):
        stored = Counter(memory["text"] for project in PROJECTS for memory in exported(user, project))
        if stored != expected:
            problems.append(f"{(expected - stored).total()} lost, {(stored - expected).total()} unexpected")
    me = user.api.get("/me").json()
    reads, writes = me["usage"]["reads"], me["usage"]["writes"]
    if writes != sum(client.writes for client in clients):
        problems.append(f"{writes} writes charged, {sum(client.writes for client in clients)} made")
    if reads > sum(client.reads_sent for client in clients):
        problems.append("more reads charged than sent")
    if round((CREDITS - me["credit"]["total"]) * 100) != reads + 5 * writes:
        problems.append("the balance does not match the usage")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills, stopping, rng = parser.parse_args().kills, threading.Event(), Random(0)
    fetch_model(default_folder())
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(CLIENTS) as pool:
        server = Served(Path(folder), (sys.executable, "-m", "benchmarks.soak_server"))
        try:
            root = str(Path(__file__).resolve().parents[1])
            server.start(model=True, PYTHONPATH=root, HERMIT_FREE_CREDITS=str(CREDITS))
            users = [server.user(f"account-{number}") for number in range(ACCOUNTS)]
            clients = [Client(number, users[number % ACCOUNTS]) for number in range(CLIENTS)]
            running = [pool.submit(client.run, stopping) for client in clients]
            for _ in range(kills):
                time.sleep(rng.uniform(4, 8))
                server.restart(model=True)
            time.sleep(8)
            stopping.set()
            for each in running:
                each.result()
            problems = [problem for number in range(ACCOUNTS) for problem in check(clients[number::ACCOUNTS])]
        finally:
            stopping.set()
            server.close()
    answers = sum((client.answers for client in clients), Counter())
    problems += [f"{answers[500]} answers were 500"] if answers[500] else []
    print(f"{kills} kills; answers: {dict(answers)}; writes: {sum(client.writes for client in clients)}")
    raise SystemExit("\n".join(problems) if problems else print("Nothing lost, nothing charged twice."))


if __name__ == "__main__":
    main()
