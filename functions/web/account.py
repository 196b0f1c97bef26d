"""The account: its identities, and deleting it."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.admin.account_deletion import delete_account
from hermit.signin.browser import sign_out

from .request import current_visit
from .responses import Page, confirmation, or_back_to, pages, show

router = Router()


@router.get("/app/account")
def account() -> Page:
    return show("account/account.html")


@router.post("/app/account/delete")
@or_back_to(account)
def delete() -> Page:
    if question := confirmation(
        "Delete your account?",
        "Your personal projects, keys, connected apps and all remaining credit are erased. What you wrote "
        "in a team's projects stays with the team. This cannot be undone.",
        "Delete account",
        back="/app/account",
        phrase="delete my account",
    ):
        return question
    visit = current_visit()
    delete_account(visit.call)
    return pages.page("account/deleted.html", cookies=[sign_out(visit.call.runtime, visit.event)])
