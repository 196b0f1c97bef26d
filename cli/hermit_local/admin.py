"""What `hermit admin` and `hermit invoke` ask for, carried out by whichever process owns the data."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hermit.admin import operator
from hermit.errors import HermitError
from hermit_local.backups import save_backup
from hermit_local.folder import Folder
from hermit_local.gateway import Event
from hermit_local.stack import Stack

ACCOUNT_ORDERS: dict[str, Callable[..., Any]] = {
    "key": operator.make_key,
    "grant": operator.grant_credit,
    "login": operator.make_signin_link,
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
