"""Adding the other identity to an account. Accounts never merge."""

from hermit.accounts.accounts import IDENTITY_ATTRIBUTES, Provider
from hermit.accounts.calls import retrying
from hermit.errors import Conflict, NotFound
from hermit.runtime import Runtime
from hermit.signin.addresses import public_key_of
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Put, Update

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
