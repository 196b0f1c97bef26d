"""What a finalized transaction is worth to one wallet. No I/O."""

from dataclasses import dataclass
from typing import Any

from hermit.amounts import PER_CREDIT
from hermit.burns.instructions import TokenInstruction, token_instructions


@dataclass(frozen=True)
class Burned:
    """`signature` is the transaction's id as the node gave it. `amount` is credit, in hundredths."""

    signature: str
    amount: int


@dataclass(frozen=True)
class Refused:
    reason: str


class Unreadable(Exception):
    """The node's answer lacks something that a verdict needs. A later or another answer may have it."""


def judge(transaction: Any, mint: str, wallet: str) -> Burned | Refused:
    try:
        return _judge(transaction, mint, wallet)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unreadable from error


def _judge(transaction: dict[str, Any], mint: str, wallet: str) -> Burned | Refused:
    # A failed transaction is finalized too, and still lists its instructions.
    if transaction["meta"]["err"] is not None:
        return Refused("The transaction failed on Solana, so nothing was burned.")
    instructions = list(token_instructions(transaction))
    burns = [one.info for one in instructions if one.type in ("burn", "burnChecked")]
    if not burns:
        return Refused(_why_no_burn(instructions))
    if not (burns := [burn for burn in burns if burn["mint"] == mint]):
        return Refused(f"The transaction burns another token. Only burns of the mint {mint} count.")
    # The token programs let anyone be named as the authority over the incinerator's tokens, unsigned.
    keys = transaction["transaction"]["message"]["accountKeys"]
    signed = any(key["pubkey"] == wallet and key["signer"] for key in keys)
    if not (burns := [burn for burn in burns if signed and _authority(burn) == wallet]):
        return Refused("The burn was not signed by this account's wallet. Only its own burns count.")
    owners = _owners(transaction, instructions)
    if not (burns := [burn for burn in burns if owners[burn["account"]] == wallet]):
        return Refused("The wallet burned someone else's tokens, as a delegate. Only its own tokens count.")
    # Added up first and rounded down once, so that several small burns lose no more than one would.
    amount = sum(map(_base_units, burns)) * PER_CREDIT // 10 ** _decimals(transaction, mint, burns)
    if not amount:
        return Refused("The burn is of less than 0.01 of a token, the smallest amount of credit.")
    return Burned(transaction["transaction"]["signatures"][0], amount)


def _why_no_burn(instructions: list[TokenInstruction]) -> str:
    types = [one.type.lower() for one in instructions]
    if any("burn" in name for name in types):
        return "The transaction holds a permissioned or confidential burn. Only a plain burn counts."
    if any(name.startswith("transfer") for name in types):
        return "The transaction is a transfer, not a burn. Only burned tokens become credit."
    return "The transaction holds no burn by Solana's Token or Token-2022 program."


def _authority(burn: dict[str, Any]) -> Any:
    # The node's parser says `multisigAuthority` whenever an instruction lists a spare account.
    return burn.get("authority") or burn["multisigAuthority"]


def _base_units(burn: dict[str, Any]) -> int:
    return int(burn.get("tokenAmount", burn)["amount"])


def _owners(transaction: dict[str, Any], instructions: list[TokenInstruction]) -> dict[str, str]:
    """Who held each token account when the transaction began, or when the transaction made it."""
    keys = transaction["transaction"]["message"]["accountKeys"]

    def listed(when: str) -> dict[str, str]:
        balances = transaction["meta"].get(when) or []
        return {keys[one["accountIndex"]]["pubkey"]: one["owner"] for one in balances if "owner" in one}

    made = [one.info for one in instructions if one.type.startswith("initializeAccount")]
    opened = {info["account"]: info["owner"] for info in made}
    return listed("postTokenBalances") | opened | listed("preTokenBalances")


def _decimals(transaction: dict[str, Any], mint: str, burns: list[dict[str, Any]]) -> int:
    meta = transaction["meta"]
    balances = (meta.get("preTokenBalances") or []) + (meta.get("postTokenBalances") or [])
    stated = [one["uiTokenAmount"] for one in balances if one["mint"] == mint]
    stated += [burn["tokenAmount"] for burn in burns if "tokenAmount" in burn]
    return int(stated[0]["decimals"])
