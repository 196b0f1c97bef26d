"""API keys and connected apps. Every route here needs an admin key."""

from typing import Annotated, Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router
from pydantic import ConfigDict, Field

from hermit import api_keys
from hermit.accounts.credentials import SCOPES, Credential
from hermit.times import rfc3339

from ..common.api import Shape, answers, current_call, no_content, respond
from ..common.validation import AtMost
from .shapes import Expires, Time

router = Router()

Scope = Annotated[str, Field(json_schema_extra={"enum": list(SCOPES)})]


class KeyRequest(Shape):
    # A misspelt limit must not give a key that has none.
    model_config = ConfigDict(extra="forbid")

    name: str
    scope: Scope = "write"
    projects: Annotated[list[str] | None, AtMost(api_keys.MAX_PROJECTS_PER_KEY)] = Field(
        None, description="Names of existing projects. All, if left out."
    )
    expires: Expires | None = None


class ConnectedApp(Shape):
    id: str
    name: str
    scope: Scope
    created_at: Time
    last_used_at: Time | None


class ApiKey(ConnectedApp):
    projects: list[str] | None = Field(description="Those of its projects that still exist, or null for all.")
    expires_at: Time | None


class CreatedKey(Shape):
    """The new key. Its secret is never shown again."""

    key: ApiKey
    secret: str


class ApiKeys(Shape):
    """Your keys, newest first."""

    keys: list[ApiKey]


class ConnectedApps(Shape):
    """The apps that you have allowed, newest first."""

    apps: list[ConnectedApp]


@router.post("/keys", summary="Create an API key (admin)", responses=answers(CreatedKey, 201))
def create_key(body: KeyRequest) -> Response[Any]:
    new = api_keys.create_key(current_call(), body.name, body.scope, body.projects, body.expires)
    return respond(CreatedKey(key=_key(new.credential), secret=new.secret), 201)


@router.get("/keys", summary="List API keys (admin)", responses=answers(ApiKeys))
def get_keys() -> Response[Any]:
    return respond(ApiKeys(keys=[_key(key) for key in api_keys.list_keys(current_call())]))


@router.delete("/keys/<id>", summary="Revoke an API key (admin)", responses=answers(None))
def revoke_key(id: str) -> Response[Any]:
    api_keys.revoke_key(current_call(), id)
    return no_content()


@router.get("/apps", summary="List connected apps (admin)", responses=answers(ConnectedApps))
def get_apps() -> Response[Any]:
    return respond(
        ConnectedApps(apps=[ConnectedApp(**_facts(app)) for app in api_keys.list_apps(current_call())])
    )


@router.delete("/apps/<id>", summary="Disconnect an app (admin)", responses=answers(None))
def revoke_app(id: str) -> Response[Any]:
    api_keys.revoke_app(current_call(), id)
    return no_content()


def _key(key: Credential) -> ApiKey:
    projects = api_keys.project_names(current_call(), key)
    return ApiKey(**_facts(key), projects=projects, expires_at=_time(key.expires_at))


def _facts(credential: Credential) -> dict[str, Any]:
    return {
        "id": credential.id,
        "name": credential.name,
        "scope": credential.scope,
        "created_at": rfc3339(credential.created_at),
        "last_used_at": _time(credential.last_used_at),
    }


def _time(moment: int | None) -> str | None:
    return None if moment is None else rfc3339(moment)
