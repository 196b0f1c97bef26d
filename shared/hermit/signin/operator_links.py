"""Single-use sign-in links, which an operator hands out.

Opening one only shows a page. That page's POST uses it up, so a prefetch or a chat preview does not.
"""

from hermit.accounts.accounts import DISABLED, Account, load_account
from hermit.accounts.credentials import expiry, has_expired
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.errors import Forbidden, NotFound, Unauthorized
from hermit.runtime import Runtime
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, ConditionCheck, Delete, Put
from hermit.storage.table import ConditionFailed
from hermit.times import MINUTE

PATH = "/auth/enter"
LIFETIME = 30 * MINUTE


def create_signin_link(runtime: Runtime, account_id: str) -> str:
    token = new_token("link")
    link = {"account": account_id} | expiry(runtime.clock() + LIFETIME)
    try:
        runtime.table.commit(
            [ConditionCheck(keys.account(account_id)), Put(keys.token(hash_token(token)), link, ABSENT)]
        )
    except ConditionFailed:
        raise NotFound("There is no such account.") from None
    return f"{runtime.settings.url}{PATH}?token={token}"


def account_of_link(runtime: Runtime, token: str) -> Account:
    reads = runtime.reads()
    link = reads.get(keys.token(hash_token(token))) if has_use(token, "link") else None
    if link and not has_expired(link, runtime.clock()) and (account := load_account(reads, link["account"])):
        if account.disabled:
            raise Forbidden(DISABLED)
        return account
    raise _dead()


def use_link(runtime: Runtime, token: str) -> Account:
    account = account_of_link(runtime, token)
    try:
        runtime.table.commit([Delete(keys.token(hash_token(token)), PRESENT)])
    except ConditionFailed:
        raise _dead() from None
    return account


def _dead() -> Unauthorized:
    return Unauthorized(
        f"This sign-in link has been used or has expired. It works once, for {LIFETIME // MINUTE} minutes. "
        "Whoever runs this Hermit can make another with `hermit admin login NAME`."
    )
