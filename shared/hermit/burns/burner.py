"""Who may burn."""

from hermit.accounts.calls import Call
from hermit.errors import Conflict, NotFound


def burning_wallet(call: Call) -> str:
    if not call.runtime.settings.burning_is_on:
        raise NotFound("Burning is off on this server. Ask its operator for credit.", code="burning_off")
    call.require("write")
    if call.account.wallet is None:
        raise Conflict(
            f"This account has no Solana wallet. Link one at {call.runtime.settings.url}/app/account",
            code="no_wallet",
        )
    return call.account.wallet
