"""The official MCP client signs in to `hermit serve`, while Chromium plays its user."""

import asyncio
import queue
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import AuthorizationFailedError, BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from hermit.signin.operator_links import create_signin_link
from tests.support.github import GitHub
from tests.support.loopback import Loopback
from tests.support.oauth import App
from tests.support.served import Served
from tests.support.wallet import Wallet

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def github():
    with GitHub() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def server(tmp_path_factory, github):
    served = Served(tmp_path_factory.mktemp("served"))
    try:
        yield served.start(**github.environment)
    finally:
        served.close()


@pytest.fixture
def agent(server, page):
    """Starts an agent that saves a memory and reads it back. The page shows what the agent asks to open."""
    urls = queue.Queue()

    async def open_url(url):
        urls.put(url)

    async def work():
        auth = BrowserAuth("Test Agent", open_url=open_url)
        async with (
            asyncio.timeout(90),
            httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            await client.call_tool("hermit_remember", {"project": "api", "text": "Use pnpm"})
            return (await client.call_tool("hermit_context", {"project": "api"})).content[0].text

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(asyncio.run, work())
        page.goto(urls.get(timeout=60))
        yield outcome
    assert urls.empty()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def continue_with_github(page, choice="Authorize"):
    page.get_by_role("link", name="Continue with GitHub").click()
    press(page, choice)


def test_the_official_client_signs_in_with_a_wallet(page, agent):
    wallet = Wallet()
    wallet.install(page)
    page.reload()
    press(page, "Continue with Test Wallet")
    expect(page.get_by_role("heading")).to_have_text("Allow Test Agent to use your memory?")
    expect(page.locator("dl")).to_contain_text(wallet.address[:4])
    press(page, "Allow")
    assert "Use pnpm" in agent.result()
    assert len(wallet.signed_messages) == 1


def test_the_official_client_signs_in_with_github(page, agent):
    continue_with_github(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("You cancelled at GitHub")
    continue_with_github(page)
    expect(page.locator("dl")).to_contain_text("github-user")
    press(page, "Allow")
    assert "Use pnpm" in agent.result()


def test_another_github_account_can_be_chosen_at_the_consent_page(page, agent, github, monkeypatch):
    monkeypatch.setattr(github, "user", {"id": 8, "login": "first-choice"})
    continue_with_github(page)
    expect(page.locator("dl")).to_contain_text("first-choice")
    press(page, "Use another account")
    continue_with_github(page, "Use a different account")
    expect(page.locator("dl")).to_contain_text("other-user")
    press(page, "Allow")
    assert "Use pnpm" in agent.result()


@pytest.mark.parametrize("header", ["legacy", 0, 1])
def test_a_hardware_wallet_signs_in(page, server, header):
    wallet = Wallet("Ledger")
    wallet.header, wallet.application = header, bytes(range(32))
    wallet.install(page)
    page.goto(f"{server.url}/auth/sign-in?next=/app/account")
    press(page, "Continue with Ledger")
    expect(page.get_by_text(wallet.address)).to_be_visible()
    expect(page.get_by_role("listitem")).to_contain_text("Chrome on")


def test_deny_reaches_the_official_client(page, agent):
    continue_with_github(page)
    press(page, "Deny")
    with pytest.RaisesGroup(AuthorizationFailedError, flatten_subgroups=True, allow_unwrapped=True) as raised:
        agent.result()
    assert "access_denied" in repr(raised.value)


def test_a_late_wallet_without_sign_in_works_after_a_change_of_mind(page, server):
    wallet = Wallet("<b>Plain</b>")
    wallet.install(page, features=["solana:signMessage"], late=True)
    wallet.refuses = True
    page.goto(f"{server.url}/auth/sign-in?next=/auth/link")
    press(page, "Continue with <b>Plain</b>")
    expect(page.get_by_role("alert")).to_contain_text("You cancelled in <b>Plain</b>")
    expect(page.get_by_text("No Solana wallet found")).to_be_hidden()
    wallet.refuses = False
    press(page, "Continue with <b>Plain</b>")
    expect(page.get_by_role("heading")).to_have_text("Connect GitHub")


def test_an_operators_link_signs_in_and_both_identities_can_be_added(page, server, github, monkeypatch):
    monkeypatch.setattr(github, "user", {"id": 7, "login": "linked"})
    wallet, user = Wallet(), server.user("gh")
    wallet.install(page)
    page.goto(server.run("admin", "login", "gh").stdout.strip(), wait_until="commit")
    page.wait_for_url(f"{server.url}/app")
    page.goto(f"{server.url}/auth/link?next=/auth/link")
    press(page, "Link Test Wallet")
    expect(page.get_by_role("heading")).to_have_text("Connect GitHub")
    press(page, "Connect GitHub")
    press(page, "Authorize")
    page.wait_for_url(f"{server.url}/app")
    assert user.api.get("/me").json()["account"] == {
        "id": user.id,
        "login": "linked",
        "wallet": wallet.address,
    }


class Callback(Loopback):
    def __init__(self, onwards=None):
        self.onwards = onwards

    def answer(self, request):
        if self.onwards:
            return httpx.Response(302, headers={"Location": self.onwards})
        return httpx.Response(200, html="<h1>Connected</h1>")


def test_allow_works_without_scripts_and_with_a_callback_that_redirects_onwards(new_page, hermit):
    page = new_page(java_script_enabled=False)
    with hermit.listen(), Callback() as last, Callback(last.url) as first:
        page.goto(create_signin_link(hermit.runtime, hermit.user("user").id))
        press(page, "Sign in")
        page.wait_for_url("**/app")
        page.goto(str(App.register(hermit, redirect_uris=[first.url]).ask(hermit.http()).url))
        press(page, "Allow")
        expect(page.get_by_role("heading")).to_have_text("Connected")
