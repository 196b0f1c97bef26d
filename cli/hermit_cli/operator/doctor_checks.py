"""The checks of `hermit doctor`. Most are about what a gateway or proxy may do to a request."""

import secrets
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

import httpx

from hermit.loopback import is_loopback

_PROBE = "/healthz/gateway"
_HOSTED_CLIENT = "https://claude.ai"
_MEMORY = "Invoices are emailed to customers on the first day of each month."
_SIGN_UP = {
    "open": "sign-up is open to anyone who can reach this address",
    "listed": "sign-up is closed, but to the people in HERMIT_ALLOWED_USERS and the guests of their teams",
    "closed": "sign-up is closed, but to teams' guests. HERMIT_ALLOWED_USERS opens it to people, or * to all",
}


class Finding(NamedTuple):
    verdict: Literal["ok", "warn", "skip", "FAIL"]
    check: str
    detail: str = ""


class _Fault(Exception):
    pass


class _Doubt(Exception):
    """Hermit works, though less well than it could."""


def check_up(client: httpx.Client, key: str) -> Iterator[Finding]:
    checks = _Checks(client, key)
    yield (health := _run("the table is reachable", checks.health))
    if health.verdict == "FAIL":
        return
    yield _run("OAuth discovery names this address", checks.discovery)
    yield _run("a 401 keeps its WWW-Authenticate header", checks.challenge)
    yield _run("cookies pass both ways", checks.cookies)
    yield _run("forms, large bodies and queries arrive whole", checks.bodies)
    yield _run("the pages and the burns function answer", checks.other_functions)
    yield _run("/mcp/ works with its slash", checks.slash)
    yield _run("a path with %2F reaches the API", checks.encoded_slash)
    yield _run("who may sign up", checks.sign_up)
    if client.base_url.scheme == "https" and not is_loopback(str(client.base_url)):
        yield _run("hosted clients' pages may call /mcp", checks.preflight)
        yield _run("known clients' metadata documents can be fetched", checks.known_clients)
    if not key:
        yield Finding("skip", "writing, recalling and forgetting", "set HERMIT_KEY to a write key")
        return
    yield (saved := _run("a write to a project named like acme%2Fapi", checks.write))
    if saved.verdict == "FAIL":
        return
    try:
        yield _run("MCP recalls it", checks.recall)
        yield _run("recall works by meaning", checks.recall_by_meaning)
        yield _run("imports reach the importer", checks.import_preview)
        yield _run("it is forgotten", checks.forget)
    finally:
        removed = _run(f"the project {checks.project} is deleted", checks.delete_project)
    yield removed


def _run(name: str, check: Callable[[], str | None]) -> Finding:
    try:
        found = check()
    except (_Doubt, _Fault, httpx.HTTPError) as error:
        # The text may come from the server, and must not drive the terminal.
        detail = "".join(filter(str.isprintable, str(error) or type(error).__name__))
        return Finding("warn" if isinstance(error, _Doubt) else "FAIL", name, detail)
    except (ValueError, LookupError, TypeError):
        return Finding("FAIL", name, "the answer is not in Hermit's form")
    return Finding("ok", name, found or "")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Fault(otherwise)


class _Checks:
    def __init__(self, client: httpx.Client, key: str) -> None:
        self._client = client
        self._origin = str(client.base_url).rstrip("/")
        self._authorized = {"Authorization": f"Bearer {key}"}
        self.project = f"hermit-doctor/check-{secrets.token_hex(4)}"
        self._path = f"/api/v1/projects/{quote(self.project, safe='')}"
        self._memory_id = ""

    def health(self) -> None:
        _require(self._send("GET", "/healthz").json()["status"] == "ok", "/healthz is not ok")

    def discovery(self) -> None:
        resource = self._send("GET", "/.well-known/oauth-protected-resource/mcp").json()["resource"]
        issuer = self._send("GET", "/.well-known/oauth-authorization-server").json()["issuer"]
        _require(
            (resource, issuer) == (f"{self._origin}/mcp", self._origin),
            f"it names {issuer}, so clients cannot sign in at {self._origin}. Set HERMIT_URL or DomainName",
        )

    def challenge(self) -> None:
        headers = self._send("POST", "/mcp", 401, json={}).headers
        _require("x-amzn-remapped-www-authenticate" not in headers, "the gateway renamed it")
        _require("resource_metadata=" in headers.get("www-authenticate", ""), "it is missing")

    def cookies(self) -> None:
        given = self._send("POST", _PROBE).headers.get_list("set-cookie")
        pairs = [cookie.partition(";")[0] for cookie in given if cookie.startswith("hermit_probe")]
        _require(len(pairs) == 2, f"{len(pairs)} of 2 Set-Cookie headers arrived, so nobody can sign in")
        seen = self._send("POST", _PROBE, headers={"Cookie": "; ".join(pairs)}).json()["cookies"]
        _require(seen == 2, f"{seen} of 2 cookies reached the function, so nobody can sign in")

    def bodies(self) -> None:
        for kind, body in (
            ("application/x-www-form-urlencoded", b"code=a%2Fb"),
            ("application/json", ('"' + "é" * 500_000 + '"').encode()),
        ):
            sent = {"content": body, "headers": {"Content-Type": kind}}
            seen = self._send("POST", f"{_PROBE}?a=b%26c", 200, **sent).json()
            _require(seen["bodyBytes"] == len(body), f"a body of type {kind} was changed")
        _require(seen["queryIsEncoded"], "the query was decoded on the way")
        _require(seen["hasSourceIp"], "the caller's address is missing")

    def other_functions(self) -> None:
        _require("content-security-policy" in self._send("GET", "/").headers, "the page lost its headers")
        # Only the burns function has this route, and it has started if it can refuse.
        self._send("POST", "/api/v1/credit/burns", 401, 404, json={})

    def slash(self) -> None:
        self._send("POST", "/mcp/", 401, json={})

    def encoded_slash(self) -> None:
        # Decoded or not, this is the REST function's to refuse. Some proxies refuse it themselves.
        refusal = self._send("GET", f"{self._path}/memories", 401)
        _require("www-authenticate" in refusal.headers, "something other than Hermit answered")

    def sign_up(self) -> str:
        return _SIGN_UP[self._send("POST", _PROBE).json()["signUp"]]

    def preflight(self) -> None:
        asking = {"Origin": _HOSTED_CLIENT, "Access-Control-Request-Method": "POST"}
        allowed = self._send("OPTIONS", "/mcp", 204, headers=asking).headers.get(
            "access-control-allow-origin"
        )
        _require(allowed == _HOSTED_CLIENT, "the CORS headers were changed or lost on the way")

    def known_clients(self) -> None:
        answer = self._send("POST", "/oauth/known-clients", 200, 404, 429)
        if answer.status_code == 429:
            raise _Doubt("it was asked too often. Try again in an hour")
        # 404 is from a Hermit that fetches none, so that every client registers instead.
        faults = answer.json()["faults"] if answer.is_success else {}
        if failing := [f"{name} ({fault})" for name, fault in faults.items() if fault]:
            raise _Doubt(
                f"not for {', '.join(failing)}. These still sign in, from Hermit's own copy. "
                "If another client cannot, set HERMIT_OAUTH_CIMD to off"
            )

    def write(self) -> None:
        memory = self._call("POST", f"{self._path}/memories", 201, json={"text": _MEMORY})["memory"]
        self._memory_id = memory["id"]
        _require(memory["project"] == self.project, f"it went to {memory['project']}")

    def recall(self) -> None:
        _require(self._recalls("invoices"), "the memory was not found")

    def recall_by_meaning(self) -> None:
        if not self._recalls("when do we send bills to clients"):
            raise _Doubt("only keywords match, so the search model is missing or failed to load")

    def import_preview(self) -> None:
        preview = {"text": "- Run the linter before every commit.", "filename": "CLAUDE.md", "dryRun": True}
        for path in (self._path, f"/api/v1/projects/{quote(f'@me/{self.project}', safe='')}"):
            _require(self._call("POST", f"{path}/import", 200, json=preview)["items"], "the preview is empty")

    def forget(self) -> None:
        self._call("DELETE", f"/api/v1/memories/{self._memory_id}", 204)
        _require(not self._call("GET", f"{self._path}/memories", 200)["memories"], "it is still listed")

    def delete_project(self) -> None:
        self._call("DELETE", self._path, 204)

    def _recalls(self, query: str) -> bool:
        params = {"name": "hermit_recall", "arguments": {"query": query, "project": self.project}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
        result = self._send("POST", "/mcp", json=message, headers=self._authorized | headers).json()["result"]
        _require(not result.get("isError"), result["content"][0]["text"])
        return self._memory_id in result["content"][0]["text"]

    def _call(self, method: str, path: str, status: int, json: Any = None) -> Any:
        response = self._send(method, path, status, json=json, headers=self._authorized)
        return response.json() if response.content else None

    def _send(self, method: str, path: str, *expected: int, **options: Any) -> httpx.Response:
        response = self._client.request(method, path, **options)
        _require(
            response.status_code in (expected or (200,)),
            f"{method} {path} answered {response.status_code} {response.text[:200]}",
        )
        return response
