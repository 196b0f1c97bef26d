"""Templates in, responses out, each with the headers that keep a page to its own origin."""

import re
from collections.abc import Sequence
from pathlib import Path

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.shared.cookies import Cookie
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from hermit import runtime
from hermit.amounts import format_credits
from hermit.errors import HermitError

from .assets import image_url, static_url
from .icons import icon

# Our own images are data: URLs, and so are the icons that wallets announce.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_HEADINGS = {
    401: "Please sign in again",
    402: "Out of credit",
    403: "That is not allowed",
    404: "Nothing here",
    429: "One moment",
    500: "Something went wrong",
    503: "Hermit is busy",
}


class Pages:
    def __init__(self, *folders: Path) -> None:
        self.environment = Environment(
            loader=FileSystemLoader([*folders, Path(__file__).parent / "templates"]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.environment.globals.update(static=static_url, image=image_url, icon=icon)
        self.environment.filters.update(credits=format_credits, with_code=_with_code)

    def page(
        self,
        template: str,
        /,
        *,
        status: int = 200,
        leads_away: bool = False,
        cookies: Sequence[Cookie] = (),
        **values: object,
    ) -> Response[str]:
        """`leads_away` is for a page whose form is answered with a redirect to another site."""
        html = self.environment.get_template(template).render(settings=runtime.current().settings, **values)
        return Response(status, "text/html; charset=utf-8", html, security_headers(leads_away), list(cookies))

    def refusal(self, error: HermitError) -> Response[str]:
        heading = _HEADINGS.get(error.status, "That did not work")
        response = self.page("refusal.html", status=error.status, heading=heading, message=error.message)
        if error.retry_after:
            response.headers["Retry-After"] = str(error.retry_after)
        return response


def redirect(location: str, *, cookies: Sequence[Cookie] = ()) -> Response[str]:
    return Response(303, "text/plain", "", security_headers() | {"Location": location}, list(cookies))


def security_headers(leads_away: bool = False) -> dict[str, str]:
    # Browsers hold every later redirect to `form-action` too, so no list of origins would be enough.
    policy = _POLICY if leads_away else f"{_POLICY}; form-action 'self'"
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        # Not `no-referrer`, under which a browser sends `Origin: null` with our own forms.
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
    }
    if runtime.current().settings.url.startswith("https:"):
        headers["Strict-Transport-Security"] = "max-age=31536000"
    return headers


def _with_code(text: str) -> Markup:
    """Memories and refusals are also read in terminals, so they put code between backticks."""
    parts = enumerate(_CODE.split(text))
    return Markup().join(Markup("<code>{}</code>").format(part) if odd % 2 else part for odd, part in parts)
