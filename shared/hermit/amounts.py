"""Credit is counted in whole hundredths, and shown to people as a number of credits."""

import re

PER_CREDIT = 100
READ = 1
WRITE = 5


def parse_credits(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,12})(?:\.([0-9]{1,2})0*)?", text.strip())
    if not match:
        raise ValueError("Give a number of credits with at most two decimals, such as 50 or 0.25.")
    return int(match[1]) * PER_CREDIT + int((match[2] or "").ljust(2, "0"))


def as_credits(amount: int) -> float:
    return amount / PER_CREDIT


def format_credits(amount: int) -> str:
    whole, hundredths = divmod(amount, PER_CREDIT)
    return f"{whole:,}.{hundredths:02}"
