"""An experiment's results in plain sentences that quote its own questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import copysign, isnan
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.inference.estimates import clusters_behind, joined
from analysis.inference.holm import distinct_tests
from analysis.measuring.comparisons import SUBJECT, Comparison
from analysis.measuring.planned import NET, YES_RATE
from analysis.measuring.results import Results
from analysis.rendering.blocks import Finding
from analysis.rendering.verdicts import (
    detected,
    is_alike,
    is_shown,
    named_p,
    only_uncorrected,
    sentence,
    standing,
    tested_size,
    verdict,
)
from analysis.rendering.wording import counted, each, interval, listed, number, percent
from analysis.report.comparison_figures import comparison_figures, in_table_order
from analysis.report.effect_wording import effect_names, factor_name, inner_gap, self_chosen
from analysis.report.net_findings import net_finding
from analysis.report.wording import (
    condition_name,
    in_prose,
    kind_of,
    level,
    level_with_interval,
    phrase,
    preposition,
    question_name,
    ranked,
    short_name,
    side_names,
    title,
    unit_of,
)
from protocols import Protocol
from protocols.values import question_of

#: The measure that speaks for its kind, where the kind has several.
LEADING = {"reliance": "over_reliance"}
MOST_NAMED = 4
NO_ESTIMATE = "There is no estimate: the notes below say why."


def findings(results: Results) -> list[Finding]:
    """Tell each declared comparison and each other difference that was found; count the rest."""
    protocol, figures = results.protocol, comparison_figures(results)
    comparisons = with_details(results)
    numbers = distinct_tests(comparisons, SUBJECT)
    repeats_primary = numbers.isin(numbers[comparisons["primary"]]) & ~comparisons["primary"]
    tests = list(each(comparisons[~repeats_primary | comparisons["declared"]]))
    others = [c for c in tests if not c.declared]
    told = [c for c in tests if c.declared]
    told += [*filter(detected, others), *filter(only_uncorrected, others)]
    with_net = net_groups(comparisons)
    groups: dict[object, list[Any]] = {}
    for c in told:
        if c.measure in with_net.get(pair_of(c), ()) and isnan(c.margin):
            groups[pair_of(c)] = list(with_net[pair_of(c)].values())
            continue
        joins = kind_of(c.measure) in ("reliance", "share") and not (c.declared or c.effect)
        subject = (kind_of(c.measure), *pair_of(c), detected(c))
        groups.setdefault(subject if joins else c.place, []).append(c)
    found = [
        replace(finding(group, protocol), figure=figures.get(min(c.place for c in group)))
        for group in groups.values()
    ]
    said = {c.place for group in groups.values() for c in group}
    if quiet := sum(c.p >= 0 and c.place not in said for c in tests):
        found.append(
            Finding(
                f"There was no detectable difference in "
                f"{counted(quiet, 'other comparison' if told else 'comparison')}.",
                "That is not evidence of none: the table of comparisons shows what each interval "
                "leaves possible.",
            )
        )
    return found


def with_details(results: Results) -> pd.DataFrame:
    """Add each row's `place`, whether it is `declared`, and what its finding needs of its cells."""
    tests = in_table_order(results)
    return results.comparisons.assign(
        place=range(len(tests)),
        declared=np.array([c.test.primary or c.test.is_declared for c in tests], bool),
        averaged=pd.Series([averaged_over(c, results.protocol) for c in tests], dtype=object),
        freedom=[clusters_behind(c.samples) - 1 if c.samples else 0 for c in tests],
        medians=pd.Series([medians(c) for c in tests], dtype=object),
    )


def averaged_over(comparison: Comparison, protocol: Protocol) -> list[str]:
    """List the factors that an effect does not name, and whose levels its cells differ in."""
    test = comparison.test
    levels = [protocol.levels(cell.condition) for cell in test.weighted]
    others = (name for name in protocol.factors if name not in test.effect)
    return [name for name in others if len({at.get(name) for at in levels}) > 1]


def medians(comparison: Comparison) -> list[float]:
    """Return the median answer or time on each side, unless the sides are differences."""
    test, samples = comparison.test, comparison.samples
    if test.measure not in ("mean", "seconds") or test.effect[1:] or not samples:
        return []
    sides = samples[: len(samples) // 2], samples[len(samples) // 2 :]
    return [float(np.median(joined(side, "totals"))) for side in sides]


def pair_of(c: Any) -> tuple[str, ...]:
    return c.phase, c.question, c.first, c.second, c.effect


def net_groups(comparisons: pd.DataFrame) -> dict[tuple[str, ...], dict[str, Any]]:
    """Group each test net of baselines with the raw one and any yes-rate, by pair and measure."""
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for c in each(comparisons[comparisons["measure"].isin(["accuracy", NET, YES_RATE])]):
        if c.effect or not isnan(c.margin):
            continue
        groups.setdefault(pair_of(c), {})[c.measure] = c
    return {pair: tests for pair, tests in groups.items() if {"accuracy", NET} <= set(tests)}


def finding(tests: Sequence[Any], protocol: Protocol) -> Finding:
    if {"accuracy", NET} <= {c.measure for c in tests}:
        return net_finding({c.measure: c for c in tests}, protocol)
    return differences(tests, protocol) if len(tests) > 1 else difference(tests[0], protocol)


def difference(c: Any, protocol: Protocol) -> Finding:
    first, second = side_names(c, protocol, prose=True)
    unit = unit_of(c, protocol)
    shown = unit._replace(level="%") if c.between == "methods" else unit
    if isnan(c.difference):
        return Finding(sentence(claims(c, protocol)[0]), NO_ESTIMATE, c.primary)
    size = tested_size(c, unit.digits, unit.scale, unit.difference)
    averaged = f", averaged over {listed(list(map(factor_name, c.averaged)))}" if c.averaged else ""
    evidence = (
        f"{first} {level(c.first_value, shown)} against {second} {level(c.second_value, shown)}"
        f"{averaged}, a difference of {size}."
    )
    if is_interaction(c, protocol):
        suffix = unit.difference if unit.difference in (" points", " s") else ""
        values = c.first_value, c.second_value
        gaps = (number(value, unit.digits, unit.scale, "+") + suffix for value in values)
        evidence = (
            f"{inner_gap(c, protocol)} was {next(gaps)} in {first} and {next(gaps)} in {second}"
            f"{averaged}, an interaction of {size}."
        )
    if c.declared and c.p > 0 and c.measure != NET and not protocol.analysis.paper:
        t = copysign(stdtrit(c.freedom, c.p / 2), c.difference)
        evidence += f" The test is t({c.freedom}) = {number(t, 2, 1)}."
    if c.medians:
        evidence += " Medians: {} and {}.".format(*(level(m, unit) for m in c.medians))
    said = claims(c, protocol)
    if not isnan(c.p_equivalence_holm):
        evidence += f" Equivalence, by two one-sided tests: {named_p(c, c.p_equivalence_holm)}."
    if c.measure == "accuracy" and not c.effect:
        leads = c.first_value - c.first_baseline, c.second_value - c.second_baseline
        ahead = int(c.difference < 0)
        baselines = dict.fromkeys(map(percent, (c.first_baseline, c.second_baseline)))
        evidence += f" The best constant answer scores {' and '.join(baselines)}."
        if c.between == "questions" or leads[ahead] <= 0 or leads[ahead] < leads[1 - ahead]:
            at = "on" if c.between == "questions" else preposition(protocol)
            said.insert(
                0,
                f"people scored {standing(leads[0])} the best constant answer {at} {first}, and "
                f"{standing(leads[1])} it {at} {second}",
            )
    return Finding(" ".join(map(sentence, said)), evidence, c.primary)


def claims(c: Any, protocol: Protocol) -> list[str]:
    """List what a test allows. Only a passed test of equivalence allows the word "alike"."""
    noun = "interaction" if is_interaction(c, protocol) else "difference"
    said, unit = [verdict(c, *wordings(c, protocol), noun)], unit_of(c, protocol)
    margin = f"{c.margin * unit.scale:g}{unit.difference}"
    if is_alike(c):
        sides = "{} and {}".format(*side_names(c, protocol, prose=True))
        what = "accuracy" if c.between == "questions" else tested_thing(c, protocol)
        said = [
            f"{sides} were alike, to within {margin}, in {what}",
            *(said if is_shown(c) else []),
        ]
    elif not (isnan(c.margin) or isnan(c.p)):
        said.append(f"these answers do not show that the {noun} is smaller than {margin}")
    return [*said, *filter(None, [self_chosen(c, protocol)])]


def is_interaction(c: Any, protocol: Protocol) -> bool:
    return len(effect_names(c, protocol)) > 1


def tested_thing(c: Any, protocol: Protocol) -> str:
    if is_interaction(c, protocol):
        return f"the gap ({inner_gap(c, protocol)}) in {phrase(c, protocol)}"
    return phrase(c, protocol)


def differences(tests: Sequence[Any], protocol: Protocol) -> Finding:
    """Tell several measures of one question and pair, all with the same verdict, as one."""
    c, at = tests[0], preposition(protocol)
    first, second = side_names(c, protocol, prose=True)
    sides = [
        f"{listed(names, len(names))} {'were' if len(names) > 1 else 'was'} {direction}"
        for direction, sign in (("higher", 1), ("lower", -1))
        if (names := [short_name(t, protocol) for t in tests if sign * t.difference > 0])
    ]
    found = (
        f"on {question_name(protocol, c.question, c.phase)}, {at} {first} against {second}, "
        f"{', and '.join(sides)}"
    )
    figures = [
        f"{title(t, protocol)}: {percent(t.first_value)} against {percent(t.second_value)}, "
        f"{tested_size(t, 1, 100, ' points')}."
        for t in tests
    ]
    return Finding(sentence(verdict(c, found, "")), " ".join(figures))


def wordings(c: Any, protocol: Protocol) -> tuple[str, str]:
    """Word a difference twice: as something found, and as something compared."""
    names = side_names(c, protocol, prose=True)
    if c.between == "questions":
        names = question_name(protocol, c.first), question_name(protocol, c.second)
    more, less = names if c.difference >= 0 else names[::-1]
    between = "between {} and {}".format(*names)
    if c.between == "questions":
        return f"raw accuracy was higher on {more} than on {less}", f"in raw accuracy {between}"
    if c.between == "methods":
        asked = question_name(protocol, c.question, c.phase)
        if c.condition and len(protocol.conditions) > 1:
            asked += f" in {in_prose(protocol, c.condition)}"
        found = f"people chose {more} more often than {less} when asked {asked}"
        return found, f"{between} in how often each was chosen on {asked}"
    what = phrase(c, protocol)
    if is_interaction(c, protocol):
        factors = list(map(factor_name, effect_names(c, protocol)))
        between = f"between {listed(factors, len(factors))}"
        return f"there was an interaction {between} in {what}", f"{between} in {what}"
    return f"{what} was higher {ranked(c, protocol)}", f"{between} in {what}"


def levels(measures: pd.DataFrame, protocol: Protocol) -> Iterator[Finding]:
    """Tell what was measured, with no claim that conditions differ: the comparisons make those."""
    kinds = measures["measure"].map(kind_of).rename("kind")
    for (*_, kind), part in measures.groupby(["phase", "question", kinds], sort=False):
        rows = list(each(part))
        if kind == "accuracy":
            yield accuracy(rows, protocol)
        elif (
            kind == "share"
            and not protocol.questions[question_of(rows[0].question)].compares_methods
        ):
            shares = (part["estimate"] * part["n"]).groupby(part["measure"], sort=False).sum()
            yield described([r for r in rows if r.measure == shares.idxmax()], protocol)
        elif kind == "overlap":
            for _, same in part.groupby("measure", sort=False):
                yield described(list(each(same)), protocol)
        elif kind not in ("share", "preference"):
            leading = [r for r in rows if r.measure == LEADING.get(str(kind))]
            yield described(leading or [r for r in rows if r.measure == rows[0].measure], protocol)


def described(rows: Sequence[Any], protocol: Protocol) -> Finding:
    unit = unit_of(rows[0], protocol)
    values = spread(rows, [level(row.estimate, unit) for row in rows], protocol)
    scale = unit.difference if rows[0].measure == "mean" else ""
    where = f"{scale.strip()}, " if scale else ""
    return Finding(
        sentence(f"{where}{phrase(rows[0], protocol)} was {values}"), intervals(rows, protocol)
    )


def accuracy(rows: Sequence[Any], protocol: Protocol) -> Finding:
    asked = question_name(protocol, rows[0].question, rows[0].phase)
    baseline = span([row.baseline for row in rows])
    models = [row.model_accuracy for row in rows if not isnan(row.model_accuracy)]
    model = f" and the model {span(models)} on these texts" if models else ""
    people = spread(rows, [percent(row.estimate) for row in rows], protocol)
    return Finding(
        f"On {asked}, the best constant answer scores {baseline}{model}. People scored {people}.",
        intervals(rows, protocol),
    )


def span(shares: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))


def spread(rows: Sequence[Any], values: Sequence[str], protocol: Protocol) -> str:
    if len(rows) == 1 and (not rows[0].condition or len(protocol.conditions) == 1):
        return values[0]
    named = [
        f"{value} {preposition(protocol)} {in_prose(protocol, row.condition)}"
        for row, value in zip(rows, values, strict=True)
    ]
    if len(rows) <= MOST_NAMED:
        return listed(named, MOST_NAMED)
    order = sorted(range(len(rows)), key=lambda place: rows[place].estimate)
    return f"from {named[order[0]]} to {named[order[-1]]}"


def intervals(rows: Sequence[Any], protocol: Protocol) -> str:
    unit = unit_of(rows[0], protocol)
    spans = [interval(r.low, r.high, unit.digits, unit.scale) for r in rows]
    if len(rows) == 1:
        return sentence(f"{spans[0]}, from {counted(rows[0].n, 'answer')}")
    if len(rows) > MOST_NAMED:
        spans = [level_with_interval(row, unit) for row in rows]
    name = in_prose if protocol.conditions else condition_name
    parts = [f"{name(protocol, r.condition)}: {s}" for r, s in zip(rows, spans, strict=True)]
    return "; ".join(parts) + "."
