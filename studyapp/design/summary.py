"""A design's size and cost, as `plan` and `publish` print them."""

from hits import money
from studyapp.design.terms import Terms
from studyapp.words import count


def design_rows(terms: Terms, items: int) -> list[tuple[str, str]]:
    raters = terms.rules.design.raters
    size, minutes = count(terms.sitting_size, "item"), count(terms.minutes, "minute")
    return [
        ("Items", f"{items:,}, each with {count(raters, 'rater')}: {items * raters:,} annotations"),
        ("Sittings", f"{terms.sittings:,}, each of up to {size} and about {minutes}"),
    ]


def money_rows(terms: Terms) -> list[tuple[str, str]]:
    pay, cost = terms.rules.pay, terms.cost

    def shown(cents: int) -> str:
        return money(cents, pay.currency)

    floor = terms.platform.hourly_floor(pay.currency)
    against = f" (the platform's floor is {shown(floor)})" if floor else ""
    is_estimate = "fee_percent" in terms.platform.own_keys and not terms.quote
    basis = ", estimated from [recruit] fee_percent" if is_estimate else ""
    return [
        (
            "Pay",
            f"{shown(terms.sitting_pay)} a sitting, {shown(terms.hourly_pay)} an hour{against}",
        ),
        ("Cost", f"{shown(cost.pay)} plus {shown(cost.fees)} in fees: {shown(cost.total)}{basis}"),
        ("Budget", shown(pay.budget)),
    ]
