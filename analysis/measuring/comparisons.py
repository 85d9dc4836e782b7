"""The planned tests, carried out on the answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import nan

import numpy as np
import pandas as pd

from analysis.inference.baseline import minus_baselines
from analysis.inference.estimates import Sample, equivalence, joined, signed_sum
from analysis.inference.holm import corrected
from analysis.inference.jackknife import Estimate
from analysis.measuring.effects import Cell, Subject
from analysis.measuring.measures import Measure, accuracy, constant_score, preference
from analysis.measuring.planned import NET, YES_RATE, PlannedTest
from analysis.measuring.splits import Splits
from analysis.vocabulary import CONTROL
from protocols import Protocol

SUBJECT = ["phase", "question", "first", "second", "condition", "effect"]
COLUMNS = ["measure", "phase", "question", "first", "second", "difference", "low", "high", "p"]
COLUMNS += ["p_holm", "primary", "between", "condition", "first_value", "second_value"]
COLUMNS += ["first_baseline", "second_baseline", "clusters", "first_n", "second_n"]
EQUIVALENCE = ["margin", "p_equivalence", "p_equivalence_holm"]
COLUMNS += ["effect", *EQUIVALENCE]
NO_ESTIMATE = Estimate(nan)
NOTHING = Measure("", (Sample.of([], pd.DataFrame({"person": [], "text": []}, dtype=int)),))
#: Each measure by its subject, and then by its condition.
Measures = Mapping[Subject, Mapping[str, Measure]]


@dataclass(frozen=True)
class Comparison:
    """A planned test with its result: the signed sum of `samples`, and the level of each side.

    A side of a main effect is the mean of its cells. A side of an interaction is the effect of the
    other names at one level of the last. With `empty` cells, there are no samples and no estimate.
    """

    test: PlannedTest
    samples: Sequence[Sample] = ()
    estimate: Estimate = NO_ESTIMATE
    values: Sequence[float] = (nan, nan)
    baselines: Sequence[float] = (nan, nan)
    answers: Sequence[int] = (0, 0)
    empty: Sequence[Cell] = ()

    def record(self) -> list[object]:
        t, samples = self.test, self.samples
        condition = t.pooled[0] if len(t.pooled) == 1 else ""
        p_equivalence = equivalence(samples, t.margin) if t.margin and samples else nan
        return [
            *(t.measure, t.phase, t.question, t.first, t.second, *self.estimate, nan, t.primary),
            *(t.between, condition, *self.values, *self.baselines),
            min((sample.fewest for sample in samples), default=0),
            *(*self.answers, ":".join(t.effect), t.margin or nan, p_equivalence, nan),
        ]


def by_subject(measures: Sequence[Measure]) -> Measures:
    found: dict[Subject, dict[str, Measure]] = {}
    for measure in measures:
        found.setdefault(measure.subject, {})[measure.condition] = measure
    return found


def compare(
    tests: Iterable[PlannedTest], found: Measures, splits: Splits, *, quick: bool = False
) -> Iterator[Comparison]:
    """Carry out each test, in order. An undeclared pair without answers on a side is left out.

    `quick` is for thousands of tests, and may change the last digits of an interval or a p.
    """
    protocol, rows = splits.protocol, splits.rows[splits.rows["answer"].ne("")]
    codes = codes_of(splits.rows)
    for test in tests:
        if test.between == "methods":
            yield preferred(test, rows)
            continue
        sides = sides_of(test, found, rows, splits)
        if protocol.analysis.shared_cells and sides and all(s.has_answers for s in sides):
            sides = in_shared_cells(sides, codes)
        if sides and all(side.has_answers for side in sides):
            yield difference(test, sides, codes, protocol, quick)
        elif test.is_declared or test.effect:
            empty = [c for c, side in zip(test.cells, sides, strict=False) if not side.has_answers]
            yield Comparison(test, empty=empty)


def comparisons_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Tabulate the comparisons with Holm's p, the primary one first."""
    table = tabulated(comparisons)
    table["p_holm"] = corrected(table, SUBJECT)
    if (has_margin := table["margin"].notna()).any():
        # A test with a margin is there to claim equivalence, so that is its place in the family.
        claims = table.assign(p=table["p_equivalence"].where(has_margin, table["p"]))
        table["p_equivalence_holm"] = corrected(claims, SUBJECT).where(has_margin)
    return table.sort_values("primary", ascending=False, kind="stable", ignore_index=True)


def tabulated(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    table = pd.DataFrame([c.record() for c in comparisons], columns=COLUMNS)
    return table.astype({"primary": bool})


def codes_of(rows: pd.DataFrame) -> pd.DataFrame:
    """Number each answer's cell, dataset, key and trial, which makes looking them up quick."""
    keys = rows.groupby(["dataset", "right"])["key"].transform("first")
    return rows[["trial"]].assign(
        cell=rows.groupby(["model", "dataset"]).ngroup(),
        dataset=rows.groupby("dataset").ngroup(),
        right=pd.factorize(keys, sort=True)[0],
    )


def sides_of(
    test: PlannedTest, found: Measures, rows: pd.DataFrame, splits: Splits
) -> list[Measure]:
    """Return the measure of each of a test's cells, or of each of its two questions."""
    names, protocol = (test.first, test.second), splits.protocol
    if test.between == "questions":
        rows = rows[rows["phase"].eq(test.phase) & rows["key"].ne("")]
        # Random highlights explain nothing, so they are left out unless they are all there is.
        if not protocol.conditions and rows["condition"].ne(CONTROL).any():
            rows = rows[rows["condition"].ne(CONTROL)]
        has_text = protocol.phase(test.phase).has_text
        return [
            accuracy(rows[rows["question"].eq(q)], protocol.questions[q], has_text) for q in names
        ]
    is_yes_rate = test.measure == YES_RATE and test.subject not in found
    name = "accuracy" if test.measure == NET or is_yes_rate else test.measure
    own = found.get((name, test.phase, test.question), {})
    sides = [own.get(c.condition, NOTHING).among(splits, c.values) for c in test.cells]
    if is_yes_rate:
        asked = (rows.loc[side.samples[0].place] for side in sides)
        return [Measure(YES_RATE, (Sample.of(part["answer"].eq("yes"), part),)) for part in asked]
    return sides


def in_shared_cells(sides: list[Measure], codes: pd.DataFrame) -> list[Measure]:
    """Keep the models and datasets that have both sides: an easy dataset must not favour one."""
    cell = codes["cell"]
    shared = reduce(np.intersect1d, (cell[joined(s.samples, "place")].unique() for s in sides))
    kept = []
    for side in sides:
        samples = tuple(s.where(np.isin(cell[s.place], shared)) for s in side.samples)
        baseline = constant_score(codes.loc[samples[0].place]) if side.name == "accuracy" else nan
        kept.append(replace(side, samples=samples, baseline=baseline))
    return kept


def difference(
    test: PlannedTest, sides: list[Measure], codes: pd.DataFrame, protocol: Protocol, quick: bool
) -> Comparison:
    weights = [cell.weight for cell in test.cells] or [1, -1]
    weighted, half = list(zip(weights, sides, strict=True)), len(sides) // 2
    samples = [s.times(weight) for weight, side in weighted for s in side.samples]

    def by_side(values: Sequence[float]) -> list[float]:
        terms = [weight * value for weight, value in zip(weights, values, strict=True)]
        return [sum(terms[:half]), sum(-term for term in terms[half:])]

    is_paper, offset = bool(protocol.analysis.paper), None
    if is_paper:
        samples = [replace(s, trial=codes["trial"][s.place].to_numpy()) for s in samples]
    values = [side.value for side in sides]
    if test.measure == NET:
        marked = codes.loc[joined(samples, "place")]
        offset = minus_baselines(samples, marked["right"].to_numpy(), marked["dataset"].to_numpy())
        values = [side.value - side.baseline for side in sides]
    most = (sides[0].bounds[1] - sides[0].bounds[0]) * 2 ** max(len(test.effect) - 1, 0)
    estimate = signed_sum(samples, (-most, most), offset, pools_clusters=is_paper, quick=quick)
    baselines = by_side([side.baseline for side in sides])
    answers = [sum(len(s.samples[0].totals) for s in part) for part in (sides[:half], sides[half:])]
    return Comparison(test, samples, estimate, by_side(values), baselines, answers)


def preferred(test: PlannedTest, rows: pd.DataFrame) -> Comparison:
    rows = rows[rows["phase"].eq(test.phase) & rows["question"].eq(test.question)]
    rows = rows[rows["condition"].isin(test.pooled)]
    if rows.empty:
        return Comparison(test)
    measure = preference(rows, test.first, test.second)
    shares = [rows["answer"].eq(method).mean() for method in (test.first, test.second)]
    return Comparison(test, measure.samples, measure.estimate(), shares, answers=[len(rows)] * 2)
