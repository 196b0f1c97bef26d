"""The JSON bodies that the API and the app's Credit page share."""

from dataclasses import asdict

from pydantic import Field

from hermit.amounts import as_credits, format_credits
from hermit.burns.claims import Claim, Status
from hermit.burns.preparing import PreparedBurn
from hermit.times import rfc3339

from ..common.api import Shape
from ..common.parameters import Amount


class NewBurn(Shape):
    amount: Amount = Field(description="Tokens to burn, with at most two decimals.", examples=["25"])


class UnsignedBurn(Shape):
    """What to review, and the unsigned transaction in base64. It is good for under a minute."""

    amount: str
    credits: float
    base_units: str
    decimals: int
    mint: str
    wallet: str
    token_account: str
    program: str
    chain: str
    last_valid_block_height: int
    transaction: str

    @classmethod
    def of(cls, burn: PreparedBurn) -> "UnsignedBurn":
        shown = {
            "amount": format_credits(burn.amount).replace(",", ""),
            "credits": as_credits(burn.amount),
            # As text, since 64 bits do not fit JavaScript's numbers.
            "base_units": str(burn.base_units),
        }
        return cls.model_validate(asdict(burn) | shown)


class NewClaim(Shape):
    signature: str = Field(description="The transaction's signature, in base58.")


class BurnClaim(Shape):
    """The claim as it stands."""

    signature: str
    status: Status
    credits: float
    reason: str | None
    claimed_at: str

    @classmethod
    def of(cls, claim: Claim) -> "BurnClaim":
        return cls(
            signature=claim.signature,
            status=claim.status,
            credits=as_credits(claim.amount),
            reason=claim.reason,
            claimed_at=rfc3339(claim.claimed_at),
        )


class BurnClaims(Shape):
    """Your claims, newest first."""

    burns: list[BurnClaim]

    @classmethod
    def of(cls, claims: list[Claim]) -> "BurnClaims":
        return cls(burns=[BurnClaim.of(claim) for claim in claims])
