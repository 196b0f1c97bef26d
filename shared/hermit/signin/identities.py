"""Adding an identity to an account, and taking one away. Accounts never merge."""

from hermit.accounts.accounts import IDENTITY_ATTRIBUTES, Provider
from hermit.accounts.calls import Call, retrying
from hermit.credit.allowance import mark_allowance_left, opening_allowance
from hermit.credit.charging import own_credit
from hermit.errors import Conflict, NotFound
from hermit.runtime import Runtime
from hermit.signin.addresses import public_key_of
from hermit.signin.browser import sign_out_others
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Delete, Put, Update

_NOUNS: dict[Provider, str] = {"github": "GitHub account", "wallet": "wallet", "operator": "name"}


def link_identity(
    runtime: Runtime, account_id: str, provider: Provider, subject: str, login: str | None = None
) -> None:
    """The caller has seen proof of the identity. Linking what is already linked changes nothing."""
    if provider == "wallet":
        public_key_of(subject)
    reads, attribute, noun = runtime.reads(), IDENTITY_ATTRIBUTES[provider], _NOUNS[provider]
    account_key, identity_key = keys.account(account_id), keys.identity(provider, subject)

    def attempt() -> None:
        account, identity = reads.get_many([account_key, identity_key])
        if account is None:
            raise NotFound("There is no such account.")
        if account.get(attribute) == subject:
            return
        if identity:
            raise Conflict(
                f"That {noun} already has its own Hermit account, and accounts are never merged. "
                "Sign in with it instead, or link another.",
                code="identity_taken",
            )
        if attribute in account:
            raise Conflict(
                f"This account already has a {noun}, and can have only one.", code="already_linked"
            )
        change = f"SET #{attribute} = :subject" + (", #login = :login" if login else "")
        still_unlinked = f"{PRESENT} AND attribute_not_exists(#{attribute})"
        runtime.table.commit(
            [
                Put(identity_key, {"account": account_id}, ABSENT),
                Update(account_key, change, still_unlinked, {"subject": subject, "login": login}),
            ]
        )

    retrying(runtime, reads, attempt)


def can_unlink(call: Call, provider: Provider) -> bool:
    return _other_way_in(call, provider) is not None


def unlink_identity(call: Call, provider: Provider) -> None:
    """Other browsers are signed out, since any of them may have been opened with the identity."""
    call.require("admin")
    attribute, key = IDENTITY_ATTRIBUTES[provider], keys.account(call.account.id)

    def attempt() -> None:
        if not (subject := (call.reads.get(key) or {}).get(attribute)):
            raise NotFound(f"This account has no {_NOUNS[provider]}.")
        if not (other := _other_way_in(call, provider)):
            raise Conflict(
                f"This {_NOUNS[provider]} is the only way to sign in to this account. Link another first.",
                code="last_identity",
            )
        change, name = f"REMOVE #{attribute}", call.account.operator_name
        if provider == "github":
            change = f"SET #login = :name {change}" if name else f"{change}, #login"
        both_linked = f"#{attribute} = :subject AND attribute_exists(#{IDENTITY_ATTRIBUTES[other]})"
        # Or linking and unlinking would renew the identity's free credit.
        left = min(own_credit(call).free_left, opening_allowance(call.runtime, provider, subject, call.now))
        call.commit(
            [
                Update(key, change, both_linked, {"subject": subject, "name": name}),
                Delete(keys.identity(provider, subject)),
                mark_allowance_left(provider, subject, left, call.now),
                *sign_out_others(call),
            ]
        )

    call.retrying(attempt)


def _other_way_in(call: Call, leaving: Provider) -> Provider | None:
    """One that this Hermit would accept today. An operator can make a link for an account they named."""
    account, settings = call.account, call.runtime.settings

    def admits(identity: str) -> bool:
        return account.is_guest or settings.admits(identity)

    works: dict[Provider, object] = {
        "github": account.github_id and settings.github_is_on and admits(account.github_id),
        "wallet": account.wallet and admits(account.wallet),
        "operator": account.operator_name,
    }
    return next((provider for provider in works if provider != leaving and works[provider]), None)
