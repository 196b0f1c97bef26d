"""What an operator can do from the command line: make accounts and keys, grant credit, and sign in."""

from hermit.accounts.accounts import Account, find_account
from hermit.accounts.credentials import Scope
from hermit.admin.users import named_account, operator_name
from hermit.amounts import parse_credits
from hermit.api_keys import issue_key
from hermit.credit.ledger import add_credit
from hermit.errors import Conflict, InvalidRequest
from hermit.runtime import Runtime
from hermit.signin.addresses import public_key_of
from hermit.signin.identities import link_identity
from hermit.signin.new_accounts import find_or_create_account
from hermit.signin.operator_links import create_signin_link
from hermit.times import MINUTE


def make_key(
    runtime: Runtime, name: str, scope: Scope = "write", wallet: str | None = None, minutes: int | None = None
) -> str:
    """Makes the account too, if it is new. `minutes` is how long the key lasts."""
    subject = operator_name(name)
    if wallet is not None:
        # Checked first, so that a refusal leaves no account behind.
        public_key_of(wallet)
        holder = find_account(runtime.reads(), "wallet", wallet)
        if holder and holder.operator_name != subject:
            raise Conflict(f"That wallet already belongs to the account {holder.display_name}.")
    account = _enabled(find_or_create_account(runtime, "operator", subject, name), name)
    if wallet is not None:
        link_identity(runtime, account.id, "wallet", wallet)
    ends = minutes and runtime.clock() + minutes * MINUTE
    return issue_key(runtime, account.id, "Made by the operator", scope, expires_at=ends).secret


def grant_credit(runtime: Runtime, name: str, credits: str) -> int:
    """Returns the amount."""
    try:
        amount = parse_credits(credits)
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    if not amount:
        raise InvalidRequest("Grant more than 0 credits.")
    runtime.table.commit(add_credit(named_account(runtime, name).id, amount, "grant", runtime.clock()))
    return amount


def make_signin_link(runtime: Runtime, name: str) -> str:
    if not (account := find_account(runtime.reads(), "operator", operator_name(name))):
        named_account(runtime, name)  # Raises if there is no such account at all.
        raise InvalidRequest(
            f"A sign-in link needs the name that an operator gave the account, and {name} is not one."
        )
    return create_signin_link(runtime, _enabled(account, name).id)


def _enabled(account: Account, name: str) -> Account:
    if account.disabled:
        raise Conflict(f"The account {name} is disabled. `hermit admin enable {name}` undoes that.")
    return account
