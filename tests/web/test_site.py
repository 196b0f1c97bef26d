"""The public pages, and the guards around every page."""

import re
import subprocess
import sys

import pytest

from hermit_cli.commands.connect import connect
from hermit_cli.commands.learn import learn
from hermit_cli.session.searches import MAX_SEARCH
from hermit_functions.web.handler import AREAS
from tests.support.app import Visitor, furnish
from tests.support.faults import ALWAYS, Fault
from tests.support.oauth import text_of

MINT = "So11111111111111111111111111111111111111112"
PUBLIC = ("/", "/docs", "/privacy", "/status")


def app_routes(method):
    declared = [(route[0], route[1]) for area in AREAS for route in area.router._routes]
    paths = [re.sub(r"<\w+>", "x", rule) for rule, methods in declared if method in methods]
    return [path for path in paths if path.startswith("/app")]


@pytest.mark.settings(url="https://memory.example")
def test_the_landing_page_connects_each_client_to_this_deployment(hermit):
    page = text_of(hermit.http().get("/"))
    assert "hermit setup https://memory.example " in page
    assert "claude mcp add --transport http -s user hermit https://memory.example/mcp" in page
    assert '{ "url": "https://memory.example/mcp" }' in page
    assert '{ "httpUrl": "https://memory.example/mcp" }' in page
    assert '[mcp_servers.hermit] url = "https://memory.example/mcp"' in page


def test_hosted_connectors_are_not_promised_a_hermit_on_this_computer(hermit):
    assert hermit.http().get("/").text.count("cannot reach this computer") == 2
    hermit.configure(url="https://memory.example")
    assert "cannot reach this computer" not in hermit.http().get("/").text


def test_burning_is_hidden_without_a_mint(hermit, demo):
    assert hermit.http().get("/token").status_code == 404
    for path in (*PUBLIC, "/app/credit", "/app/account"):
        assert not re.search("burn|HRMT", text_of(demo.get(path)), re.IGNORECASE), path


@pytest.mark.settings(mint=MINT, solana_rpc_url="http://127.0.0.1:1/secret-path")
def test_the_full_mint_is_shown_with_its_warning(demo):
    for path in ("/token", "/docs", "/app/credit"):
        page = demo.get(path)
        assert MINT in page.text and "secret-path" not in page.text
        assert "Never send tokens to the mint address" in text_of(page)
    assert "Link a wallet to burn" in text_of(page)


@pytest.mark.settings(metering=False, allowance=0, mint=MINT, solana_rpc_url="http://127.0.0.1:1")
def test_without_metering_no_page_mentions_credit_prices_or_burns(hermit):
    demo, pages = furnish(hermit)
    guest, team = Visitor(hermit, "guest"), pages["team"]
    demo.confirm(f"{team}/role", member=guest.user.id, role="owner")
    demo.post(f"{team}/paying/offer", member=guest.user.id)
    demo.user.api.delete(f"/memories/{demo.memories('storefront')[-2]['id']}")
    rules = b"## Testing\n- Run all the unit tests before pushing\n- Tag releases"
    shown = [
        *map(demo.get, (*PUBLIC, "/token", *pages.values())),
        guest.get("/app"),
        guest.post(f"{team}/paying/accept"),
        demo.post(pages["import"], files={"file": ("CLAUDE.md", rules)}),
        demo.post(pages["memories"], text="Never call the network"),
        demo.post("/app/account/delete"),
        demo.post("/app/project/move?project=storefront", team="acme"),
    ]
    money = (
        r"(?i).{0,30}(?:credit|burn|HRMT|price|charge|\bfree\b|\bpa(?:ys?|ying|id)\b|\bcosts?\b(?! nothing))"
    )
    for page in shown:
        words = text_of(page) + " ".join(re.findall(r'(?:title|aria-label|placeholder)="(.*?)"', page.text))
        assert not re.findall(money, words), page.url


def test_the_privacy_page_gives_the_hooks_real_limit_and_real_flags(hermit):
    page = text_of(hermit.http().get("/privacy"))
    assert f"shortened search of at most {MAX_SEARCH} characters" in page
    real = {
        flag
        for command in (connect, learn)
        for one in command.params
        for flag in one.opts + one.secondary_opts
    }
    assert set() < set(re.findall(r"--[\w-]+", page)) <= real


@pytest.mark.settings(url="https://memory.example")
def test_a_closed_server_says_how_to_get_an_account(hermit):
    for path in ("/", "/docs"):
        assert "a team's owner for an invite link" in text_of(hermit.http().get(path))


def test_the_docs_page_lists_only_routes_that_exist(hermit):
    described = hermit.http().get("/api/v1/openapi.json").json()["paths"]
    listed = re.findall(r"<td><code>([A-Z]+) (/[^<]*)", hermit.http().get("/docs").text)
    assert listed and all(method.lower() in described[path] for method, path in listed)


def test_the_status_page_reports_a_storage_outage(hermit):
    assert "Hermit is up" in hermit.http().get("/status").text
    hermit.faults.fail(Fault.ERROR, times=ALWAYS)
    page = hermit.http().get("/status")
    assert (page.status_code, "cannot reach its storage" in page.text) == (503, True)


def test_every_page_is_confined_to_its_origin_and_every_link_leads_somewhere(hermit):
    demo, pages = furnish(hermit)
    links = set()
    for path in (*PUBLIC, *pages.values()):
        page = demo.get(path)
        assert page.status_code == 200, path
        policy = page.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert page.headers["cache-control"] == "no-store"
        links.update(re.findall(r'(?:href|src)="(?!data:image/svg)([^"#]+)', page.text))
    for link in links:
        assert re.match("/(?!/)|/$", link), link
        assert demo.get(link.replace("&amp;", "&")).status_code == 200, link


def test_static_files_are_kept_only_under_their_fingerprint(hermit):
    http = hermit.http()
    address = re.search(r"/static/\w+/theme\.css", http.get("/").text)[0]
    assert "immutable" in http.get(address).headers["cache-control"]
    assert http.get("/static/0ld/theme.css").headers["cache-control"] == "no-cache"
    assert http.get("/static/..%2Frendering.py").status_code == 404


def test_head_trailing_slashes_and_unknown_pages(hermit):
    http = hermit.http()
    assert http.head("/").status_code == http.get("/docs/").status_code == 200
    missing = http.get("/no/such/page")
    assert (missing.status_code, "no page at this address" in missing.text) == (404, True)


def test_the_app_sends_strangers_and_api_keys_to_sign_in(hermit):
    for http in (hermit.http(), hermit.user("demo", scope="admin").http()):
        for method in ("GET", "POST"):
            for path in app_routes(method):
                assert http.request(method, path).headers["location"].startswith("/auth/sign-in?"), path


def test_signing_in_returns_to_the_page_that_was_asked_for(hermit):
    wanted = "/app/project?project=acme/api&team=acme"
    opened = hermit.http().get(wanted)
    posted = hermit.http().post("/app/project/rename", headers={"Referer": hermit.url + wanted})
    assert opened.next_request.url.params["next"] == posted.next_request.url.params["next"] == wanted


def test_every_change_needs_this_browsers_token_and_origin(demo, guest):
    assert len(app_routes("POST")) > 25
    for path in app_routes("POST"):
        assert demo.http.post(path).status_code == 403, path
        assert demo.post(path, csrf=guest.csrf).status_code == 403, path
        elsewhere = {"Origin": "https://elsewhere.example"}
        assert demo.http.post(path, data={"csrf": demo.csrf}, headers=elsewhere).status_code == 403, path


@pytest.mark.parametrize("value", ["", "\x00é<'\"%{}", "9" * 5000], ids=["empty", "odd", "long"])
def test_nonsense_in_any_field_is_refused_without_a_failure(hermit, demo, value):
    memory, team = demo.remember("api", "Use pnpm"), demo.make_team()
    names = (
        "name team text kind version restore expires back file keep slug uses member role limit invite scope"
        " paths prompt error task tokens older newer source guards command added folder encoding basis"
    )
    fields = dict.fromkeys(names.split(), value)
    for path in app_routes("POST"):
        real = path.replace("memories/x", f"memories/{memory}").replace("teams/x", f"teams/{team}")
        for address in {path, real}:
            assert demo.post(f"{address}?project=api", **fields).status_code < 500, address
    for path in app_routes("GET"):
        for name in (
            "project",
            "team",
            "q",
            "kind",
            "cursor",
            "from",
            "tokens",
            "task",
            "format",
            "count",
            "back",
            "only",
            "source",
        ):
            assert demo.http.get(path, params={"project": "api", name: value}).status_code < 500, (path, name)


@pytest.mark.settings(rate_limit=3)
def test_a_rate_limited_browser_is_told_when_to_come_back(demo):
    *_, page = (demo.get("/app") for _ in range(4))
    script = demo.http.get("/app/account/export", headers={"Accept": "application/json"})
    assert page.status_code == script.status_code == 429
    assert page.headers["retry-after"] and script.headers["retry-after"]
    assert script.json()["error"]["code"] == "rate_limited"


def test_the_function_starts_without_the_chain_or_search_libraries():
    probe = "import sys, hermit_functions.web.handler; print({'solders', 'nacl', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
