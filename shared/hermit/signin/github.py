"""GitHub's web flow. Its token is used once, to read the user's id and login, and is never stored."""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any
from urllib.parse import urlencode

import httpx
from aws_lambda_powertools.shared.cookies import Cookie

from hermit.errors import Forbidden, InvalidRequest, NotFound, Unavailable
from hermit.gateway import Event
from hermit.logs import logger
from hermit.loopback import is_loopback
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit.signin import cookies
from hermit.signin.pkce import challenge_of
from hermit.signin.sealing import open_text, seal_text
from hermit.times import MINUTE

CALLBACK_PATH = "/auth/github/callback"
# Long enough to find a password and a second factor.
LIFETIME = 30 * MINUTE

_COOKIE = "hermit_github"
_TIMEOUT_SECONDS = 5
_TOKEN_ERRORS = {
    "bad_verification_code": "its code had expired or was already used. Start again.",
    "unverified_user_email": "your GitHub account has no verified email address. Verify one first.",
    "incorrect_client_credentials": "this Hermit's GitHub client id or secret is wrong. Tell its operator.",
    "redirect_uri_mismatch": "this Hermit's GitHub app has another callback URL. Tell its operator.",
}


@dataclass(frozen=True)
class LoginState:
    """What the browser keeps while it is away. Only the browser that left has the state to come back with."""

    state: str
    verifier: str
    next_path: str
    linking_to: str | None
    expires_at: int


@dataclass(frozen=True)
class GitHubUser:
    id: str
    login: str


def depart(runtime: Runtime, next_path: str, linking_to: str | None = None) -> tuple[str, Cookie]:
    """Where to send the browser, and the cookie to send it with."""
    settings = runtime.settings
    if not settings.github_is_on:
        raise NotFound("GitHub sign-in is not set up on this Hermit.")
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(32)
    trip = LoginState(state, verifier, next_path, linking_to, runtime.clock() + LIFETIME)
    query = {
        "client_id": settings.github_client_id,
        "redirect_uri": settings.url + CALLBACK_PATH,
        "scope": "read:user",
        "state": state,
        "code_challenge": challenge_of(verifier),
        "code_challenge_method": "S256",
        # GitHub would otherwise send whoever is signed in there straight back, with no way to choose.
        "prompt": "select_account",
    }
    cookie = cookies.set_cookie(settings, _COOKIE, seal_text(runtime, "github", astuple(trip)), LIFETIME)
    return f"{settings.github_url}/login/oauth/authorize?{urlencode(query)}", cookie


def trip_of(runtime: Runtime, event: Event, state: str) -> LoginState:
    sealed = cookies.read_cookie(runtime.settings, event, _COOKIE)
    fields = open_text(runtime, "github", sealed) if sealed else None
    trip = LoginState(*fields) if fields else None
    if trip is None or not hmac.compare_digest(trip.state.encode(), state.encode(errors="replace")):
        raise InvalidRequest(
            "GitHub's answer does not match a sign-in that this browser started (its state is wrong). "
            "Start again, in one tab."
        )
    if trip.expires_at <= runtime.clock():
        raise InvalidRequest("This sign-in took too long and has expired. Start again.")
    return trip


def end_trip(settings: Settings) -> Cookie:
    return cookies.clear_cookie(settings, _COOKIE)


def identify(settings: Settings, trip: LoginState, answer: Mapping[str, str]) -> GitHubUser:
    """`answer` is the query that GitHub sent the browser back with."""
    # RFC 9207. What an Enterprise server calls itself is not documented, so GitHub's own name passes too.
    if answer.get("iss") not in (
        None,
        f"{settings.github_url}/login/oauth",
        "https://github.com/login/oauth",
    ):
        raise InvalidRequest("This answer names an issuer other than GitHub, so it was ignored.")
    if answer.get("error") == "access_denied":
        raise Forbidden("You cancelled at GitHub, so nothing was changed.")
    if "code" not in answer:
        raise _refused(answer.get("error"))
    headers = {"Accept": "application/json", "User-Agent": "hermit"}
    proxied = not is_loopback(settings.github_url)
    try:
        with httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS, trust_env=proxied) as http:
            token = _exchange(http, settings, answer["code"], trip.verifier)
            user = _json(
                http.get(f"{settings.github_api_url}/user", headers={"Authorization": f"Bearer {token}"})
            )
    except (httpx.HTTPError, ValueError) as error:
        logger.warning("GitHub failed", extra={"error": type(error).__name__})
        raise _unreachable() from None
    if type(user.get("id")) is not int or not isinstance(user.get("login"), str):
        raise _unreachable()
    return GitHubUser(str(user["id"]), user["login"])


def _exchange(http: httpx.Client, settings: Settings, code: str, verifier: str) -> str:
    form = {
        "client_id": settings.github_client_id,
        "client_secret": settings.github_client_secret,
        "code": code,
        "redirect_uri": settings.url + CALLBACK_PATH,
        "code_verifier": verifier,
    }
    reply = _json(http.post(f"{settings.github_url}/login/oauth/access_token", data=form))
    if "access_token" not in reply:  # GitHub reports these with status 200.
        raise _refused(reply.get("error"))
    return str(reply["access_token"])


def _json(response: httpx.Response) -> dict[str, Any]:
    body = response.raise_for_status().json()
    return body if isinstance(body, dict) else {}


def _refused(error: object) -> InvalidRequest:
    reason = _TOKEN_ERRORS.get(str(error), "it gave no reason that Hermit knows. Start again.")
    return InvalidRequest(f"GitHub refused the sign-in: {reason}")


def _unreachable() -> Unavailable:
    return Unavailable("GitHub did not answer as expected. Try again in a moment.")
