"""The JSON calls with which a wallet signs in or is linked."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.accounts.accounts import Account
from hermit.errors import InvalidRequest
from hermit.signin import browser, wallet
from hermit.signin.admission import admit, require_allowed
from hermit.signin.identities import link_identity
from hermit.signin.throttle import source_of

from . import wire

router = Router()


@router.post("/auth/wallet/challenge")
def signin_challenge() -> Response[str]:
    wire.limit_rate("challenge")
    [address] = _strings("address")
    return _challenge(address)


@router.post("/auth/wallet/verify")
def sign_in() -> Response[str]:
    instance = runtime.current()
    wire.limit_rate("verify")
    # Another site could otherwise sign this browser in to an account of its own.
    browser.check_origin(instance.settings, wire.event())
    address, message, signature = _strings("address", "message", "signature")
    challenge = wallet.check_proof(instance, address, message, signature)
    require_allowed(instance, "wallet", address)  # First, so that a stranger leaves no used nonce behind.
    wallet.use_up(instance, challenge)
    account = admit(instance, "wallet", address, source_of(wire.event()))
    return wire.json_response(_shown(account, address), cookies=[browser.sign_in(instance, account.id)])


@router.post("/auth/wallet/link/challenge")
def linking_challenge() -> Response[str]:
    [address] = _strings("address")
    return _challenge(address, _signed_in_account().id)


@router.post("/auth/wallet/link/verify")
def link() -> Response[str]:
    instance, account = runtime.current(), _signed_in_account()
    address, message, signature = _strings("address", "message", "signature")
    wallet.use_up(instance, wallet.check_proof(instance, address, message, signature, account.id))
    link_identity(instance, account.id, "wallet", address)
    return wire.json_response(_shown(account, address))


def _challenge(address: str, linking_to: str | None = None) -> Response[str]:
    challenge = wallet.issue_challenge(runtime.current(), address, linking_to)
    return wire.json_response({"message": challenge.message, "input": challenge.fields})


def _signed_in_account() -> Account:
    call = browser.browser_call(runtime.current(), wire.event())
    browser.check_csrf(call.runtime, wire.event(), *_strings("csrf"))
    return call.account


def _strings(*names: str) -> list[str]:
    body = wire.json_body()
    for name in names:
        if not isinstance(body, dict) or not isinstance(body.get(name), str):
            raise InvalidRequest(f"The body must be a JSON object with `{name}` as a string.")
    return [body[name] for name in names]


def _shown(account: Account, address: str) -> dict[str, Any]:
    return {"account": {"id": account.id, "login": account.login, "wallet": address}}
