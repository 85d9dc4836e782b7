"""Differences between methods, and between Q3 and Q1."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd

from analysis.baseline import net_difference
from analysis.cells import folded
from analysis.holm import corrected
from analysis.jackknife import Clusters, Estimate, clipped, difference
from analysis.scoring import constant_score, explained
from analysis.vocabulary import CONTROL, SCORED, in_order

BETWEEN_QUESTIONS = "q1 and q3"
COLUMNS = ["question", "first", "second", "difference", "low", "high", "p", "p_holm"]
COLUMNS += ["measure", "primary", "first_value", "second_value", "first_n", "second_n"]


@dataclass(frozen=True)
class Contrast:
    """`first` minus `second`: two methods on one question or, with no question, "q3" and "q1"."""

    question: Literal["q1", "q3"] | None = None
    first: str = "q3"
    second: str = "q1"

    def __post_init__(self) -> None:
        if self.question not in (None, *SCORED):
            raise ValueError(f'a contrast\'s question is "q1", "q3" or None, not {self.question!r}')
        if self.question is None and {self.first, self.second} != set(SCORED):
            raise ValueError('to compare two methods, give the question: "q1" or "q3"')
        if folded(self.first) == folded(self.second):
            raise ValueError("a contrast's first and second must differ")


class Comparison(NamedTuple):
    """Two columns of values over the same rows, NaN where a row is not on that side."""

    question: str
    first: str
    second: str
    measure: str
    primary: bool
    rows: pd.DataFrame
    values: tuple[pd.Series, pd.Series]


def contrasts(rows: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    records = []
    for c in comparisons(rows, primary):
        estimate, levels = estimated(c)
        # Ratings run from 1 to 5. Only a net difference can pass 1, and then barely.
        most = 4 if c.measure == "rating" else max(1, abs(estimate.value))
        estimate = clipped(estimate, -most, most)
        sides = levels + [side.count() for side in c.values]
        records.append([*c[:3], *estimate, estimate.p, c.measure, c.primary, *sides])
    table = pd.DataFrame(records, columns=COLUMNS).astype({"primary": bool})
    table["p_holm"] = corrected(table, ["question", "first", "second"])
    return table.sort_values("primary", ascending=False, kind="stable", ignore_index=True)


def estimated(c: Comparison) -> tuple[Estimate, list[float]]:
    """The difference, and the level of each side."""
    clusters = Clusters.of(c.rows)
    if c.measure != "net":
        return difference(*c.values, clusters), [side.mean() for side in c.values]
    asked = [c.first, c.second] if c.question == BETWEEN_QUESTIONS else [c.question] * 2
    first, second = (pd.factorize(c.rows[f"{q}_key"], sort=True)[0] for q in asked)
    dataset = pd.factorize(c.rows["dataset"], sort=True)[0]
    levels = [
        side.mean() - constant_score(c.rows[side.notna()], question)
        for side, question in zip(c.values, asked, strict=True)
    ]
    return net_difference(c.values, (first, second), dataset, clusters), levels


def comparisons(rows: pd.DataFrame, primary: Contrast | None) -> Iterator[Comparison]:
    primary = primary or Contrast()
    # The report prints SS for ss, so that is what people type.
    wanted = (primary.question, folded(primary.first), folded(primary.second))
    yield from between_questions(rows, primary)
    for question in (*SCORED, "q2"):
        answered = rows[rows[question].notna()]
        for earlier, later in combinations(in_order(answered["method"].unique()), 2):
            pair = (earlier, later) if later == CONTROL else (later, earlier)
            if (question, *map(folded, pair[::-1])) == wanted:
                pair = pair[::-1]
            named = (question, *map(folded, pair)) == wanted
            yield from between_methods(answered, question, pair, named)


def between_questions(rows: pd.DataFrame, primary: Contrast) -> Iterator[Comparison]:
    rows = explained(rows)
    named = primary.question is None
    first, second = (primary.first, primary.second) if named else ("q3", "q1")
    rows = in_shared_cells(rows, rows[first].notna(), rows[second].notna())
    if len(rows):
        a, b = rows[f"{first}_correct"], rows[f"{second}_correct"]
        yield Comparison(BETWEEN_QUESTIONS, first, second, "accuracy", named, rows, (a, b))
        yield Comparison(BETWEEN_QUESTIONS, first, second, "net", False, rows, (a, b))


def between_methods(
    rows: pd.DataFrame, question: str, pair: tuple[str, str], named: bool
) -> Iterator[Comparison]:
    rows = rows[rows["method"].isin(pair)]
    rows = in_shared_cells(rows, rows["method"] == pair[0], rows["method"] == pair[1])
    if rows.empty:
        return
    first = rows["method"] == pair[0]
    if question == "q2":
        measures = {"rating": rows["q2"]}
    else:
        measures = dict.fromkeys(["accuracy", "net"], rows[f"{question}_correct"])
    if question == "q3" and CONTROL in pair:
        measures["yes_rate"] = rows["q3"].eq("yes").astype(float)
    for measure, values in measures.items():
        sides = (values.where(first), values.where(~first))
        yield Comparison(question, *pair, measure, named and measure == "accuracy", rows, sides)


def in_shared_cells(rows: pd.DataFrame, first: pd.Series, second: pd.Series) -> pd.DataFrame:
    """Keep the models and datasets that have both sides: an easy dataset must not favour one."""
    cell = rows.groupby(["model", "dataset"]).ngroup()
    return rows[cell.isin(cell[first]) & cell.isin(cell[second])]
