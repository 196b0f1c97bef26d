"""What developers write every day comes back as it was."""

from pathlib import Path
from random import Random
from uuid import UUID

import pytest
from solders.keypair import Keypair

from hermit.redaction import redact, strip_invisible
from tests.support.secrets import B62, HEX, chars

ORDINARY = Path(__file__).with_name("ordinary.txt").read_text(encoding="utf-8")


def test_talk_about_secrets_survives():
    assert [line for line in ORDINARY.splitlines() if redact(line) != (line, False)] == []
    assert redact(ORDINARY).text == ORDINARY


@pytest.mark.parametrize(
    "setting",
    [
        "Fixed the token bug in {sha}",
        "The commit that removed the secret is {sha}",
        "Removed the API key in commit: {sha}",
        "uses: actions/create-github-app-token@{sha}",
        "GIT_SHA={sha}",
        "cache key: {sha}",
        "Pass `{uuid}` as the id",
        "Idempotency-Key: {uuid}",
        "API key id: {uuid}",
        "key: {uuid}",
        "image@sha256:{checksum}",
        "checksum = '{checksum}'",
        "integrity: sha512-{integrity}==",
        "The token mint is {address}",
        "token: {address}",
        "Send the token to {address}",
        "The wallet's public key is {address}",
        "USDC_TOKEN=0x{sha}",
        "https://explorer.solana.com/tx/{signature}",
    ],
)
def test_identifiers_survive(setting):
    rng = Random(setting)
    for _ in range(20):
        wallet = Keypair.from_seed(rng.randbytes(32))
        text = setting.format(
            sha=chars(rng, HEX, 40),
            uuid=UUID(bytes=rng.randbytes(16), version=4),
            checksum=chars(rng, HEX, 64),
            integrity=chars(rng, B62, 86),
            address=wallet.pubkey(),
            signature=wallet.sign_message(b"burn"),
        )
        assert redact(text) == (text, False)


@pytest.mark.parametrize("whose", ["our own", "real"])
def test_rules_files_hold_nothing_to_redact(whose, request):
    ours = Path(__file__).parents[1] / "rules_files/corpus"
    folder = request.getfixturevalue("shared_data") / "rules/dev" if whose == "real" else ours
    files = [path.read_text(encoding="utf-8") for path in folder.glob("*.txt")]
    assert files
    for text in files:
        assert redact(text) == (strip_invisible(text), False)
        assert [line for line in text.splitlines() if redact(line).changed] == []
