"""Giving the command line its key, once a signed-in person has agreed in their browser.

The browser carries a code back to a loopback port, or shows it. The code works once, and only with the
verifier that never left the command line. So a link that a stranger sends to someone gives the stranger
nothing, as it would if the command line could simply poll for the answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from hermit.accounts.accounts import load_account
from hermit.accounts.calls import Call
from hermit.accounts.credentials import MAX_NAME_LENGTH, Scope, clean_credential_name, expiry, has_expired
from hermit.accounts.tokens import has_use, hash_token, new_token
from hermit.api_keys import issue_key
from hermit.errors import InvalidRequest, Unauthorized
from hermit.runtime import Runtime
from hermit.signin import pkce
from hermit.storage import keys
from hermit.storage.actions import ABSENT, PRESENT, Delete, Put
from hermit.storage.table import ConditionFailed
from hermit.teams.guests import token_in
from hermit.teams.invites import accept_invite
from hermit.times import MINUTE

PATH = "/auth/terminal"
CODE_LIFETIME = 5 * MINUTE
# The lasting key is the agents', so it is a write key. A person manages a team with one that soon lapses.
ADMIN_LIFETIME = 15 * MINUTE

_USE = "cli"
_NAME = "Command line on {}"


@dataclass(frozen=True)
class Asking:
    machine: str
    challenge: str
    scope: Scope
    port: int | None
    """None where the browser is on another machine, and the person pastes the code."""
    invite: str

    @classmethod
    def read(cls, given: Mapping[str, str]) -> "Asking":
        machine = clean_credential_name(given.get("machine", ""))[: MAX_NAME_LENGTH - len(_NAME)]
        challenge, port = given.get("challenge", ""), given.get("port", "")
        is_port = port.isascii() and port.isdecimal() and len(port) <= 5 and 1024 <= int(port) <= 65535
        if not (machine and pkce.is_challenge(challenge) and (is_port or not port)):
            raise InvalidRequest("This link is not whole. Open the one that the command printed.")
        scope: Scope = "admin" if given.get("scope") == "admin" else "write"
        return cls(machine, challenge, scope, int(port) if port else None, token_in(given.get("invite", "")))

    @property
    def page(self) -> str:
        return f"{PATH}?{urlencode({name: value for name, value in vars(self).items() if value})}"

    def way_back(self, **answer: str) -> str:
        return f"http://127.0.0.1:{self.port}/{self.challenge}?{urlencode(answer)}"


def allow(call: Call, asking: Asking) -> str:
    """Joins the team, if there is an invite, and returns the code."""
    call.require("admin")
    if asking.invite:
        accept_invite(call, asking.invite)
    code = new_token(_USE)
    granted = {"account": call.account.id, "challenge": asking.challenge, "scope": asking.scope}
    granted["name"] = _NAME.format(asking.machine)
    call.commit([Put(keys.token(hash_token(code)), granted | expiry(call.now + CODE_LIFETIME), ABSENT)])
    return code


def exchange(runtime: Runtime, code: str, verifier: str) -> str:
    reads, key, now = runtime.reads(), keys.token(hash_token(code)), runtime.clock()
    dead = Unauthorized("That code is wrong, used or expired. Run the command again.")
    granted = reads.get(key) if has_use(code, _USE) else None
    if not granted or has_expired(granted, now) or not pkce.answers(granted["challenge"], verifier):
        raise dead
    if not (account := load_account(reads, granted["account"])) or account.disabled:
        raise dead
    try:
        runtime.table.commit([Delete(key, PRESENT)])
        ends = now + ADMIN_LIFETIME if granted["scope"] == "admin" else None
        return issue_key(runtime, account.id, granted["name"], granted["scope"], expires_at=ends).secret
    except ConditionFailed:
        raise dead from None
