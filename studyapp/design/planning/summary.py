"""A design's size and cost, as `plan` and `publish` print them."""

from hits import money
from studyapp.design.terms import Terms
from studyapp.words import count


def design_rows(terms: Terms, items: int) -> list[tuple[str, str]]:
    protocol, raters = terms.protocol, terms.rules.design.raters
    size = count(terms.sitting_size, "item" if terms.has_annotations else "trial")
    sittings = (
        f"{terms.sittings:,}, each of up to {size} and about {count(terms.minutes, 'minute')}"
    )
    if not protocol.conditions:
        answered = (
            count(items * raters, "annotation")
            if terms.has_annotations
            else f"{items * raters:,} in all"
        )
        return [
            ("Items", f"{items:,}, each with {count(raters, 'rater')}: {answered}"),
            ("Sittings", sittings),
        ]
    lists = f"{terms.lists:,}, each of {count(protocol.texts_per_sitting, 'text')}"
    return [
        ("Conditions", f"{', '.join(protocol.conditions)}, {protocol.assign} people"),
        ("Lists", f"{lists}; every text has {count(raters, 'rater')} in each condition"),
        ("Sittings", sittings),
    ]


def money_rows(terms: Terms) -> list[tuple[str, str]]:
    pay, cost = terms.rules.pay, terms.cost

    def shown(cents: int) -> str:
        return money(cents, pay.currency)

    floor = terms.platform.hourly_floor(pay.currency)
    against = f" (the platform's floor is {shown(floor)})" if floor else ""
    if largest := terms.protocol.largest_bonus:
        against += f"; and up to {shown(largest)} for right answers, which the cost includes"
    is_estimate = terms.platform.cost_is_estimate and not terms.quote
    basis = ", estimated from [recruit] fee_percent" if is_estimate else ""
    return [
        (
            "Pay",
            f"{shown(terms.sitting_pay)} a sitting, {shown(terms.hourly_pay)} an hour{against}",
        ),
        ("Cost", f"{shown(cost.pay)} plus {shown(cost.fees)} in fees: {shown(cost.total)}{basis}"),
        ("Budget", shown(pay.budget)),
    ]
