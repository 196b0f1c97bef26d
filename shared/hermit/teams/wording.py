"""What a team's payer is called. Without metering nobody pays, so the role is that of its main owner."""

from dataclasses import dataclass

from hermit.accounts.calls import Call


@dataclass(frozen=True)
class PayerWords:
    title: str
    """This and the next two go before a team, as in "the owner who pays for team acme"."""
    you_are: str
    taking_over: str
    handing_over: str


_METERED = PayerWords("owner who pays for", "pay for", "take over paying for", "Hand paying over")
_UNMETERED = PayerWords(
    "main owner of", "are the main owner of", "take over as the main owner of", "Hand that role over"
)


def payer_words(call: Call) -> PayerWords:
    return _METERED if call.runtime.settings.metering else _UNMETERED
