"""Hermit's cookies: out of scripts' reach, and over HTTPS out of sibling domains' too."""

from aws_lambda_powertools.shared.cookies import Cookie, SameSite

from hermit.gateway import Event
from hermit.settings import Settings
from hermit.times import SECOND

# Browsers accept this prefix only from this very host, over HTTPS.
HOST_ONLY = "__Host-"


def all_cookies(event: Event) -> dict[str, str]:
    pairs = (cookie.strip().partition("=") for cookie in event.get("cookies") or ())
    return {name: value for name, _, value in pairs}


def read_cookie(settings: Settings, event: Event, name: str) -> str | None:
    return all_cookies(event).get(_full_name(settings, name))


def set_cookie(settings: Settings, name: str, value: str, lifetime: int) -> Cookie:
    return Cookie(
        _full_name(settings, name),
        value,
        path="/",
        secure=_secure(settings),
        http_only=True,
        max_age=lifetime // SECOND,
        # Not strict: apps and GitHub send the browser here from other sites.
        same_site=SameSite.LAX_MODE,
    )


def clear_cookie(settings: Settings, name: str) -> Cookie:
    return set_cookie(settings, name, "", -SECOND)


def _full_name(settings: Settings, name: str) -> str:
    return HOST_ONLY + name if _secure(settings) else name


def _secure(settings: Settings) -> bool:
    return settings.url.startswith("https://")
