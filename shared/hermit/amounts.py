"""Credit is counted in whole hundredths, and shown to people as a number of credits."""

import re

PER_CREDIT = 100
READ = 1
WRITE = 5

# A comma counts only between thousands: `1,5` is one and a half to many people.
_WRITTEN = re.compile(r"(?=\.?[0-9])([0-9]{0,12}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3})(?:\.([0-9]{0,2})0*)?")


def parse_credits(text: str) -> int:
    if not (match := _WRITTEN.fullmatch(text.strip())):
        raise ValueError(
            "Give a number of credits with at most two decimals after a point, such as 0.25 or 1,000."
        )
    return int(match[1].replace(",", "") or 0) * PER_CREDIT + int((match[2] or "").ljust(2, "0"))


def as_credits(amount: int) -> float:
    return amount / PER_CREDIT


def format_credits(amount: int) -> str:
    whole, hundredths = divmod(amount, PER_CREDIT)
    return f"{whole:,}.{hundredths:02}"
