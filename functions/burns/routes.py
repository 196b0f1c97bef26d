"""Burns, for callers with a key."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit.burns.claims import claim_burn, dismiss_claim, find_claim, list_claims
from hermit.burns.preparing import prepare_burn
from hermit.burns.watching import find_burns

from ..common.api import answers, current_call, no_content, respond
from .shapes import BurnClaim, BurnClaims, NewBurn, NewClaim, UnsignedBurn

router = Router()


@router.post("/credit/burns/prepare", summary="Build a burn to sign", responses=answers(UnsignedBurn))
def prepare(body: NewBurn) -> Response[Any]:
    return respond(UnsignedBurn.of(prepare_burn(current_call(), body.amount)))


@router.post("/credit/burns/find", summary="Look for unclaimed burns", responses=answers(None))
def find() -> Response[Any]:
    find_burns(current_call())
    return no_content()


@router.post("/credit/burns", summary="Claim a burn", responses=answers(BurnClaim, 202))
def claim(body: NewClaim) -> Response[Any]:
    return respond(BurnClaim.of(claim_burn(current_call(), body.signature)), 202)


@router.get("/credit/burns", summary="List your claims", responses=answers(BurnClaims))
def get_claims() -> Response[Any]:
    return respond(BurnClaims.of(list_claims(current_call())))


@router.get("/credit/burns/<signature>", summary="A claim's status", responses=answers(BurnClaim))
def get_claim(signature: str) -> Response[Any]:
    return respond(BurnClaim.of(find_claim(current_call(), signature)))


@router.delete("/credit/burns/<signature>", summary="Dismiss a claim", responses=answers(None))
def dismiss(signature: str) -> Response[Any]:
    dismiss_claim(current_call(), signature)
    return no_content()
