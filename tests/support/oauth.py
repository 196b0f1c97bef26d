"""An OAuth client and the browser of its user, over plain HTTP. No redirect is followed.

app = App.register(hermit, client_name="Editor")
tokens = app.connect(signed_in(hermit))
"""

import base64
import hashlib
import html
import re
import secrets

import httpx

from hermit.signin.operator_links import create_signin_link

CALLBACK = "http://127.0.0.1:7777/callback"


def signed_in(hermit, name="user"):
    """A browser that has followed a sign-in link to the account."""
    browser = hermit.http()
    link = create_signin_link(hermit.runtime, hermit.user(name).id)
    assert browser.post("/auth/enter", data=fields_of(browser.get(link))).status_code == 303
    return browser


def fields_of(page):
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in found}


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page.text)).split())


def answer_in(redirect):
    assert redirect.status_code == 303, text_of(redirect)
    return dict(httpx.URL(redirect.headers["location"]).params)


def error_of(response):
    return response.status_code, response.json()["error"]


def me(hermit, token):
    return hermit.http().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def present(parameters):
    return {name: value for name, value in parameters.items() if value is not None}


class App:
    """In each method, a keyword replaces that parameter, and None leaves it out."""

    def __init__(self, hermit, client_id, redirect_uri=CALLBACK, secret=None):
        self.hermit = hermit
        self.client_id = client_id
        self.redirect_uri = redirect_uri
        self.secret = secret
        self.verifier = secrets.token_urlsafe(48)
        self.state = secrets.token_urlsafe(12)

    @classmethod
    def register(cls, hermit, **metadata):
        usual = {"client_name": "Editor", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        response = hermit.http().post("/oauth/register", json=present(usual | metadata))
        assert response.status_code == 201, response.text
        reply = response.json()
        return cls(hermit, reply["client_id"], reply["redirect_uris"][0], reply.get("client_secret"))

    def ask(self, browser, **changes):
        digest = hashlib.sha256(self.verifier.encode()).digest()
        usual = self._common() | {
            "response_type": "code",
            "redirect_uri": self.redirect_uri,
            "state": self.state,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "scope": "read write",
        }
        return browser.get("/oauth/authorize", params=present(usual | changes))

    def decide(self, browser, decision="allow", **changes):
        page = self.ask(browser, **changes)
        assert page.status_code == 200, (page.headers.get("location"), text_of(page))
        return browser.post("/oauth/authorize", data=fields_of(page) | {"decision": decision})

    def code(self, browser, **changes):
        return answer_in(self.decide(browser, **changes))["code"]

    def exchange(self, code, **changes):
        usual = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect_uri}
        return self.post("/oauth/token", **{"grant_type": "authorization_code"} | usual | changes)

    def connect(self, browser, **changes):
        return self.exchange(self.code(browser, **changes)).raise_for_status().json()

    def refresh(self, token, **changes):
        return self.post("/oauth/token", grant_type="refresh_token", refresh_token=token, **changes)

    def post(self, path, auth=None, **parameters):
        form = self._common() | {"client_secret": self.secret} | parameters
        return self.hermit.http().post(path, data=present(form), auth=auth)

    def _common(self):
        return {"client_id": self.client_id, "resource": f"{self.hermit.url}/mcp"}


def account_of(hermit, browser):
    """The account that the browser is signed in to, as an app that it connects is told."""
    return me(hermit, App.register(hermit).connect(browser)["access_token"]).json()["account"]


def is_signed_in(browser):
    return browser.get("/auth/link").status_code == 200
