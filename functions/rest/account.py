"""The credit statement, and deleting the account."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router
from pydantic import Field

from hermit.admin.account_deletion import delete_account
from hermit.amounts import as_credits
from hermit.credit.ledger import Entry, EntryKind
from hermit.credit.statement import statement
from hermit.times import rfc3339

from ..common.api import Shape, answers, current_call, no_content, respond
from .me import CreditLeft, MonthUsage
from .shapes import Time

router = Router()


class MonthSpending(MonthUsage):
    month: str
    spent: float


class LedgerLine(Shape):
    kind: EntryKind
    credits: float = Field(description="Below zero for usage, and for free credit that lapsed.")
    at: Time
    month: str
    signature: str | None

    @classmethod
    def of(cls, line: Entry) -> "LedgerLine":
        credits, at = as_credits(line.amount), rfc3339(line.at)
        return cls(kind=line.kind, credits=credits, at=at, month=line.month, signature=line.signature)


class Statement(Shape):
    """Your credit, your usage by month and the latest lines of your ledger, newest first."""

    credit: CreditLeft
    allowance: float
    renews_at: Time
    months: list[MonthSpending]
    ledger: list[LedgerLine]


@router.get("/credit", summary="Your credit and its ledger", responses=answers(Statement))
def get_statement() -> Response[Any]:
    found = statement(current_call())
    months = [
        MonthSpending(month=one.month, reads=one.reads, writes=one.writes, spent=as_credits(one.spent))
        for one in found.months
    ]
    return respond(
        Statement(
            credit=CreditLeft.of(found.credit),
            allowance=as_credits(found.allowance),
            renews_at=rfc3339(found.renews_at),
            months=months,
            ledger=[LedgerLine.of(line) for line in found.ledger],
        )
    )


@router.delete("/me", summary="Delete your account, its projects and its credit", responses=answers(None))
def delete_me() -> Response[Any]:
    delete_account(current_call())
    return no_content()
