"""A Solana wallet with a fresh key, for signing in over HTTP or from inside a browser page.

wallet = Wallet()
wallet.sign_in(hermit.http())               # the response; the client keeps the cookie
wallet.install(page, on_transaction=send)   # before page.goto; send(wire bytes) returns the signature's bytes
"""

import json
import secrets
from pathlib import Path

from solders.keypair import Keypair

FEATURES = ("solana:signIn", "solana:signMessage", "solana:signAndSendTransaction")


class Wallet:
    def __init__(self, name="Test Wallet", keypair=None):
        self.name = name
        self.keypair = keypair or Keypair()
        self.address = str(self.keypair.pubkey())
        # Set it to have the user turn down every prompt in the browser.
        self.refuses = False
        self.signed_messages = []

    def proof(self, message):
        signature = self.keypair.sign_message(message.encode())
        return {"address": self.address, "message": message, "signature": str(signature)}

    def challenge(self, http):
        return http.post("/auth/wallet/challenge", json={"address": self.address}).json()["message"]

    def sign_in(self, http):
        return http.post("/auth/wallet/verify", json=self.proof(self.challenge(http)))

    def install(self, page, *, features=FEATURES, late=False, on_transaction=None):
        """Registers through Wallet Standard in every document that the page or context loads."""

        def sign(kind, data):
            if self.refuses:
                return None
            if kind == "transaction":
                return list(bytes(on_transaction(bytes(data))))
            self.signed_messages.append(bytes(data).decode())
            return list(bytes(self.keypair.sign_message(bytes(data))))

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
