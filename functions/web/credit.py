"""The Credit page. Its burns are prepared and claimed by the burns function, from a script."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.burns.claims import list_claims
from hermit.credit.statement import Usage, statement

from .request import current_call
from .responses import Page, show

router = Router()

_MONTHS_CHARTED = 12
_CLAIMS_SHOWN = 20


@router.get("/app/credit")
def credit() -> Page:
    call = current_call()
    current = statement(call)
    claims = list_claims(call) if call.runtime.settings.burning_is_on else []
    return show(
        "account/credit.html",
        statement=current,
        months=_unbroken(current.months),
        claims=[claim for claim in claims if claim.status != "credited"][:_CLAIMS_SHOWN],
        states={claim.signature: "checking" if claim.is_being_checked else claim.status for claim in claims},
    )


def _unbroken(months: list[Usage]) -> list[Usage]:
    """The last year, oldest first. The statement leaves out months in which nothing was used."""
    used = {usage.month: usage for usage in months}
    year, month = map(int, months[0].month.split("-"))
    end = year * 12 + month
    names = (f"{number // 12}-{number % 12 + 1:02}" for number in range(end - _MONTHS_CHARTED, end))
    return [used.get(name, Usage(name, 0, 0)) for name in names]
