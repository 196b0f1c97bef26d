"""The token and revocation endpoints."""

from dataclasses import dataclass
from typing import Any

from hermit.accounts.accounts import is_admitted
from hermit.accounts.calls import retrying
from hermit.accounts.credentials import Credential, has_expired, make_room
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.logs import logger
from hermit.oauth import rows
from hermit.oauth.clients import Caller
from hermit.oauth.protocol import InvalidClient, OAuthError, Parameters, check_resource, required, scope_text
from hermit.runtime import Runtime
from hermit.signin import pkce
from hermit.signin.throttle import throttle
from hermit.storage import keys
from hermit.storage.actions import Action
from hermit.storage.items import Item
from hermit.storage.reads import Reads
from hermit.times import DAY, SECOND

# Long, because some clients never refresh. It costs no safety: every call checks that the grant stands.
ACCESS_LIFETIME = 90 * DAY
# Each refresh starts it again, so an app that is in use is never asked to sign in twice.
REFRESH_LIFETIME = 365 * DAY
# Processes that share a stored token each refresh it when they next wake, which can be the next morning.
REFRESH_GRACE = DAY
MAX_APPS = 100

TokenReply = dict[str, Any]


def issue_tokens(runtime: Runtime, caller: Caller | None, parameters: Parameters) -> TokenReply:
    grant_type = required(parameters, "grant_type")
    exchanges = {"authorization_code": _Exchange.redeem_code, "refresh_token": _Exchange.refresh}
    if grant_type not in exchanges:
        raise OAuthError(
            "unsupported_grant_type", "`grant_type` must be authorization_code or refresh_token."
        )
    check_resource(runtime.settings, parameters)
    exchange = _Exchange(runtime, runtime.reads(), caller, parameters, runtime.clock())
    return retrying(runtime, exchange.reads, lambda: exchanges[grant_type](exchange))


def revoke_token(runtime: Runtime, caller: Caller | None, token: str) -> None:
    """RFC 7009. A refresh token takes the whole grant with it, and an unknown token is no error."""
    if has_use(token, "key"):
        raise OAuthError("unsupported_token_type", "API keys are revoked in the app, under Keys.")
    item = runtime.table.get(keys.token(hash_token(token))) if has_use(token, "at", "rt") else None
    if item and _is_callers(item, caller):
        runtime.table.commit(
            [rows.drop_token(item), *([rows.end_grant(item)] if has_use(token, "rt") else [])]
        )


@dataclass(frozen=True)
class _Exchange:
    runtime: Runtime
    reads: Reads
    caller: Caller | None
    parameters: Parameters
    now: int

    def redeem_code(self) -> TokenReply:
        if self.caller is None:
            raise InvalidClient("`client_id` is required.")
        code = self._presented("code", "code")
        # Checked before reuse, so that someone who only saw the code cannot get the grant revoked with it.
        if not pkce.answers(code["challenge"], required(self.parameters, "code_verifier")):
            raise _invalid("`code_verifier` does not match the code's challenge.")
        if self.parameters.get("redirect_uri", code["redirectUri"]) != code["redirectUri"]:
            raise _invalid("`redirect_uri` is not the one that the code was sent to.")
        if "usedAt" in code:  # RFC 6749 §4.1.2
            raise self._end_grant(code, "This code was already used, so its tokens have been revoked.")
        account_id, ends = code["account"], self.now + REFRESH_LIFETIME
        app = Credential(
            code["credential"], account_id, "app", code["name"], code["scope"], self.now, None, ends
        )
        return self._issue(
            app,
            code,
            *rows.redeem_code(code, app, self.now),
            *make_room(self.runtime.table, account_id, "app", MAX_APPS, self.now),
        )

    def refresh(self) -> TokenReply:
        """Rotates. Within the grace period a used token yields a sibling, and every sibling stays valid."""
        token = self._presented("refresh_token", "rt")
        grant = self.reads.get(rows.grant_key(token))
        if grant is None:
            raise _invalid("This app's access has been revoked. Sign in again.")
        if self.now >= token.get("usedAt", self.now) + REFRESH_GRACE:  # RFC 9700 §4.14.2
            reason = "This refresh token was replaced long ago and may have been stolen. Sign in again."
            raise self._end_grant(token, reason)
        throttle(self.runtime, "refresh", grant["id"])
        renewal = rows.use_refresh_token(token, self.now, self.now + REFRESH_LIFETIME)
        return self._issue(Credential.from_item(grant), token, *renewal)

    def _presented(self, parameter: str, use: str) -> Item:
        token = required(self.parameters, parameter)
        item = self.reads.get(keys.token(hash_token(token))) if has_use(token, use) else None
        # Another client's is answered as if it did not exist.
        if item is None or has_expired(item, self.now) or not _is_callers(item, self.caller):
            raise _invalid(f"This `{parameter}` is unknown or has expired.")
        account, _ = self.reads.get_many([keys.account(item["account"]), rows.grant_key(item)])
        if account is None or not is_admitted(self.runtime.settings, account):
            raise _invalid("The account that allowed this can no longer sign in.")
        return item

    def _issue(self, app: Credential, presented: Item, *changes: Action) -> TokenReply:
        access, refresh = new_token("at"), new_token("rt")
        holder = {"client": presented["client"], "needsSecret": bool(self.caller and self.caller.has_secret)}
        self.runtime.table.commit(
            [
                *changes,
                app.opened_by(access, self.now + ACCESS_LIFETIME, **holder),
                app.opened_by(refresh, self.now + REFRESH_LIFETIME, **holder),
            ]
        )
        return {
            "access_token": access,
            "token_type": "Bearer",
            "expires_in": ACCESS_LIFETIME // SECOND,
            "refresh_token": refresh,
            "scope": scope_text(app.scope),
        }

    def _end_grant(self, replayed: Item, reason: str) -> OAuthError:
        self.runtime.table.commit([rows.end_grant(replayed)])
        logger.warning(
            "replay ended a grant", extra={name: replayed[name] for name in ("account", "credential")}
        )
        return _invalid(reason)


def _is_callers(token: Item, caller: Caller | None) -> bool:
    """RFC 6749 §6 lets a client that has no secret leave its id out of a refresh."""
    if caller is None:
        return not token.get("needsSecret")
    return bool(token["client"] == hash_token(caller.id))


def _invalid(description: str) -> OAuthError:
    return OAuthError("invalid_grant", description)
