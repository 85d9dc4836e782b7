"""The planned tests, carried out on the answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np
import pandas as pd

from analysis.inference.baseline import minus_baselines
from analysis.inference.estimates import Sample, fewest, joined, signed_sum
from analysis.inference.holm import corrected
from analysis.inference.jackknife import Estimate
from analysis.measuring.measures import Measure, accuracy, constant_score, preference
from analysis.measuring.planned import NET, YES_RATE, PlannedTest, Subject, planned_tests
from analysis.vocabulary import CONTROL
from protocols import Protocol

SUBJECT = ["phase", "question", "first", "second", "condition"]
COLUMNS = ["measure", "phase", "question", "first", "second", "difference", "low", "high", "p"]
COLUMNS += ["p_holm", "primary", "between", "condition", "first_value", "second_value"]
COLUMNS += ["first_baseline", "second_baseline", "clusters", "first_n", "second_n"]
#: Each measure by its subject, and then by its condition.
Measures = Mapping[Subject, Mapping[str, Measure]]


@dataclass(frozen=True)
class Comparison:
    """A planned test with its result: the signed sum of `samples`, and the level of each side."""

    test: PlannedTest
    samples: Sequence[Sample]
    estimate: Estimate
    values: Sequence[float]
    baselines: Sequence[float] = (nan, nan)

    def record(self) -> list[object]:
        t, samples = self.test, self.samples
        condition = t.pooled[0] if len(t.pooled) == 1 else ""
        return [
            *(t.measure, t.phase, t.question, t.first, t.second, *self.estimate, nan, t.primary),
            *(t.between, condition, *self.values, *self.baselines),
            min(fewest([sample]) for sample in samples),
            *(len(samples[side].totals) for side in (0, len(samples) // 2)),
        ]


def compare(
    measures: Sequence[Measure], rows: pd.DataFrame, protocol: Protocol
) -> Iterator[Comparison]:
    """Carry out each planned test that has answers on both sides, in the order of the plan."""
    found: dict[Subject, dict[str, Measure]] = {}
    for measure in measures:
        found.setdefault(measure.subject, {})[measure.condition] = measure
    rows = rows[rows["answer"].ne("")]
    codes = codes_of(rows)
    for test in planned_tests(protocol, {subject: list(by) for subject, by in found.items()}):
        if test.between == "methods":
            yield preferred(test, rows)
            continue
        sides = sides_of(test, found, rows, protocol)
        if protocol.analysis.shared_cells:
            sides = in_shared_cells(sides, codes)
        if all(len(sample.totals) for side in sides for sample in side.samples):
            yield difference(test, sides, codes, protocol)


def comparisons_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Tabulate the comparisons with Holm's p, the primary one first."""
    table = pd.DataFrame([c.record() for c in comparisons], columns=COLUMNS)
    table = table.astype({"primary": bool})
    table["p_holm"] = corrected(table, SUBJECT)
    return table.sort_values("primary", ascending=False, kind="stable", ignore_index=True)


def codes_of(rows: pd.DataFrame) -> pd.DataFrame:
    """Number each answer's cell, dataset, key and trial, which makes looking them up quick."""
    keys = rows.groupby(["dataset", "right"])["key"].transform("first")
    return rows[["trial"]].assign(
        cell=rows.groupby(["model", "dataset"]).ngroup(),
        dataset=rows.groupby("dataset").ngroup(),
        right=pd.factorize(keys, sort=True)[0],
    )


def sides_of(
    test: PlannedTest, found: Measures, rows: pd.DataFrame, protocol: Protocol
) -> list[Measure]:
    """Return the two measures that a test compares."""
    names = test.first, test.second
    if test.between == "questions":
        rows = rows[rows["phase"].eq(test.phase) & rows["key"].ne("")]
        # Random highlights explain nothing, so they are left out unless they are all there is.
        if not protocol.conditions and rows["condition"].ne(CONTROL).any():
            rows = rows[rows["condition"].ne(CONTROL)]
        has_text = protocol.phase(test.phase).has_text
        return [
            accuracy(rows[rows["question"].eq(q)], protocol.questions[q], has_text) for q in names
        ]
    if own := found.get((test.measure, test.phase, test.question)):
        return [own[name] for name in names]
    sides = [found["accuracy", test.phase, test.question][name] for name in names]
    if test.measure == YES_RATE:
        asked = (rows.loc[side.samples[0].place] for side in sides)
        return [Measure(YES_RATE, (Sample.of(part["answer"].eq("yes"), part),)) for part in asked]
    return sides


def in_shared_cells(sides: list[Measure], codes: pd.DataFrame) -> list[Measure]:
    """Keep the models and datasets that have both sides: an easy dataset must not favour one."""
    cell = codes["cell"]
    shared = np.intersect1d(*(cell[joined(side.samples, "place")].unique() for side in sides))
    kept = []
    for side in sides:
        samples = tuple(s.where(np.isin(cell[s.place], shared)) for s in side.samples)
        baseline = constant_score(codes.loc[samples[0].place]) if side.name == "accuracy" else nan
        kept.append(replace(side, samples=samples, baseline=baseline))
    return kept


def difference(
    test: PlannedTest, sides: list[Measure], codes: pd.DataFrame, protocol: Protocol
) -> Comparison:
    first, second = sides
    samples = [*first.samples, *(-sample for sample in second.samples)]
    is_paper, offset = bool(protocol.analysis.paper), None
    if is_paper:
        samples = [replace(s, trial=codes["trial"][s.place].to_numpy()) for s in samples]
    values = [side.value for side in sides]
    if test.measure == NET:
        marked = codes.loc[joined(samples, "place")]
        offset = minus_baselines(samples, marked["right"].to_numpy(), marked["dataset"].to_numpy())
        values = [side.value - side.baseline for side in sides]
    most = first.bounds[1] - first.bounds[0]
    estimate = signed_sum(samples, (-most, most), offset, pools_clusters=is_paper)
    return Comparison(test, samples, estimate, values, [side.baseline for side in sides])


def preferred(test: PlannedTest, rows: pd.DataFrame) -> Comparison:
    rows = rows[rows["phase"].eq(test.phase) & rows["question"].eq(test.question)]
    rows = rows[rows["condition"].isin(test.pooled)]
    measure = preference(rows, test.first, test.second)
    shares = [rows["answer"].eq(method).mean() for method in (test.first, test.second)]
    return Comparison(test, measure.samples, measure.estimate(), shares)
