"""Someone with a wallet, tokens and a Hermit account."""

import base64

from solders.keypair import Keypair

from hermit.signin.identities import link_identity
from hermit.times import SECOND


class Burner:
    def __init__(self, hermit, chain, name, tokens=1000, keypair=None):
        self.hermit, self.chain, self.name = hermit, chain, name
        self.keypair = keypair or Keypair()
        self.wallet = self.keypair.pubkey()
        self.holding = chain.give(self.wallet, tokens)
        self.sign_up()

    def sign_up(self):
        self.user = self.hermit.user(self.name, "admin")
        link_identity(self.hermit.runtime, self.user.id, "wallet", str(self.wallet))

    def burning(self, tokens, **options):
        return self.chain.token.burn(self.holding, self.wallet, tokens, **options)

    def burn(self, tokens):
        return self.chain.run([self.burning(tokens)], self.keypair)

    def prepare(self, amount):
        return self.user.api.post("/credit/burns/prepare", json={"amount": amount})

    def sign(self, prepared):
        """Signs and sends what Hermit prepared, and claims nothing."""
        wire = base64.b64decode(prepared.raise_for_status().json()["transaction"])
        return str(self.chain.sign_and_send(wire, self.keypair))

    def claim(self, signature):
        return self.user.api.post("/credit/burns", json={"signature": signature})

    def status(self, signature):
        return self.user.api.get(f"/credit/burns/{signature}").raise_for_status().json()

    def settle(self, signature):
        """The claim, once the transaction is final and the queue has been delivered."""
        self.chain.finalize()
        assert self.claim(signature).status_code == 202
        self.hermit.deliver()
        return self.status(signature)

    def burned_credit(self):
        return self.user.api.get("/me").json()["credit"]["burned"]


def deliver_next(hermit):
    """Waits for the next message, and returns how many seconds that took."""
    wait = (_waiting(hermit)[0].visible_at - hermit.clock()) / SECOND
    hermit.clock.advance(seconds=max(wait, 0))
    hermit.deliver()
    return round(wait)


def deliver_all(hermit):
    while _waiting(hermit):
        deliver_next(hermit)


def _waiting(hermit):
    return [message for message in hermit.messages() if message.queue == "BurnQueue"]
