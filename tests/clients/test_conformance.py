"""The scenarios of the MCP conformance suite that apply to a server with tools only."""

import subprocess

import pytest

from hermit_local import http_listener
from hermit_local.gateway import Request
from tests.support.hosts import clean_environment, node_folder, npm_install

LEGACY, MODERN = "2025-11-25", "2026-07-28"

# These checks need the suite's own fixture tools, prompts and resources.
NOT_APPLICABLE = {
    "server-stateless": [
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
    ],
    "caching": [
        "sep-2549-prompts-list-caching-hints",
        "sep-2549-resources-list-caching-hints",
        "sep-2549-resources-templates-list-caching-hints",
    ],
}


@pytest.fixture
def url(hermit, user):
    """The suite cannot send a key, so one is added to each request on its way in."""

    def with_key(request):
        headers = [*request.headers, ("authorization", f"Bearer {user.key}")]
        return hermit.stack.respond(Request(request.method, request.target, headers, request.body))

    listener = http_listener.bind(0)
    hermit.configure(url=http_listener.address_of(listener))
    with http_listener.serving(listener, with_key, hermit.url):
        yield f"{hermit.url}/mcp"


@pytest.mark.parametrize(
    ("scenario", "version"),
    [
        ("server-initialize", LEGACY),
        ("ping", LEGACY),
        ("tools-list", LEGACY),
        ("dns-rebinding-protection", LEGACY),
        ("tools-list", MODERN),
        ("dns-rebinding-protection", MODERN),
        ("http-header-validation", MODERN),
        ("server-sse-multiple-streams", MODERN),
        ("server-stateless", MODERN),
        ("caching", MODERN),
    ],
)
def test_scenario_passes(url, tmp_path, scenario, version):
    suite = npm_install("conformance", ["@modelcontextprotocol/conformance@0.2.0-alpha.12"]) / "conformance"
    expected = tmp_path / "expected.yaml"
    expected.write_text(f"server: {[f'{scenario}:{check}' for check in NOT_APPLICABLE.get(scenario, [])]}")
    options = [
        "--url",
        url,
        "--scenario",
        scenario,
        "--spec-version",
        version,
        "--expected-failures",
        expected,
    ]

    run = subprocess.run(
        [node_folder() / "node", suite, "server", *options],
        env=clean_environment(tmp_path / "home"),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert "Passed: 0/" not in run.stdout
