"""A design's size and cost, as `plan` and `publish` print them."""

from collections.abc import Sequence

from hits import money
from protocols import Protocol
from protocols.factors import Factor
from studyapp.design.pilots import Pilot
from studyapp.design.terms import Terms
from studyapp.words import count

ASSIGNED = {"between": "between people", "within": "within people", "trial": "trial by trial"}


def design_rows(terms: Terms, items: int) -> list[tuple[str, str]]:
    protocol, raters = terms.protocol, terms.rules.design.raters
    size = count(terms.sitting_size, "item" if terms.has_annotations else "trial")
    sittings = (
        f"{terms.sittings:,}, each of up to {size} and about {count(terms.minutes, 'minute')}"
    )
    fixed = [
        ("Fixed texts", f"{count(number, 'text')} in “{phase}”, for everyone who meets it")
        for phase, number in terms.rules.fixed_texts.items()
    ]
    if not protocol.conditions:
        answered = (
            count(items * raters, "annotation")
            if terms.has_annotations
            else f"{items * raters:,} in all"
        )
        return [
            ("Items", f"{items:,}, each with {count(raters, 'rater')}: {answered}"),
            *fixed,
            ("Sittings", sittings),
        ]
    lists = f"{terms.lists:,}, each of {count(protocol.texts_per_sitting, 'text')}"
    phases = [phase for phase in protocol.phases if phase.has_text]
    whens = [when for p in phases for when in (p.when, *(screen.when for screen in p.screens))]
    may_skip = any(key not in protocol.all_factors for when in whens for key in when)
    each = f"{count(raters, 'rater')} in each condition"
    if may_skip:
        each += ", or fewer on a screen that depends on an answer or a column"
    return [
        *condition_rows(protocol),
        ("Lists", f"{lists}; every text has {each}"),
        *fixed,
        ("Sittings", sittings),
    ]


def condition_rows(protocol: Protocol) -> list[tuple[str, str]]:
    def levels(factor: Factor) -> str:
        return f"{', '.join(factor.levels)}, {ASSIGNED[factor.assign]}"

    if not protocol.factors:
        return [("Conditions", levels(factor)) for factor in protocol.all_factors.values()]
    total, groups = len(protocol.conditions), len(protocol.groups)
    return [
        *(("Factor", f"{name}: {levels(factor)}") for name, factor in protocol.factors.items()),
        (
            "Conditions",
            f"{total}, in {count(groups, 'group')} of people who meet {total // groups}",
        ),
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
    used = terms.cost_of_pilots
    left = f", of which piloting leaves {shown(max(pay.budget - used, 0))}" if used else ""
    return [
        (
            "Pay",
            f"{shown(terms.sitting_pay)} a sitting, {shown(terms.hourly_pay)} an hour{against}",
        ),
        ("Cost", f"{shown(cost.pay)} plus {shown(cost.fees)} in fees: {shown(cost.total)}{basis}"),
        *pilot_rows(terms.rules.pilots),
        ("Budget", shown(pay.budget) + left),
    ]


def pilot_rows(pilots: Sequence[Pilot]) -> list[tuple[str, str]]:
    return [
        ("Pilot", f"{pilot.size}, for {money(pilot.cost, pilot.currency)} with fees")
        for pilot in pilots
    ]
