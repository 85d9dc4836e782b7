"""What a test allows a finding to say. Sentences, tables and figures all ask here."""

from math import isnan
from typing import Any

from analysis.inference.jackknife import ALPHA
from analysis.rendering.wording import interval, number, p_value

PRIMARY = "Primary comparison"
UNDECLARED = "Main comparison, not declared in advance"


def detected(c: Any) -> bool:
    return c.p_holm < ALPHA


def is_shown(c: Any) -> bool:
    """Return whether a comparison's interval excludes 0, whatever the correction leaves."""
    return c.p < ALPHA


def only_uncorrected(c: Any) -> bool:
    return is_shown(c) and not detected(c)


def is_alike(c: Any) -> bool:
    """Return whether a test of equivalence was declared, and passed."""
    return c.p_equivalence_holm < ALPHA


def verdict(c: Any, found: str, compared: str, noun: str = "difference") -> str:
    """Word a test's outcome. `found` states the difference; `compared` is "between A and B…"."""
    if isnan(c.p):
        return f"these answers cannot test the {noun} {compared}"
    if only_uncorrected(c):
        return (
            f"tested by itself, {found} (the interval excludes 0), but that does not survive the "
            "correction for several comparisons"
        )
    return found if detected(c) else f"there was no detectable {noun} {compared}"


def tested_size(c: Any, digits: int, scale: float, unit: str) -> str:
    size = f"{number(c.difference, digits, scale, '+')}{unit}"
    if isnan(c.p):
        return f"{size} (no interval)"
    return f"{size} ({interval(c.low, c.high, digits, scale)}; {named_p(c, c.p_holm)})"


def named_p(c: Any, p: float) -> str:
    return f"{'p' if c.primary else 'Holm’s p'} = {p_value(p)}".replace("= <", "<")


def standing(lead: float) -> str:
    """Word an accuracy's lead over the best constant answer, as in "2.0 points above"."""
    if round(100 * lead, 1) == 0:
        return "level with"
    return f"{number(abs(lead))} points {'above' if lead > 0 else 'below'}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
