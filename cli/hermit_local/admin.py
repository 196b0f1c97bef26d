"""What `hermit admin` and `hermit invoke` ask for, carried out by whichever process owns the data."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hermit.accounts.credentials import Credential
from hermit.admin import operator, users
from hermit.amounts import as_credits
from hermit.errors import HermitError
from hermit.runtime import Runtime
from hermit.times import rfc3339
from hermit_local.backups import save_backup
from hermit_local.folder import Folder
from hermit_local.gateway import Event
from hermit_local.stack import Stack


def _users(runtime: Runtime) -> list[dict[str, Any]]:
    return [_user(runtime, user) for user in users.list_users(runtime)]


def _set_disabled(runtime: Runtime, name: str, disabled: bool) -> dict[str, Any]:
    return _user(runtime, users.set_disabled(runtime, name, disabled))


def _keys(runtime: Runtime, name: str) -> list[dict[str, Any]]:
    return list(map(_key, users.list_keys_of(runtime, name)))


def _revoke(runtime: Runtime, name: str, key_id: str | None) -> list[dict[str, Any]]:
    return list(map(_key, users.revoke_keys_of(runtime, name, key_id)))


# Each answer is plain JSON, as it may have to cross the control socket.
ACCOUNT_ORDERS: dict[str, Callable[..., Any]] = {
    "key": operator.make_key,
    "grant": operator.grant_credit,
    "login": operator.make_signin_link,
    "users": _users,
    "set_disabled": _set_disabled,
    "promote": users.make_owner,
    "keys": _keys,
    "revoke": _revoke,
}
# The others would find nothing in a new folder, so there a mistyped path is more likely.
MAY_START_A_FOLDER = ("key", "invoke")


def carry_out(folder: Folder, stack: Stack, order: str, arguments: dict[str, Any]) -> Any:
    if order == "invoke":
        return _invoke(stack, **arguments)
    if order == "backup":
        return save_backup(folder, stack.database, Path(arguments["archive"]))
    return ACCOUNT_ORDERS[order](stack.runtime, **arguments)


def _invoke(stack: Stack, function: str, event: Event) -> Any:
    if function not in stack.template.functions:
        raise HermitError(
            f"There is no function {function}. Choose from {', '.join(stack.template.functions)}."
        )
    try:
        return stack.invoke(function, event)
    except Exception as error:
        raised = traceback.format_exception_only(error)[-1].strip()
        raise HermitError(f"{function} failed on this event: {raised}") from None


def _user(runtime: Runtime, user: users.User) -> dict[str, Any]:
    account = user.account
    return {
        "id": account.id,
        "name": account.display_name,
        "operatorName": account.operator_name,
        "githubId": account.github_id,
        "wallet": account.wallet,
        "createdAt": rfc3339(account.created_at),
        "disabled": account.disabled,
        "projects": len(account.projects),
        "teams": sorted(account.teams),
        "paysFor": user.pays_for,
        "reads": user.credit.reads,
        "writes": user.credit.writes,
        "teamReads": user.in_teams.reads,
        "teamWrites": user.in_teams.writes,
        "credit": as_credits(user.credit.balance) if runtime.settings.metering else None,
    }


def _key(key: Credential) -> dict[str, Any]:
    times = {"createdAt": key.created_at, "lastUsedAt": key.last_used_at, "expiresAt": key.expires_at}
    described = {"id": key.id, "name": key.name, "scope": key.scope, "limited": key.projects is not None}
    return described | {name: moment and rfc3339(moment) for name, moment in times.items()}
