"""The token programs' instructions in a `jsonParsed` transaction, wherever they are nested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hermit import base58

TOKEN_PROGRAM = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
TOKEN_2022_PROGRAM = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
TOKEN_PROGRAMS = (TOKEN_PROGRAM, TOKEN_2022_PROGRAM)

BURN, BURN_CHECKED, BATCH = 8, 15, 255


@dataclass(frozen=True)
class TokenInstruction:
    type: str
    info: dict[str, Any]


def token_instructions(transaction: dict[str, Any]) -> Iterator[TokenInstruction]:
    outer = transaction["transaction"]["message"]["instructions"]
    inner = [
        one for group in transaction["meta"].get("innerInstructions") or [] for one in group["instructions"]
    ]
    for instruction in outer + inner:
        # By id: the `program` label is the node's guess, and anyone can deploy a look-alike.
        if instruction["programId"] not in TOKEN_PROGRAMS:
            continue
        if "parsed" in instruction:
            yield from _from_parsed(instruction["parsed"])
        else:
            yield from _from_bytes(instruction["accounts"], base58.decode(instruction["data"]))


def _from_parsed(parsed: dict[str, Any]) -> Iterator[TokenInstruction]:
    if parsed["type"] != "batch":
        yield TokenInstruction(parsed["type"], parsed.get("info", {}))
        return
    for part in parsed["info"]["instructions"]:
        yield from _from_parsed(part.get("parsed", part))


def _from_bytes(accounts: Sequence[str], data: bytes) -> Iterator[TokenInstruction]:
    """Older nodes leave a batch unparsed. Each part is a count of accounts, a length, and that much data."""
    if data[0] in (BURN, BURN_CHECKED):
        info: dict[str, Any] = {"account": accounts[0], "mint": accounts[1], "authority": accounts[2]}
        yield TokenInstruction("burn", info | {"amount": str(int.from_bytes(data[1:9], "little"))})
    elif data[0] == BATCH:
        rest = data[1:]
        while rest:
            count, length = rest[0], rest[1]
            yield from _from_bytes(accounts[:count], rest[2 : 2 + length])
            accounts, rest = accounts[count:], rest[2 + length :]
