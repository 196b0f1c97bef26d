"""`hermit doctor`, against a sound deployment and against gateways that damage requests."""

import httpx
import pytest

from hermit_cli.operator.doctor_checks import check_up


def findings(hermit, key="", on_request=None, on_response=None):
    """What was not ok, through a gateway that changes requests or responses."""
    hooks = {"request": [on_request] if on_request else [], "response": [on_response] if on_response else []}
    client = httpx.Client(base_url=hermit.url, transport=hermit, event_hooks=hooks, trust_env=False)
    return [
        f"{verdict} {check}: {detail}" for verdict, check, detail in check_up(client, key) if verdict != "ok"
    ]


@pytest.mark.model
def test_a_sound_deployment_passes_and_is_left_as_it_was(hermit, run):
    with hermit.listen() as url:
        demo = hermit.user("demo")
        result = run("doctor", f"{url}/mcp", HERMIT_KEY=demo.key, NO_PROXY="127.0.0.1")
    assert result.exit_code == 0 and {line.split()[0] for line in result.stdout.splitlines()} == {"ok"}
    assert demo.api.get("/projects").json()["projects"] == []
    assert demo.credit() >= 49.85


@pytest.mark.without_model
def test_a_missing_model_is_a_warning_and_a_missing_key_skips(hermit):
    [warning] = findings(hermit, hermit.user("demo").key)
    assert warning.startswith("warn recall works by meaning")
    [skipped] = findings(hermit)
    assert skipped.startswith("skip")


def test_a_refused_key_is_reported_with_the_servers_reason(hermit):
    [failure] = findings(hermit, hermit.user("demo", scope="read").key)
    assert failure.startswith("FAIL a write") and "write access" in failure


def test_a_renamed_challenge_header_is_found(hermit):
    def rename(response):
        if challenge := response.headers.pop("www-authenticate", None):
            response.headers["x-amzn-Remapped-WWW-Authenticate"] = challenge

    assert "the gateway renamed it" in findings(hermit, on_response=rename)[0]


def test_dropped_cookies_are_found(hermit):
    assert (
        "0 of 2 cookies" in findings(hermit, on_request=lambda request: request.headers.pop("cookie", 0))[0]
    )
    assert "0 of 2 Set-Cookie" in findings(hermit, on_response=lambda r: r.headers.pop("set-cookie", 0))[0]


def test_an_address_other_than_the_configured_one_is_found(hermit):
    client = httpx.Client(base_url="http://localhost:4376", transport=hermit, trust_env=False)
    [failure] = [finding for finding in check_up(client, "") if finding.verdict == "FAIL"]
    assert "Set HERMIT_URL" in failure.detail


@pytest.mark.parametrize(
    "url", ["hermit.example", "ftp://hermit.example", "http://[", "http://127.0.0.1:port"]
)
def test_a_bad_address_gets_one_line(refusal, url):
    assert "Give Hermit's address" in refusal("doctor", url)


@pytest.mark.without_model
def test_a_gateway_that_leaves_slashes_encoded_passes(hermit):
    hermit.stack.gateway.decodes_slashes = False
    [warning] = findings(hermit, hermit.user("demo").key)
    assert warning.startswith("warn recall works by meaning")


def test_a_proxy_that_refuses_encoded_slashes_is_found_without_a_key(hermit):
    def refuse(response):
        if b"%2F" in response.request.url.raw_path.partition(b"?")[0]:
            response.status_code = 404

    assert findings(hermit, on_response=refuse)[0].startswith("FAIL a path with %2F")


@pytest.mark.settings(url="https://hermit.example", oauth_metadata_documents=False)
def test_lost_cors_headers_are_found(hermit):
    assert len(findings(hermit)) == 1
    lost = findings(hermit, on_response=lambda r: r.headers.pop("access-control-allow-origin", 0))
    assert lost[0].startswith("FAIL hosted clients")
