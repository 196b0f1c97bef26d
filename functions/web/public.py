"""The pages that need no sign-in."""

from aws_lambda_powertools.event_handler.router import Router

from hermit import runtime
from hermit.errors import NotFound
from hermit.storage.health import is_reachable

from ..common.pages.assets import static_file
from .responses import Page, pages

router = Router()


@router.get("/")
def landing() -> Page:
    return pages.page("public/landing.html")


@router.get("/docs")
def docs() -> Page:
    return pages.page("public/docs.html")


@router.get("/privacy")
def privacy() -> Page:
    return pages.page("public/privacy.html")


@router.get("/token")
def token() -> Page:
    if not runtime.current().settings.burning_is_on:
        raise NotFound("This Hermit does not use a token.")
    return pages.page("public/token.html")


@router.get("/status")
def status() -> Page:
    instance = runtime.current()
    is_up = is_reachable(instance.table)
    return pages.page("public/status.html", status=200 if is_up else 503, is_up=is_up, now=instance.clock())


@router.get("/robots.txt")
def robots() -> Page:
    return Page(200, "text/plain", "User-agent: *\nDisallow: /app\nDisallow: /auth\nDisallow: /oauth\n")


@router.get("/static/<name>")
@router.get("/static/<fingerprint>/<name>")
def static(name: str, fingerprint: str | None = None) -> Page:
    return static_file(name, fingerprint)
