"""The results in plain sentences."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from analysis.jackknife import ALPHA
from analysis.report.blocks import Finding
from analysis.report.results import Results
from analysis.report.wording import (
    counted,
    each,
    interval,
    method_name,
    number,
    p_value,
    percent,
    precision,
)
from analysis.scoring import explained
from analysis.tables import opinions
from analysis.tables.contrasts import BETWEEN_QUESTIONS
from analysis.vocabulary import CONTROL, POOLED

TASKS = {
    "q1": "guessing the model’s label (Q1)",
    "q3": "predicting the change in confidence (Q3)",
}
MOST_CONTRASTS = 12


def findings(results: Results) -> list[Finding]:
    return [*differences(results.contrasts), *levels(results), *opinion_findings(results.rows)]


def differences(contrasts: pd.DataFrame) -> Iterator[Finding]:
    nets = {c[:3]: c for c in each(contrasts) if c.measure == "net"}
    told = [c for c in each(contrasts) if is_told(c)]
    quiet = [c for c in told if not (c.primary or detected(c) or isnan(c.p))]
    if len(told) > MOST_CONTRASTS and len(quiet) > 1:
        told = [c for c in told if c.primary or detected(c) or isnan(c.p)]
    else:
        quiet = []
    raw = {c[:3] for c in told if c.measure == "accuracy"}
    for c in told:
        if c.question == BETWEEN_QUESTIONS or c.measure != "net":
            evidence = f"{sides(c)}, a difference of {gap(c)}."
            if c.measure == "accuracy" and c.question != BETWEEN_QUESTIONS:
                evidence += f" Net of baselines: {gap(nets[c[:3]])}."
            yield Finding(claim(c), evidence, c.primary)
        elif c[:3] not in raw:
            yield Finding(claim(c), f"{sides(c)}, a difference of {gap(c)}.")
    if quiet:
        yield Finding(
            f"No detectable difference in {len(quiet)} other comparisons.",
            "The table of contrasts gives each with its interval.",
        )


def is_told(c: Any) -> bool:
    if c.primary or c.question == BETWEEN_QUESTIONS:
        return True
    # The control has another key on Q3, so the yardstick is how often people say yes.
    if c.question == "q3" and CONTROL in (c.first, c.second):
        return c.measure == "yes_rate"
    return c.measure != "net" or detected(c)


def detected(c: Any) -> bool:
    return c.p_holm < ALPHA


def claim(c: Any) -> str:
    more, less = (c.first, c.second) if c.difference >= 0 else (c.second, c.first)
    if c.question == BETWEEN_QUESTIONS:
        compared = f"between {TASKS['q1']} and {TASKS['q3']}"
        verdict = f"people were better at {TASKS[more]} than at {TASKS[less]}"
        if c.measure == "net":
            compared, verdict = (
                "between Q1 and Q3",
                f"{more.upper()} went better than {less.upper()}",
            )
    else:
        more, less = shown_as(more), shown_as(less)
        compared = f"between {shown_as(c.first)} and {shown_as(c.second)} in "
        if c.measure == "rating":
            compared += "how much sense the words made (Q2)"
            verdict = f"the words made more sense (Q2) with {more} than with {less}"
        elif c.measure == "yes_rate":
            compared += "how often people expected confidence to rise (Q3)"
            verdict = f"people expected confidence to rise (Q3) more with {more} than with {less}"
        else:
            compared += TASKS[c.question]
            verdict = f"people were better at {TASKS[c.question]} with {more} than with {less}"
    if isnan(c.p):
        verdict = f"these answers cannot test the difference {compared}"
    elif not detected(c):
        verdict = f"there was no detectable difference {compared}"
    if c.measure == "net":
        verdict = f"measured against the best constant answer, {verdict}"
    return f"{verdict[0].upper()}{verdict[1:]}."


def shown_as(method: str) -> str:
    return "random words" if method == CONTROL else method_name(method)


def sides(c: Any) -> str:
    name = str.upper if c.question == BETWEEN_QUESTIONS else method_name

    def side(which: str, value: float) -> str:
        if c.measure == "net":
            above = "above" if value >= 0 else "below"
            return f"{name(which)} {number(abs(value))} points {above} its baseline"
        return f"{name(which)} {number(value, 2, 1) if c.measure == 'rating' else percent(value)}"

    joint = "and" if c.measure == "net" else "against"
    return f"{side(c.first, c.first_value)} {joint} {side(c.second, c.second_value)}"


def gap(c: Any) -> str:
    digits, scale = precision(c.measure)
    size = number(c.difference, digits, scale, "+")
    size += " on the 1–5 scale" if c.measure == "rating" else " points"
    if isnan(c.p):
        return f"{size} (no interval)"
    test = f"{'p' if c.primary else 'Holm’s p'} = {p_value(c.p_holm)}".replace("= <", "<")
    if c.p < ALPHA and not detected(c):
        test += ", so it does not survive the correction for several comparisons"
    return f"{size} ({interval(c.low, c.high, digits, scale)}; {test})"


def levels(results: Results) -> Iterator[Finding]:
    """With no second method to compare, the accuracies themselves are the finding."""
    if results.by_method["method"].nunique() == 1:
        for row in each(results.by_method):
            yield Finding(
                f"People were right {percent(row.accuracy)} of the time when "
                f"{TASKS[row.question]}.",
                f"{row.correct:,} of {row.n:,} ({interval(row.low, row.high)}); the best constant "
                f"answer scores {percent(row.baseline)}.",
            )


def opinion_findings(rows: pd.DataFrame) -> Iterator[Finding]:
    shown = explained(rows)
    scope = " The random control is left out." if len(shown) < len(rows) else ""
    for row in pooled(opinions.confidence_change(shown)):
        if not isnan(row.rho_low):
            link = "There was no detectable link between"
            if row.rho_low > 0 or row.rho_high < 0:
                link = f"There was a {'positive' if row.rho > 0 else 'negative'} link between"
            yield Finding(
                f"{link} the change in confidence that people expected (Q4) and the real one.",
                f"Spearman’s correlation is {number(row.rho, 2, 1)} "
                f"({interval(row.rho_low, row.rho_high, 2, 1)}).{scope}",
            )
    answers, people = (pooled(opinions.preference(shown, person)) for person in (False, True))
    for row, person in zip(answers, people, strict=True):
        yield Finding(
            f"{percent(row.wanted)} of answers found the uncertain words helpful (Q5), alone or "
            "with the important ones.",
            f"Of {counted(row.n, 'answer')} ({interval(row.wanted_low, row.wanted_high)}). With "
            f"one vote a person it is {percent(person.wanted)} "
            f"({interval(person.wanted_low, person.wanted_high)}).{scope}",
        )


def pooled(table: pd.DataFrame) -> Iterator[Any]:
    return each(table[table["method"] == POOLED].head(1))
