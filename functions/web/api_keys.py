"""API keys and connected apps."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.accounts.credentials import Credential
from hermit.api_keys import NewKey, create_key, list_apps, list_keys, revoke_app, revoke_key
from hermit.errors import InvalidRequest
from hermit.projects.lifecycle import list_projects
from hermit.times import DAY, rfc3339

from .request import current_call, current_visit
from .responses import Page, confirmation, done, or_back_to, show

router = Router()

_LIFETIMES = {"30": 30 * DAY, "90": 90 * DAY, "365": 365 * DAY}


@router.get("/app/keys")
def keys() -> Page:
    return _show_keys(None)


@router.get("/app/keys/new")
def new_key() -> Page:
    return show("keys/new.html", projects=list_projects(current_call()), lifetimes=_LIFETIMES)


@router.post("/app/keys")
@or_back_to(new_key)
def create() -> Page:
    """Answered with the page itself: the secret exists only now, and must not travel in an address."""
    call, form = current_call(), current_visit().form
    projects = form.all("project") if form["reach"] == "some" else None
    lifetime = _LIFETIMES.get(form["days"])
    if form["days"] and not lifetime:
        raise InvalidRequest("Choose when the key expires from the list.")
    expires = rfc3339(call.now + lifetime) if lifetime else None
    return _show_keys(create_key(call, form["name"], form["scope"], projects, expires))


@router.post("/app/keys/<key_id>/revoke")
@or_back_to(lambda key_id: keys())
def revoke(key_id: str) -> Page:
    if question := confirmation(
        "Revoke this key?",
        "Whatever uses it is refused from its next request. This cannot be undone.",
        "Revoke key",
        back="/app/keys",
        quote=_name_of(key_id, list_keys(current_call())),
    ):
        return question
    revoke_key(current_call(), key_id)
    return done("/app/keys", "key-revoked")


@router.post("/app/connected/<app_id>/revoke")
@or_back_to(lambda app_id: keys())
def disconnect(app_id: str) -> Page:
    if question := confirmation(
        "Disconnect this app?",
        "It loses access to your memory at once, until you allow it again. What it saved stays.",
        "Disconnect",
        back="/app/keys",
        quote=_name_of(app_id, list_apps(current_call())),
    ):
        return question
    revoke_app(current_call(), app_id)
    return done("/app/keys", "disconnected")


def _show_keys(created: NewKey | None) -> Page:
    call = current_call()
    names = {project.id: project.ref for project in list_projects(call)}
    return show("keys/list.html", keys=list_keys(call), apps=list_apps(call), names=names, created=created)


def _name_of(credential_id: str, credentials: list[Credential]) -> str:
    return next((credential.name for credential in credentials if credential.id == credential_id), "")
