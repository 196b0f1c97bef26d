"""A Solana wallet with a fresh key, for signing in over HTTP or from inside a browser page.

wallet = Wallet()
wallet.sign_in(hermit.http())               # the response; the client keeps the cookie
wallet.install(page, on_transaction=send)   # before page.goto; send(wire bytes) returns the signature's bytes
"""

import json
import secrets
from pathlib import Path

from solders.keypair import Keypair

from tests.support.solana import NotSent

FEATURES = ("solana:signIn", "solana:signMessage", "solana:signAndSendTransaction")


class Wallet:
    def __init__(self, name="Test Wallet", keypair=None):
        self.name = name
        self.keypair = keypair or Keypair()
        self.address = str(self.keypair.pubkey())
        # Set it to have the user turn down every prompt in the browser.
        self.refuses = False
        # Set it to the words with which the wallet itself turns down every request.
        self.fails_with = None
        # A hardware wallet's off-chain header: "legacy", 0 or 1. Version 0 names an application.
        self.header = None
        self.application = bytes(32)
        self.signed_messages = []

    def to_sign(self, message):
        signers, length = [1, *bytes(self.keypair.pubkey())], len(message).to_bytes(2, "little")
        rest = {"legacy": [0, 1, *length], 0: [0, *self.application, 0, *signers, *length], 1: [1, *signers]}
        return message if self.header is None else b"\xffsolana offchain" + bytes(rest[self.header]) + message

    def proof(self, message):
        signature = self.keypair.sign_message(self.to_sign(message.encode()))
        return {"address": self.address, "message": message, "signature": str(signature)}

    def challenge(self, http):
        return http.post("/auth/wallet/challenge", json={"address": self.address}).json()["message"]

    def sign_in(self, http):
        return http.post("/auth/wallet/verify", json=self.proof(self.challenge(http)))

    def install(self, page, *, features=FEATURES, late=False, on_transaction=None):
        """Registers through Wallet Standard in every document that the page or context loads."""

        def sign(kind, data):
            if self.refuses or self.fails_with:
                return {"error": self.fails_with or "User rejected the request.", "code": 4001}
            if kind == "transaction":
                try:
                    return {"signature": list(bytes(on_transaction(bytes(data))))}
                except NotSent as refusal:
                    return {"error": str(refusal), "code": -32003}
            self.signed_messages.append(bytes(data).decode())
            signed = self.to_sign(bytes(data))
            return {"signature": list(bytes(self.keypair.sign_message(signed))), "signed": list(signed)}

        options = {
            "name": self.name,
            "address": self.address,
            "publicKey": list(bytes(self.keypair.pubkey())),
            "features": list(features),
            "late": late,
            "signer": f"sign{secrets.token_hex(4)}",
        }
        page.expose_function(options["signer"], sign)
        script = Path(__file__).with_suffix(".js").read_text()
        page.add_init_script(f"(() => {{\n{script}\ninstallWallet({json.dumps(options)});\n}})();")
