"""A browser's sign-in: its cookie, and the guard against requests that another site makes it send.

What a page of the app needs:

- `browser_call` for every request. On `Unauthorized`, redirect to `signin_url(this_path)`.
- `csrf_token` in a field named `csrf` of every form, and `check_csrf` on every POST.
- A form that posts to `/auth/sign-out`, with `csrf` and optionally `next`.
- A plain link to `linking_url(this_path)`: that page offers whichever of GitHub and a wallet the account
  lacks (or only the given provider), and returns to the path once it is linked.
"""

import hashlib
import hmac
import re
from collections.abc import Hashable
from urllib.parse import urlencode

from aws_lambda_powertools.shared.cookies import Cookie

from hermit.accounts.authentication import BROWSER_USES, authenticate
from hermit.accounts.calls import Call
from hermit.accounts.credentials import Credential, list_credentials, make_room, new_credential_id
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.errors import Forbidden, Unauthorized
from hermit.gateway import Event, header
from hermit.runtime import Runtime
from hermit.settings import Settings
from hermit.signin import cookies
from hermit.signin.browser_names import browser_name
from hermit.storage import keys
from hermit.storage.actions import ConditionCheck, Delete
from hermit.storage.table import ConditionFailed
from hermit.times import DAY

HOME = "/app"
LIFETIME = 30 * DAY
MAX_BROWSERS = 20
# It has to fit in a cookie while the browser is away at GitHub.
MAX_PATH_LENGTH = 3400

_COOKIE = "hermit_session"
# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks before they do.
_LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")


def browser_call(runtime: Runtime, event: Event, *, about: Hashable = None) -> Call:
    token = cookies.read_cookie(runtime.settings, event, _COOKIE)
    try:
        return authenticate(runtime, token, uses=BROWSER_USES, about=about)
    except Unauthorized:
        raise Unauthorized("You are not signed in, or your sign-in has ended. Sign in again.") from None


def optional_browser_call(runtime: Runtime, event: Event) -> Call | None:
    try:
        return browser_call(runtime, event)
    except Unauthorized:
        return None


def csrf_token(event: Event) -> str:
    """Derived from the cookie, which no other site can read. Empty when there is no cookie."""
    jar = cookies.all_cookies(event)
    token = jar.get(cookies.HOST_ONLY + _COOKIE) or jar.get(_COOKIE)
    return hmac.new(token.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest() if token else ""


def check_csrf(runtime: Runtime, event: Event, submitted: str | None) -> None:
    check_origin(runtime.settings, event)
    if not submitted or not hmac.compare_digest(
        submitted.encode(errors="replace"), csrf_token(event).encode()
    ):
        raise Forbidden("This form is out of date, so nothing was changed. Reload the page and try again.")


def check_origin(settings: Settings, event: Event) -> None:
    """Browsers name the origin of every POST. A request that names none is not a page's doing."""
    if header(event, "origin") not in (None, settings.url):
        raise Forbidden(f"This request came from another site, so it was refused. Open {settings.url}.")


def local_path(path: str | None) -> str:
    """Where to go after signing in: the path if it stays on this site, otherwise the app."""
    return path if path and len(path) <= MAX_PATH_LENGTH and _LOCAL_PATH.fullmatch(path) else HOME


def signin_url(next_path: str) -> str:
    return "/auth/sign-in?" + urlencode({"next": local_path(next_path)})


def linking_url(next_path: str, provider: str | None = None) -> str:
    return "/auth/link?" + urlencode(
        {"next": local_path(next_path)} | ({"only": provider} if provider else {})
    )


def sign_in(runtime: Runtime, account_id: str, user_agent: str = "") -> Cookie:
    now, token, name = runtime.clock(), new_token("web"), browser_name(user_agent)
    credential = Credential(
        new_credential_id(), account_id, "browser", name, "admin", now, expires_at=now + LIFETIME
    )
    try:
        runtime.table.commit(
            [
                ConditionCheck(keys.account(account_id)),
                credential.stored(),
                credential.opened_by(token, credential.expires_at),
                *make_room(runtime.table, account_id, "browser", MAX_BROWSERS, now),
            ]
        )
    except ConditionFailed:
        raise Unauthorized("This account no longer exists.") from None
    return cookies.set_cookie(runtime.settings, _COOKIE, token, LIFETIME)


def sign_out(runtime: Runtime, event: Event) -> Cookie:
    """Ends the sign-in on the server too, so a copy of the cookie is worth nothing."""
    token = cookies.read_cookie(runtime.settings, event, _COOKIE) or ""
    key = keys.token(hash_token(token))
    if has_use(token, *BROWSER_USES) and (item := runtime.table.get(key)):
        runtime.table.commit([Delete(key), Delete(keys.credential(item["account"], item["credential"]))])
    return cookies.clear_cookie(runtime.settings, _COOKIE)


def sign_out_others(call: Call) -> list[Delete]:
    browsers = list_credentials(call.runtime.table, call.account.id, "browser", call.now)
    return [Delete(browser.key) for browser in browsers if browser.id != call.credential.id]


def sign_out_all(call: Call) -> Cookie:
    call.commit([*sign_out_others(call), Delete(call.credential.key)])
    return cookies.clear_cookie(call.runtime.settings, _COOKIE)
