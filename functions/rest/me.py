"""Who the caller is, and their credit."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.amounts import as_credits
from hermit.credit.balance import Credit
from hermit.credit.charging import own_credit

from ..common.api import Shape, answers, current_call, respond

router = Router()


class AccountSummary(Shape):
    id: str
    login: str | None
    wallet: str | None


class CreditLeft(Shape):
    free: float
    burned: float
    total: float

    @classmethod
    def of(cls, credit: Credit) -> "CreditLeft":
        free, burned = as_credits(credit.free_left), as_credits(credit.burned)
        return cls(free=free, burned=burned, total=as_credits(credit.balance))


class MonthUsage(Shape):
    reads: int
    writes: int


class Me(Shape):
    """Your account, its credit and this month's usage."""

    account: AccountSummary
    credit: CreditLeft
    usage: MonthUsage
    metering: bool = Field(
        True,
        description="Given only when false: nothing is charged, so `credit` means nothing.",
        exclude_if=bool,
    )


@router.get("/me", summary="Your account and credit", responses=answers(Me))
def get_me() -> Response[Any]:
    call = current_call()
    account, credit = call.account, own_credit(call)
    return respond(
        Me(
            account=AccountSummary(id=account.id, login=account.login, wallet=account.wallet),
            credit=CreditLeft.of(credit),
            usage=MonthUsage(reads=credit.reads, writes=credit.writes),
            metering=call.runtime.settings.metering,
        )
    )
