"""The account: its identities, its browsers, and deleting it."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.accounts.accounts import Provider
from hermit.admin.account_deletion import delete_account
from hermit.api_keys import list_held, revoke_held
from hermit.burns.watching import is_watched
from hermit.errors import NotFound
from hermit.signin.browser import sign_out, sign_out_all
from hermit.signin.identities import can_unlink, unlink_identity

from ..common.pages.rendering import redirect
from .request import current_call, current_visit
from .responses import Page, confirmation, done, or_back_to, pages, show

router = Router()

_UNLINKABLE: dict[Provider, str] = {"github": "GitHub account", "wallet": "wallet"}
_STILL_SEARCHING = (
    " Hermit is looking for a burn from this wallet, and will still credit what it finds. "
    "To claim one by its signature, you would have to link the wallet again."
)


@router.get("/app/account")
def account() -> Page:
    call = current_call()
    return show(
        "account/account.html",
        browsers=list_held(call, "browser"),
        this_browser=call.credential.id,
        unlinkable=[provider for provider in _UNLINKABLE if can_unlink(call, provider)],
    )


@router.post("/app/account/unlink/<provider>")
@or_back_to(lambda provider: account())
def unlink(provider: Provider) -> Page:
    if provider not in _UNLINKABLE:
        raise NotFound("There is no such way to sign in.")
    searching = _STILL_SEARCHING if provider == "wallet" and is_watched(current_call()) else ""
    if question := confirmation(
        f"Unlink this {_UNLINKABLE[provider]}?",
        "It will not open this account any more, and your other browsers are signed out. "
        f"Your projects, keys and connected apps stay.{searching}",
        "Unlink",
        back="/app/account",
    ):
        return question
    unlink_identity(current_call(), provider)
    return done("/app/account", "unlinked")


@router.post("/app/account/browsers/<browser_id>/end")
@or_back_to(lambda browser_id: account())
def end_browser(browser_id: str) -> Page:
    revoke_held(current_call(), "browser", browser_id)
    return done("/app/account", "browser-ended")


@router.post("/app/account/sign-out-everywhere")
@or_back_to(account)
def sign_out_everywhere() -> Page:
    if question := confirmation(
        "Sign out everywhere?",
        "Every browser is signed out, this one too. Keys and connected apps keep working until you "
        "revoke them under Keys.",
        "Sign out everywhere",
        back="/app/account",
    ):
        return question
    return redirect("/auth/sign-in", cookies=[sign_out_all(current_call())])


@router.post("/app/account/delete")
@or_back_to(account)
def delete() -> Page:
    visit = current_visit()
    if question := confirmation(
        "Delete your account?",
        "Your personal projects, keys and connected apps are erased. What you wrote in a team's projects "
        "stays with the team.",
        "Delete account",
        back="/app/account",
        phrase="delete my account",
        template="account/deleting.html",
    ):
        return question
    delete_account(visit.call)
    return pages.page("account/deleted.html", cookies=[sign_out(visit.call.runtime, visit.event)])
