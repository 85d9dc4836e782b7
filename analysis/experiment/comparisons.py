"""Each condition against the control, each preference against none, and the primary comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan

import pandas as pd

from analysis.cells import folded
from analysis.experiment.estimates import Sample, fewest, signed_sum
from analysis.experiment.measures import Measure, accuracy, preference
from analysis.holm import corrected
from analysis.vocabulary import CONTROL
from protocols import Protocol
from protocols.analysis_plan import Primary

SUBJECT = ["phase", "question", "first", "second", "condition"]
COLUMNS = ["measure", "phase", "question", "first", "second", "difference", "low", "high", "p"]
COLUMNS += ["p_holm", "primary", "between", "condition", "first_value", "second_value"]
COLUMNS += ["first_baseline", "second_baseline", "clusters"]


@dataclass(frozen=True)
class Comparison:
    subject: tuple[str, str, str]
    first: str
    second: str
    samples: Sequence[Sample]
    most: float
    """The largest difference that is possible."""
    values: tuple[float, float]
    baselines: tuple[float, float] = (nan, nan)
    between: str = "conditions"
    condition: str = ""
    primary: bool = False

    def record(self) -> list[object]:
        estimate = signed_sum(self.samples, (-self.most, self.most))
        return [
            *(*self.subject, self.first, self.second, *estimate, estimate.p, self.primary),
            *(self.between, self.condition, *self.values, *self.baselines),
            min(fewest([sample]) for sample in self.samples),
        ]


def comparisons_table(
    measures: Sequence[Measure], rows: pd.DataFrame, protocol: Protocol
) -> pd.DataFrame:
    answered, primary = rows[rows["answer"].ne("")], protocol.analysis.primary
    found = [
        *of_conditions(measures, protocol),
        *of_methods(measures, answered, protocol),
        *(of_questions(answered, protocol, primary) if primary and not primary.question else ()),
    ]
    table = pd.DataFrame([c.record() for c in found], columns=COLUMNS).astype({"primary": bool})
    table["p_holm"] = corrected(table, SUBJECT)
    return table.sort_values("primary", ascending=False, kind="stable", ignore_index=True)


def gap(
    subject: tuple[str, str, str],
    names: tuple[str, str],
    sides: tuple[Measure, Measure],
    primary: bool,
    between: str = "conditions",
) -> Comparison:
    first, second = sides
    samples = [*first.samples, *(-sample for sample in second.samples)]
    a, b = (sum(sample.sign * sample.mean for sample in side.samples) for side in sides)
    most, baselines = first.bounds[1] - first.bounds[0], (first.baseline, second.baseline)
    return Comparison(subject, *names, samples, most, (a, b), baselines, between, primary=primary)


def of_conditions(measures: Sequence[Measure], protocol: Protocol) -> Iterator[Comparison]:
    """Where the control has no such measure, the first condition that has stands in for it."""
    by_subject: dict[tuple[str, str, str], dict[str, Measure]] = {}
    for measure in measures:
        if measure.condition:
            by_subject.setdefault(measure.subject, {})[measure.condition] = measure
    for subject, sides in by_subject.items():
        named = primary_pair(protocol.analysis.primary, subject, list(sides))
        control, *others = sides
        pairs = [(other, control) for other in others if {other, control} != set(named or ())]
        if subject[0] == "preference":
            shown = protocol.condition(control).methods
            pairs = [pair for pair in pairs if protocol.condition(pair[0]).methods == shown]
        for pair in [named, *pairs] if named else pairs:
            yield gap(subject, pair, (sides[pair[0]], sides[pair[1]]), pair == named)


def primary_pair(
    primary: Primary | None, subject: tuple[str, str, str], names: Sequence[str]
) -> tuple[str, str] | None:
    if not primary or (primary.phase, primary.question) != subject[1:]:
        return None
    # The report prints SS for ss, and a label's spelling is the dataset's.
    spelled = {folded(name): name for name in names}
    first, second = (spelled.get(folded(name or "")) for name in (primary.first, primary.second))
    is_measure = folded(primary.measure) == folded(subject[0])
    return (first, second) if is_measure and first and second else None


def of_methods(
    measures: Sequence[Measure], rows: pd.DataFrame, protocol: Protocol
) -> Iterator[Comparison]:
    """A primary preference pools the conditions that show its two methods."""
    shown: dict[tuple[str, str, str], list[str]] = {}
    for measure in measures:
        if measure.name == "preference":
            shown.setdefault(measure.subject, []).append(measure.condition)
    for subject, conditions in shown.items():
        asked = rows[rows["phase"].eq(subject[1]) & rows["question"].eq(subject[2])]
        pairs = {name: protocol.condition(name).methods for name in conditions}
        named = primary_methods(protocol, subject, pairs[conditions[0]])
        pooled = [name for name in conditions if set(pairs[name]) == set(named)]
        if pooled:
            yield preferred(subject, asked, pooled, named, primary=True)
        for name in conditions:
            if [name] != pooled:
                yield preferred(subject, asked, [name], pairs[name], primary=False)


def primary_methods(
    protocol: Protocol, subject: tuple[str, str, str], default: tuple[str, ...]
) -> tuple[str, ...]:
    primary = protocol.analysis.primary
    if not primary or (primary.measure, primary.phase, primary.question) != subject:
        return ()
    pair = (primary.first, primary.second) if primary.first and primary.second else default
    return () if set(pair) <= protocol.conditions.keys() else pair


def preferred(
    subject: tuple[str, str, str],
    rows: pd.DataFrame,
    conditions: list[str],
    methods: tuple[str, ...],
    primary: bool,
) -> Comparison:
    rows, (first, second) = rows[rows["condition"].isin(conditions)], methods
    return Comparison(
        *(subject, first, second, preference(rows, first, second).samples, 1),
        values=(rows["answer"].eq(first).mean(), rows["answer"].eq(second).mean()),
        between="methods",
        condition=conditions[0] if len(conditions) == 1 else "",
        primary=primary,
    )


def of_questions(rows: pd.DataFrame, protocol: Protocol, primary: Primary) -> Iterator[Comparison]:
    """Pooled over conditions, apart from a `random` method: its highlights explain nothing."""
    rows = rows[rows["phase"].eq(primary.phase) & rows["key"].ne("")]
    if not protocol.conditions and rows["condition"].ne(CONTROL).any():
        rows = rows[rows["condition"].ne(CONTROL)]
    names, has_text = (
        (primary.first or "", primary.second or ""),
        protocol.phase(primary.phase).has_text,
    )
    if all(rows["question"].eq(name).any() for name in names):
        first, second = (
            accuracy(rows[rows["question"].eq(name)], protocol.questions[name], has_text)
            for name in names
        )
        yield gap(("accuracy", primary.phase, ""), names, (first, second), True, "questions")
