"""Burns, for callers with a key."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import Router

from hermit.burns.claims import claim_burn, find_claim, list_claims
from hermit.burns.preparing import prepare_burn

from ..common.api import answers, current_call, respond
from .shapes import BurnClaim, BurnClaims, NewBurn, NewClaim, UnsignedBurn

router = Router()


@router.post("/credit/burns/prepare", summary="Build a burn to sign", responses=answers(UnsignedBurn))
def prepare(body: NewBurn) -> Response[Any]:
    return respond(UnsignedBurn.of(prepare_burn(current_call(), body.amount)))


@router.post("/credit/burns", summary="Claim a burn", responses=answers(BurnClaim, 202))
def claim(body: NewClaim) -> Response[Any]:
    return respond(BurnClaim.of(claim_burn(current_call(), body.signature)), 202)


@router.get("/credit/burns", summary="List your claims", responses=answers(BurnClaims))
def get_claims() -> Response[Any]:
    return respond(BurnClaims(burns=[BurnClaim.of(claim) for claim in list_claims(current_call())]))


@router.get("/credit/burns/<signature>", summary="A claim's status", responses=answers(BurnClaim))
def get_claim(signature: str) -> Response[Any]:
    return respond(BurnClaim.of(find_claim(current_call(), signature)))
