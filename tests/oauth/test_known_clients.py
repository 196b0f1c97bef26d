"""Clients whose metadata document is behind bot protection."""

import httpx
import pytest

from hermit.oauth.known_clients import KNOWN_CLIENTS
from hermit_cli.operator.doctor_checks import check_up
from tests.support.oauth import App, text_of

CLAUDE_CODE = "https://claude.ai/oauth/claude-code-client-metadata"
CHALLENGE = "<html><title>Just a moment</title></html>"


@pytest.mark.parametrize(
    "answer",
    [httpx.Response(403, html=CHALLENGE), httpx.Response(200, html=CHALLENGE), httpx.ReadTimeout("")],
)
def test_a_known_client_signs_in_and_the_failure_is_logged(hermit, browser, web, caplog, answer):
    web.responses[CLAUDE_CODE] = answer
    assert App(hermit, CLAUDE_CODE, "http://localhost:51234/callback").connect(browser)["access_token"]
    [line] = [record for record in caplog.records if record.message == "client metadata unavailable"]
    assert (line.host, line.known) == ("claude.ai", True)
    assert App(hermit, CLAUDE_CODE, "https://elsewhere.example/callback").ask(browser).status_code == 400


def test_the_published_document_wins_over_hermits_copy(hermit, browser, web):
    web.publish(CLAUDE_CODE, client_name="Claude Code", redirect_uris=["http://localhost/moved"])
    assert App(hermit, CLAUDE_CODE, "http://localhost:1/moved").ask(browser).status_code == 200
    assert App(hermit, CLAUDE_CODE, "http://localhost:1/callback").ask(browser).status_code == 400


def test_an_unknown_client_is_refused_with_a_line_in_the_log(hermit, browser, caplog):
    page = App(hermit, "https://claude.ai/oauth/another").ask(browser)
    assert page.status_code == 400 and "status 404" in text_of(page)
    assert "client metadata unavailable" in caplog.messages


@pytest.mark.settings(url="https://hermit.example")
def test_the_doctor_names_the_documents_that_cannot_be_fetched(hermit, web):
    def finding():
        return next(one for one in check_up(hermit.http(), "") if "metadata" in one.check)

    for url in KNOWN_CLIENTS:
        web.publish(url)
    assert finding().verdict == "ok"
    web.responses[CLAUDE_CODE] = httpx.Response(403, html=CHALLENGE)
    verdict, _, detail = finding()
    assert verdict == "warn" and "for Claude Code (its server answered with status 403)." in detail


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_codex_signs_in_when_its_document_is_turned_away(hermit, browser, web, host):
    web.responses[codex := "https://chatgpt.com/oauth/codex/client.json"] = httpx.Response(
        403, html=CHALLENGE
    )
    assert App(hermit, codex, f"http://{host}:51234/callback").connect(browser)["access_token"]
