"""The JSON calls with which a wallet signs in or is linked."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router
from pydantic import BaseModel, ConfigDict, Field

from hermit import gateway, runtime
from hermit.accounts.accounts import Account
from hermit.gateway import Event, Reply
from hermit.signin import browser, wallet
from hermit.signin.admission import admit, require_allowed
from hermit.signin.identities import link_identity
from hermit.signin.throttle import source_of, throttle

from ..common.bodies import JsonResolver
from . import wire

PREFIX = "/auth/wallet/"

router = Router()


class _Address(BaseModel):
    model_config = ConfigDict(defer_build=True)

    address: str
    # Only linking needs it, as only that acts for a browser that is signed in.
    csrf: str | None = None


class _Proof(_Address):
    message: str
    signature: str
    application: str | None = Field(None, alias="applicationDomain")
    # Where sign-up is closed, an invite's link or token admits a newcomer.
    invite: str = ""

    def check(self, linking_to: str | None = None) -> wallet.Challenge:
        return wallet.check_proof(
            runtime.current(), self.address, self.message, self.signature, linking_to, self.application
        )


@router.post(PREFIX + "challenge")
def signin_challenge(body: _Address) -> Response[Any]:
    return _challenge(body.address)


@router.post(PREFIX + "verify")
def sign_in(body: _Proof) -> Response[Any]:
    instance = runtime.current()
    # Another site could otherwise sign this browser in to an account of its own.
    browser.check_origin(instance.settings, wire.event())
    challenge = body.check()
    # First, so that a stranger leaves no used nonce.
    require_allowed(instance, "wallet", body.address, body.invite)
    wallet.use_up(instance, challenge)
    account = admit(instance, "wallet", body.address, source_of(wire.event()), invite=body.invite)
    return wire.json_response(_shown(account, body.address), cookies=[wire.sign_in(account.id)])


@router.post(PREFIX + "link/challenge")
def linking_challenge(body: _Address) -> Response[Any]:
    return _challenge(body.address, _signed_in_account(body.csrf).id)


@router.post(PREFIX + "link/verify")
def link(body: _Proof) -> Response[Any]:
    instance, account = runtime.current(), _signed_in_account(body.csrf)
    wallet.use_up(instance, body.check(account.id))
    link_identity(instance, account.id, "wallet", body.address)
    return wire.json_response(_shown(account, body.address))


_resolver = JsonResolver(router, max_body_bytes=wire.MAX_BODY_BYTES)


def handle(event: Event) -> Reply:
    instance, action = runtime.current(), event["rawPath"].removeprefix(PREFIX).rstrip("/")
    try:
        # Before the body is read. Linking is counted on the browser's sign-in instead.
        if action in ("challenge", "verify"):
            throttle(instance, action, source_of(event))
        return _resolver.resolve(event, None)
    except Exception as error:
        return gateway.error_reply(error, instance.settings)


def _challenge(address: str, linking_to: str | None = None) -> Response[str]:
    challenge = wallet.issue_challenge(runtime.current(), address, linking_to)
    return wire.json_response({"message": challenge.message, "input": challenge.fields})


def _signed_in_account(csrf: str | None) -> Account:
    call = browser.browser_call(runtime.current(), wire.event())
    browser.check_csrf(call.runtime, wire.event(), csrf)
    return call.account


def _shown(account: Account, address: str) -> dict[str, Any]:
    return {"account": {"id": account.id, "login": account.login, "wallet": address}}
