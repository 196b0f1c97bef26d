import json
import stat

import httpx
import pytest

from hermit.errors import InvalidRequest
from hermit.login import login_file, parse_url
from tests.support.memories import texts


def test_a_login_is_verified_and_saved_for_its_owner_alone(cli, demo, url, monkeypatch):
    monkeypatch.delenv("HERMIT_KEY")
    monkeypatch.delenv("HERMIT_URL")
    assert "as demo" in cli.ok(f"login --url {url}/mcp", f"{demo.key}\r\n")
    assert stat.S_IMODE(login_file().stat().st_mode) == 0o600
    assert cli.json("projects") == {"projects": []}
    cli.ok("logout")
    assert not login_file().exists()


def test_a_wrong_key_leaves_the_earlier_login(cli, logged_in, demo):
    assert "refused the key" in cli.refused("login", demo.key[:-4] + "abcd")
    assert "not an API key" in cli.refused("login", "two wörds")
    assert "No key" in cli.refused("login", "")
    cli.ok("projects")


def test_the_environment_overrides_the_login(cli, logged_in, hermit, monkeypatch):
    second = hermit.user("second")
    monkeypatch.setenv("HERMIT_KEY", second.key)
    cli.ok("remember Use pnpm")
    assert texts(second, "acme/api") == ["Use pnpm"]


def test_a_saved_key_goes_to_no_other_server(cli, logged_in, impostor, url):
    assert f"The saved key is for {url}" in cli.refused("projects")
    cli.refused(f"headers --url {impostor.url}")
    assert impostor.requests == []


def test_a_key_in_the_environment_is_only_for_the_url_beside_it(cli, url, demo, closed_url):
    assert json.loads(cli.ok(f"headers --url {url}")) == {"Authorization": f"Bearer {demo.key}"}
    assert "Not logged in" in cli.refused(f"headers --url {closed_url}")


def test_a_redirect_is_named_and_not_followed(cli, impostor):
    impostor.reply = lambda _: httpx.Response(307, headers={"Location": f"{impostor.url}/elsewhere"})
    assert "/elsewhere" in cli.refused("projects")
    assert len(impostor.requests) == 1


def test_a_damaged_login_can_be_replaced(cli, demo):
    login_file().parent.mkdir(parents=True)
    login_file().write_text("[1")
    assert cli.json("login", demo.key)["account"]["login"] == "demo"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Hermit.example/", "https://hermit.example"),
        (" https://hermit.example/api/v1/ ", "https://hermit.example"),
        ("localhost:4376/app", "http://localhost:4376"),
        ("localhost.example", "https://localhost.example"),
    ],
)
def test_an_address_may_be_written_loosely(written, meant):
    assert parse_url(written) == meant


@pytest.mark.parametrize("written", ["ftp://a.example", "https://me:sesame@a.example", "http://", "a:99999"])
def test_a_bad_address_is_refused_without_quoting_it(written):
    with pytest.raises(InvalidRequest) as refusal:
        parse_url(written)
    assert "sesame" not in str(refusal.value)
