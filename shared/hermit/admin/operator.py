"""What an operator can do from the command line: make accounts and keys, grant credit, and sign in."""

import re

from hermit.accounts.accounts import Account, find_account, load_account
from hermit.accounts.credentials import Scope
from hermit.amounts import parse_credits
from hermit.api_keys import issue_key
from hermit.credit.ledger import add_credit
from hermit.errors import Conflict, InvalidRequest, NotFound
from hermit.runtime import Runtime
from hermit.signin.addresses import public_key_of
from hermit.signin.identities import link_identity
from hermit.signin.new_accounts import find_or_create_account
from hermit.signin.operator_links import create_signin_link

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}")


def make_key(runtime: Runtime, name: str, scope: Scope = "write", wallet: str | None = None) -> str:
    """Makes the account too, if it is new."""
    subject = _subject(name)
    if wallet is not None:
        # Checked first, so that a refusal leaves no account behind.
        public_key_of(wallet)
        holder = find_account(runtime.reads(), "wallet", wallet)
        if holder and holder.operator_name != subject:
            raise Conflict(f"That wallet already belongs to the account {holder.display_name}.")
    account = find_or_create_account(runtime, "operator", subject, name)
    if wallet is not None:
        link_identity(runtime, account.id, "wallet", wallet)
    return issue_key(runtime, account.id, "Made by the operator", scope).secret


def grant_credit(runtime: Runtime, name: str, credits: str) -> int:
    """Returns the amount. People who signed in by themselves are named by account id, wallet or GitHub id."""
    try:
        amount = parse_credits(credits)
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    if not amount:
        raise InvalidRequest("Grant more than 0 credits.")
    reads = runtime.reads()
    if github := re.fullmatch(r"github:([0-9]{1,20})", name):
        account = find_account(reads, "github", github[1])
    else:
        account = (
            find_account(reads, "operator", _subject(name))
            or load_account(reads, name)
            or find_account(reads, "wallet", name)
        )
    runtime.table.commit(add_credit(_found(account, name).id, amount, "grant", runtime.clock()))
    return amount


def make_signin_link(runtime: Runtime, name: str) -> str:
    account = find_account(runtime.reads(), "operator", _subject(name))
    return create_signin_link(runtime, _found(account, name).id)


def _subject(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidRequest(
            "An account's name is 1 to 64 letters, digits and . _ @ + -, and starts with a letter or digit."
        )
    return name.lower()


def _found(account: Account | None, name: str) -> Account:
    if account is None:
        raise NotFound(f"There is no account named {name}. `hermit admin key NAME` makes one.")
    return account
