"""The recipe in docs/local.md, as written, with real nginx on loopback. `make test-proxy` runs it."""

import os
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from hermit_cli.operator.doctor_checks import check_up
from hermit_local import http_listener
from tests.support.oauth import App, fields_of, me
from tests.support.served import Served

RECIPE = (Path(__file__).parents[2] / "docs/local.md").read_text()
UNIT, SITE = (re.search(rf"```{kind}\n(.*?)```", RECIPE, re.DOTALL)[1] for kind in ("systemd", "nginx"))
NAME = "hermit.example"


class Proxied(httpx.BaseTransport):
    """Dials the proxy's loopback port for the public name, and checks its certificate against that name."""

    url = f"https://{NAME}"

    def __init__(self, served, port, certificate):
        self.served, self.port = served, port
        self._trust = ssl.create_default_context(cafile=certificate)
        self.source = "127.0.0.1"

    def http(self, path="", headers=None):
        return httpx.Client(base_url=self.url + path, headers=headers, transport=self, timeout=60)

    def handle_request(self, request):
        dialled = httpx.Request(
            request.method,
            request.url.copy_with(host="127.0.0.1", port=self.port),
            headers=request.headers,
            content=request.read(),
            extensions=request.extensions | {"sni_hostname": NAME},
        )
        with httpx.HTTPTransport(verify=self._trust, local_address=self.source) as transport:
            response = transport.handle_request(dialled)
            response.read()
            return response


def start_service(served, **changes):
    """With the unit's own settings and flags. Nothing may be fetched from the clients' hosts."""
    variables = dict(re.findall(r"^Environment=(HERMIT_(?:URL|METERING))=(.*)", UNIT, re.MULTILINE))
    _, _, *flags = shlex.split(re.search(r"^ExecStart=(.*)", UNIT, re.MULTILINE)[1])
    return served.start(*flags, **variables, HERMIT_OAUTH_CIMD="off", **changes)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("There is no nginx on PATH.")
    folder = tmp_path_factory.mktemp("proxy")
    served = Served(folder)
    with http_listener.bind(0) as spare:
        port = spare.getsockname()[1]
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem"
    names = ["-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME}"]
    subprocess.run([*certify.split(), *names], cwd=folder, check=True, capture_output=True)
    site = SITE.replace(f"/etc/letsencrypt/live/{NAME}", str(folder)).replace(":4376", f":{served.port}")
    site, listens = re.subn(r"listen \S+", f"listen 127.0.0.1:{port}", site)
    assert listens == 1
    scratch = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    whole = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch}\n{site} }}"
    (folder / "nginx.conf").write_text(whole)
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        start_service(served)
        while process.poll() is None and not (folder / "nginx.pid").exists():
            time.sleep(0.05)
        socket.create_connection(("127.0.0.1", port)).close()
        yield Proxied(served, port, folder / "fullchain.pem")
    finally:
        served.close()
        process.terminate()
        process.wait()


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("There is no systemd-analyze on PATH.")
    unit = tmp_path / "hermit.service"
    unit.write_text(UNIT.replace("/opt/hermit/bin", str(Path(sys.executable).parent)))
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verdict.returncode == 0 and unit.name not in verdict.stderr, verdict.stderr


def test_the_doctor_finds_nothing_wrong_but_the_model(proxy):
    key = proxy.served.run("admin", "key", "operator").stdout.strip()
    findings = [finding for finding in check_up(proxy.http(), key) if finding.verdict != "ok"]
    assert [(finding.verdict, finding.check) for finding in findings] == [("warn", "recall works by meaning")]


def test_someone_signs_in_and_connects_an_app_that_outlasts_a_restart(proxy):
    proxy.served.run("admin", "key", "demo").check_returncode()
    link = proxy.served.run("admin", "login", "demo").stdout.strip()
    browser = proxy.http(headers={"Origin": proxy.url})
    assert link.startswith(proxy.url)
    browser.post("/auth/enter", data=fields_of(browser.get(link)))
    assert list(browser.cookies) == ["__Host-hermit_session"]
    token = App.register(proxy).connect(browser)["access_token"]
    assert proxy.served.stop() == 0
    start_service(proxy.served)
    assert me(proxy, token).json()["account"]["login"] == "demo"


def test_a_body_of_almost_six_megabytes_passes(proxy):
    assert proxy.http().post("/healthz/gateway", json="x" * 5_900_000).json()["bodyBytes"] == 5_900_002


def test_strangers_are_counted_by_their_own_address_which_they_cannot_forge(proxy):
    def asks(source, claimed):
        proxy.source = source
        return proxy.http(headers={"X-Forwarded-For": claimed}).post("/oauth/revoke").status_code

    proxy.served.stop()
    start_service(proxy.served, HERMIT_RATE_LIMIT="2")
    assert [asks("127.0.0.2", f"192.0.2.{number}") for number in range(3)] == [400, 400, 429]
    assert asks("127.0.0.3", "127.0.0.2") == 400
