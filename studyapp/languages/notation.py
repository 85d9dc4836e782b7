"""How a language writes numbers and money, from Unicode's CLDR."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError, numbers

import hits
from protocols.numerals import as_typed

#: Unicode's isolates, without which a right-to-left sentence would reorder "$0.30".
ISOLATED = "\u2068{}\u2069"


@dataclass(frozen=True)
class Notation:
    """A language's way to write numbers. Digits stay 0 to 9, like the keys that choose them."""

    #: Empty for a language that CLDR lacks.
    decimal_mark: str
    #: None for English, and for a language that CLDR lacks.
    locale: Locale | None = None

    def number(self, stored: str) -> str:
        """Write a number so that it can be typed back, and so with no thousands separator."""
        return as_typed(stored, self.decimal_mark)

    def percent(self, stored: str) -> str:
        """Write "99.5" as "99.5%", or in German as "99,5 %"."""
        if self.locale is None:
            return f"{stored}%"
        share = Decimal(stored) / 100
        return numbers.format_percent(share, locale=self.locale, decimal_quantization=False)

    def money(self, cents: int, currency: str) -> str:
        """Write 30 in EUR as "€0.30", or in German as "0,30 €"."""
        if self.locale is None:
            return hits.money(cents, currency)
        amount = Decimal(cents) / 100
        # By a currency's own digits, half a yen that is paid would be rounded away.
        text = numbers.format_currency(amount, currency, locale=self.locale, currency_digits=False)
        if self.locale.text_direction == "ltr":
            return text
        # Isolate the symbol, or right-to-left text would show "US$" as "$US".
        symbol = numbers.get_currency_symbol(currency, self.locale)
        return text.replace(symbol, ISOLATED.format(symbol))


@cache
def notation_of(code: str) -> Notation:
    """Look a language's notation up, leaving off any region that CLDR does not have it in."""
    if code.partition("-")[0] == "en":
        return Notation(".")
    with suppress(UnknownLocaleError, ValueError):
        locale = Locale.parse(code, sep="-")
        return Notation(numbers.get_decimal_symbol(locale), locale)
    return notation_of(code.rpartition("-")[0]) if "-" in code else Notation("")
