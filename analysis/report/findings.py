"""The five questions' results in plain sentences: one statement for each thing compared."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

import pandas as pd

from analysis.report.blocks import Finding
from analysis.report.results import Results
from analysis.report.verdicts import (
    detected,
    only_uncorrected,
    sentence,
    standing,
    tested_size,
    verdict,
)
from analysis.report.wording import counted, each, interval, method_name, number, percent, precision
from analysis.scoring import explained
from analysis.tables import opinions
from analysis.tables.contrasts import BETWEEN_QUESTIONS
from analysis.vocabulary import CONTROL, POOLED

TASKS = {
    "q1": "guessing the model’s label (Q1)",
    "q3": "predicting the change in confidence (Q3)",
}
MOST_STATEMENTS = 12
#: Two of Q5's three options include the uncertain words.
Q5_CHANCE = 2 / 3
#: The rows of contrasts.csv on one question and pair, by measure.
Tests = Mapping[str, Any]


def findings(results: Results) -> list[Finding]:
    return [*differences(results.contrasts), *levels(results), *opinion_findings(results.rows)]


def differences(contrasts: pd.DataFrame) -> Iterator[Finding]:
    subjects: dict[tuple[str, ...], dict[str, Any]] = {}
    for c in each(contrasts):
        subjects.setdefault(c[:3], {})[c.measure] = c
    told = list(subjects.values())
    quiet = [tests for tests in told if all(map(is_quiet, tests.values()))]
    if len(told) <= MOST_STATEMENTS or len(quiet) < 2:
        quiet = []
    for tests in told:
        if not any(tests is other for other in quiet):
            yield Finding(claim(tests), evidence(tests), any(c.primary for c in tests.values()))
    if quiet:
        yield Finding(
            f"No detectable difference in {len(quiet)} other comparisons.",
            "The table of contrasts gives each with its interval.",
        )


def is_quiet(c: Any) -> bool:
    shows = detected(c) or only_uncorrected(c) or isnan(c.p)
    return not (shows or c.primary or c.question == BETWEEN_QUESTIONS)


def claim(tests: Tests) -> str:
    if c := tests.get("rating"):
        more, less = ranked(c)
        found = f"the words made more sense (Q2) with {more} than with {less}"
        return sentence(verdict(c, found, f"{between(c)} in how much sense the words made (Q2)"))
    said = list(accuracy_claims(tests["accuracy"], tests["net"]))
    if c := tests.get("yes_rate"):
        more, less = ranked(c)
        found = f"people expected confidence to rise more often with {more} than with {less}"
        compared = f"{between(c)} in how often people expected confidence to rise"
        said.append(verdict(c, found, compared))
    return " ".join(map(sentence, said))


def accuracy_claims(raw: Any, net: Any) -> Iterator[str]:
    """To be called better, the side that is ahead must beat its baseline and lead net of it."""
    of_questions = raw.question == BETWEEN_QUESTIONS
    ahead = net.first_value if raw.difference >= 0 else net.second_value
    differs = any(detected(c) or only_uncorrected(c) for c in (raw, net))
    is_plain = not differs or (outcome(raw) == outcome(net) and ahead > 0)
    first, second = (standing(lead) for lead in (net.first_value, net.second_value))
    more, less = ranked(raw)
    if of_questions:
        yield (
            f"people scored {first} the best constant answer at {TASKS[raw.first]}, and {second} "
            f"it at {TASKS[raw.second]}"
        )
    elif not is_plain:
        yield (
            f"at {TASKS[raw.question]}, people scored {first} the best constant answer with "
            f"{shown_as(raw.first)}, and {second} it with {shown_as(raw.second)}"
        )
    if is_plain and of_questions:
        compared = f"{between(raw)}, raw or net of those baselines"
        yield verdict(raw, f"they were better at {more} than at {less}", compared)
    elif is_plain:
        task = TASKS[raw.question]
        found = f"people were better at {task} with {more} than with {less}"
        yield verdict(raw, found, f"{between(raw)} in {task}")
    else:
        at = "on" if of_questions else "with"
        found = f"raw accuracy was higher {at} {more} than {at} {less}"
        plain = verdict(raw, found, f"{between(raw)} in raw accuracy")
        more, less = ranked(net)
        found = f"accuracy was higher {at} {more} than {at} {less}"
        if outcome(raw) == outcome(net):
            yield f"{plain}, and the same holds net of those baselines"
        else:
            yield f"net of those baselines, {verdict(net, found, between(net))}"
            yield plain


def outcome(c: Any) -> tuple[bool, ...]:
    shows = detected(c) or only_uncorrected(c)
    return isnan(c.p), detected(c), shows, shows and c.difference > 0


def ranked(c: Any) -> tuple[str, str]:
    first, second = names(c)
    return (first, second) if c.difference >= 0 else (second, first)


def between(c: Any) -> str:
    return "between {} and {}".format(*names(c))


def names(c: Any) -> tuple[str, str]:
    name = str.upper if c.question == BETWEEN_QUESTIONS else shown_as
    return name(c.first), name(c.second)


def shown_as(method: str) -> str:
    return "random words" if method == CONTROL else method_name(method)


def evidence(tests: Tests) -> str:
    if c := tests.get("rating"):
        return f"{sides(c)}, a difference of {gap(c)}."
    raw, net = tests["accuracy"], tests["net"]
    text = f"{sides(raw)}, a difference of {gap(raw)}."
    if abs(net.difference - raw.difference) > 1e-9 or abs(net.p - raw.p) > 1e-9:
        text += f" Net of baselines: {gap(net)}."
    else:
        text += f" The best constant answer scores {percent(raw.first_value - net.first_value)}."
    if c := tests.get("yes_rate"):
        text += f" Yes-rate: {sides(c)}, a difference of {gap(c)}."
    return text


def sides(c: Any) -> str:
    name = str.upper if c.question == BETWEEN_QUESTIONS else method_name

    def side(which: str, value: float) -> str:
        return f"{name(which)} {number(value, 2, 1) if c.measure == 'rating' else percent(value)}"

    return f"{side(c.first, c.first_value)} against {side(c.second, c.second_value)}"


def gap(c: Any) -> str:
    unit = " on the 1–5 scale" if c.measure == "rating" else " points"
    return tested_size(c, *precision(c.measure), unit)


def levels(results: Results) -> Iterator[Finding]:
    """Where nothing is compared, the accuracy itself is the finding."""
    for row in each(results.by_method):
        if not results.contrasts["question"].isin([row.question, BETWEEN_QUESTIONS]).any():
            yield Finding(
                f"With {shown_as(row.method)}, people scored "
                f"{standing(row.accuracy - row.baseline)} the best constant answer at "
                f"{TASKS[row.question]}.",
                f"{row.correct:,} of {row.n:,} were right, {percent(row.accuracy)} "
                f"({interval(row.low, row.high)}), against its {percent(row.baseline)}.",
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
                f"({interval(row.rho_low, row.rho_high, 2, 1)}, outside Holm’s correction).{scope}",
            )
    answers, people = (pooled(opinions.preference(shown, person)) for person in (False, True))
    controls = list(pooled(opinions.preference(rows.drop(shown.index))))
    for row, person in zip(answers, people, strict=True):
        beside, control = "", ""
        for c in controls:
            beside = f", and random words got {percent(c.wanted)}"
            control = f" Random words: {interval(c.wanted_low, c.wanted_high)}."
        yield Finding(
            f"{percent(row.wanted)} of answers chose the uncertain words (Q5), alone or with the "
            f"important ones. Chance gives {percent(Q5_CHANCE)}, since there is no “neither”"
            f"{beside}.",
            f"Of {counted(row.n, 'answer')} ({interval(row.wanted_low, row.wanted_high)}). With "
            f"one vote a person it is {percent(person.wanted)} "
            f"({interval(person.wanted_low, person.wanted_high)}).{control}",
        )


def pooled(table: pd.DataFrame) -> Iterator[Any]:
    return each(table[table["method"] == POOLED].head(1))
