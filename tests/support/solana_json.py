"""Transactions and token accounts in a node's `jsonParsed` encoding."""

from solders.pubkey import Pubkey
from solders.transaction_metadata import FailedTransactionMetadata

TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022 = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_TOKEN_ACCOUNT_BYTES = 165


def token_amount(units, decimals):
    return {"amount": str(units), "decimals": decimals, "uiAmount": units / 10**decimals}


def token_holding(svm, address):
    account = svm.get_account(address)
    if not account or account.owner not in (TOKEN, TOKEN_2022) or len(account.data) < _TOKEN_ACCOUNT_BYTES:
        return None
    mint, owner, units = Pubkey(account.data[:32]), Pubkey(account.data[32:64]), account.data[64:72]
    amount = token_amount(int.from_bytes(units, "little"), svm.get_account(mint).data[44])
    return {"mint": str(mint), "owner": str(owner), "programId": str(account.owner), "tokenAmount": amount}


def render_transaction(transaction, version, outcome, meta, parses_batches):
    message, failed = transaction.message, isinstance(outcome, FailedTransactionMetadata)
    keys = message.account_keys

    def render(instruction):
        program, data = keys[instruction.program_id_index], bytes(instruction.data)
        accounts = [str(keys[index]) for index in instruction.accounts]
        is_known = program in (TOKEN, TOKEN_2022) and (parses_batches or data[0] != 255)
        parsed = _parse(accounts, data) if is_known else None
        shown = {"parsed": parsed} if parsed else {"accounts": accounts, "data": _base58(data)}
        return {"programId": str(program)} | shown

    inner = [
        {"index": index, "instructions": [render(one.instruction()) for one in group]}
        for index, group in enumerate([] if failed else outcome.inner_instructions())
        if group
    ]
    signers = message.header.num_required_signatures
    return {
        "slot": 1,
        "version": version,
        "meta": meta | {"err": str(outcome.err()) if failed else None, "innerInstructions": inner},
        "transaction": {
            "signatures": [str(signature) for signature in transaction.signatures],
            "message": {
                "accountKeys": [
                    {"pubkey": str(key), "signer": index < signers} for index, key in enumerate(keys)
                ],
                "instructions": [render(instruction) for instruction in message.instructions],
            },
        },
    }


def _parse(accounts, data):
    units = int.from_bytes(data[1:9], "little")
    match data[0]:
        case 3:
            info = {"source": accounts[0], "destination": accounts[1], "amount": str(units)}
            return {"type": "transfer", "info": info | _authority(accounts)}
        case 8:
            info = {"account": accounts[0], "mint": accounts[1], "amount": str(units)}
            return {"type": "burn", "info": info | _authority(accounts)}
        case 15:
            info = {"account": accounts[0], "mint": accounts[1], "tokenAmount": token_amount(units, data[9])}
            return {"type": "burnChecked", "info": info | _authority(accounts)}
        case 18:
            info = {"account": accounts[0], "mint": accounts[1], "owner": str(Pubkey(data[1:33]))}
            return {"type": "initializeAccount3", "info": info}
        case 255:
            return {"type": "batch", "info": {"instructions": list(_parse_batch(accounts, data[1:]))}}
    return None


def _parse_batch(accounts, data):
    if data:
        count, end = data[0], 2 + data[1]
        yield _parse(accounts[:count], data[2:end])
        yield from _parse_batch(accounts[count:], data[end:])


def _authority(accounts):
    if len(accounts) > 3:
        return {"multisigAuthority": accounts[2], "signers": accounts[3:]}
    return {"authority": accounts[2]}


def _base58(data):
    number, digits = int.from_bytes(data), ""
    while number:
        number, digit = divmod(number, 58)
        digits = _BASE58[digit] + digits
    return "1" * (len(data) - len(data.lstrip(b"\0"))) + digits
