"""Connected apps, as their user sees them."""

from hermit.accounts.api_keys import list_held, revoke_held
from hermit.accounts.calls import Call
from hermit.accounts.credentials import Credential


def list_apps(call: Call) -> list[Credential]:
    return list_held(call, "app")


def revoke_app(call: Call, app_id: str) -> None:
    """Every access and refresh token of the app stops working with its next request."""
    revoke_held(call, "app", app_id)
