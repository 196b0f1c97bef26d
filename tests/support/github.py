"""A stand-in for GitHub's OAuth web flow, on loopback, with its habits: errors under status 200, and so on.

with GitHub() as github:
    hermit.configure(**github.settings)     # or served.start(**github.environment)
    github.user = {"id": 7, "login": "user"}
    github.sign_in(hermit.http())           # in a browser, press "Authorize" or "Cancel"
"""

import base64
import hashlib
import html
import secrets
from urllib.parse import parse_qsl, urlencode

import httpx

from tests.support.loopback import Loopback


class GitHub(Loopback):
    def __init__(self):
        self.client_id, self.client_secret = secrets.token_hex(10), secrets.token_hex(20)
        self.user = {"id": 583231, "login": "github-user"}
        # Offered as "Use a different account", but only where the account picker is shown.
        self.other_user = {"id": 583232, "login": "other-user"}
        self.is_down = False
        self.authorizations = []
        # Each token that was issued, and how often it was used.
        self.tokens = {}
        self._codes = {}

    @property
    def settings(self):
        return {
            "github_client_id": self.client_id,
            "github_client_secret": self.client_secret,
            "github_url": self.url,
            "github_api_url": f"{self.url}/api",
        }

    @property
    def environment(self):
        return {f"HERMIT_{name.upper()}": value for name, value in self.settings.items()}

    def sign_in(self, http):
        """Hermit's response to the callback."""
        return http.get(self.callback(http.get("/auth/github").headers["location"]))

    def callback(self, authorize_url, approve=True):
        """Where GitHub sends the browser once the user has chosen."""
        asked = dict(httpx.URL(authorize_url).params)
        assert asked["client_id"] == self.client_id
        outcome = {"error": "access_denied"}
        if approve:
            self.authorizations.append(asked)
            outcome = {"code": secrets.token_hex(10)}
            self._codes[outcome["code"]] = asked
        answer = outcome | {"iss": f"{self.url}/login/oauth", "state": asked["state"]}
        return f"{asked['redirect_uri']}?{urlencode(answer)}"

    def answer(self, request):
        if self.is_down:
            return httpx.Response(503, html="<h1>Unavailable</h1>")
        match request.method, request.url.path:
            case "GET", "/login/oauth/authorize":
                picks = request.url.params.get("prompt") == "select_account"
                if self.authorizations and not picks:  # Whoever has approved before is sent straight back.
                    return httpx.Response(302, headers={"Location": self.callback(str(request.url))})
                action = html.escape(f"/login/oauth/authorize?{request.url.query.decode()}")
                buttons = '<button name="approve" value="1">Authorize</button><button>Cancel</button>'
                buttons += '<button name="approve" value="other">Use a different account</button>' * picks
                return httpx.Response(200, html=f'<form method="post" action="{action}">{buttons}</form>')
            case "POST", "/login/oauth/authorize":
                if request.content == b"approve=other":
                    self.user, self.other_user = self.other_user, self.user
                back = self.callback(str(request.url), approve=b"approve" in request.content)
                return httpx.Response(302, headers={"Location": back})
            case "POST", "/login/oauth/access_token":
                reply = self._exchange(dict(parse_qsl(request.content.decode())))
                if request.headers.get("accept") == "application/json":
                    return httpx.Response(200, json=reply)
                return httpx.Response(200, text=urlencode(reply))
            case "GET", "/api/user":
                return self._profile(request.headers)
        return httpx.Response(404, json={"message": "Not Found"})

    def _exchange(self, form):
        if (form.get("client_id"), form.get("client_secret")) != (self.client_id, self.client_secret):
            return {"error": "incorrect_client_credentials"}
        asked = self._codes.pop(form.get("code"), None)
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if not asked or asked["code_challenge"] != base64.urlsafe_b64encode(digest).decode().rstrip("="):
            return {"error": "bad_verification_code"}
        if form.get("redirect_uri") != asked["redirect_uri"]:
            return {"error": "redirect_uri_mismatch"}
        token = f"gho_{secrets.token_hex(18)}"
        self.tokens[token] = 0
        return {"access_token": token, "scope": asked["scope"], "token_type": "bearer"}

    def _profile(self, headers):
        token = headers.get("authorization", "").removeprefix("Bearer ")
        if not headers.get("user-agent"):
            return httpx.Response(403, text="A User-Agent is required.")
        if token not in self.tokens:
            return httpx.Response(401, json={"message": "Bad credentials"})
        self.tokens[token] += 1
        return httpx.Response(200, json=self.user | {"email": "profile@example.com", "name": "Profile Name"})
