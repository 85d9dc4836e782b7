"""Amounts of money, between integer cents and the way people write them."""

import re
from decimal import ROUND_HALF_UP, Decimal

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}

PLAIN = re.compile(r"(?P<whole>[0-9]{0,15})(?:[.,](?P<part>[0-9]{1,15}))?")
GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,'\s])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,3})"
    r"(?:(?!(?P=mark))[.,](?P<part>[0-9]{1,15}))?"
)


def cents(text: str) -> int:
    """Return the amount of money in `text` as exact cents, or raise ValueError if in doubt.

    >>> cents("0.30"), cents("$0.30"), cents("0,30"), cents("1,000.50")
    (30, 30, 30, 100050)
    """
    number = re.sub(r"^[$£€]|[$£€]$", "", text.strip(), count=1).strip()
    plain, grouped = PLAIN.fullmatch(number), GROUPED.fullmatch(number)
    if plain and grouped:
        raise ValueError(
            f"{text!r} is ambiguous: its mark may separate thousands or decimals. "
            f"Write {plain['whole']}{plain['part']}, or give exactly two decimals."
        )
    match = plain or grouped
    if not number or not match:
        raise ValueError(f"{text!r} is not an amount of money. Write it like 0.30 or 400.")
    part = (match["part"] or "").rstrip("0")
    if len(part) > 2:
        raise ValueError(f"{text!r} holds a fraction of a cent. Give at most two decimals.")
    return int(re.sub(r"\D", "", match["whole"]) + part.ljust(2, "0"))


def amount(cents: int) -> str:
    """Return `cents` written as the platforms take an amount.

    >>> amount(30)
    '0.30'
    """
    return f"{Decimal(cents).scaleb(-2):f}"


def money(cents: int, currency: str) -> str:
    """Return `cents` of `currency`, a three-letter code, written for a reader.

    >>> money(27000, "USD"), money(-150, "CHF")
    ('$270.00', '-1.50 CHF')
    """
    sign = "-" if cents < 0 else ""
    number = f"{Decimal(abs(cents)).scaleb(-2):,f}"
    symbol = SYMBOLS.get(currency.upper())
    return f"{sign}{symbol}{number}" if symbol else f"{sign}{number} {currency.upper()}"


def percent_of(cents: int, percent: Decimal | int) -> int:
    return int((Decimal(cents) * percent / 100).to_integral_value(ROUND_HALF_UP))
