"""The figure of one declared comparison: what it shows, and its caption."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, isnan
from typing import Any

import numpy as np

from analysis.inference.estimates import Sample, sizes
from analysis.measuring.comparisons import Comparison, Measures, by_subject
from analysis.measuring.effects import Cell
from analysis.measuring.measures import Measure
from analysis.measuring.results import Results
from analysis.rendering.blocks import Figure
from analysis.rendering.verdicts import sentence
from analysis.rendering.wording import counted, each
from analysis.report.effect_wording import level_name
from analysis.report.estimation_plot import MOST_DOTS, Difference, Row, Scale, estimation_plot
from analysis.report.wording import (
    axis_name,
    comparison_label,
    condition_name,
    phrase,
    side_names,
    unit_of,
)
from protocols import Protocol

#: Each takes about half a second to draw.
MOST_FIGURES = 20


def in_table_order(results: Results) -> list[Comparison]:
    return sorted(results.tests, key=lambda c: not c.test.primary)


def comparison_figures(results: Results) -> dict[int, Figure]:
    """Map the place of each declared row of comparisons.csv to its figure."""
    found = by_subject(results.found)
    pairs = zip(each(results.comparisons), in_table_order(results), strict=True)
    drawable = [
        (place, c, comparison)
        for place, (c, comparison) in enumerate(pairs)
        if (c.primary or comparison.test.is_declared) and comparison.samples
        if comparison.test.subject in found or c.between == "questions"
    ]
    return {
        place: figure(f"comparison_{place + 1}", c, comparison, results, found)
        for place, c, comparison in drawable[:MOST_FIGURES]
    }


def figure(name: str, c: Any, comparison: Comparison, results: Results, found: Measures) -> Figure:
    protocol, unit = results.protocol, unit_of(c, results.protocol)
    if c.between in ("questions", "methods"):
        rows, bounds = whole_sides(c, comparison, protocol), (-1.0 * (c.between == "methods"), 1.0)
    else:
        rows = list(cell_rows(comparison, results, found))
        bounds = next(iter(found[comparison.test.subject].values())).bounds
        bounds = (0, 1) if c.measure == "gain" else bounds
    axis = "Accuracy (%)" if c.measure == "gain" else axis_name(c, protocol)
    stages = ("Before", "After") if c.measure == "gain" else ("First answer", "Final answer")
    size = f" ({unit.difference.strip()})" if unit.difference in (" points", " s") else ""
    difference = Difference(
        comparison_label(c, protocol) + size, c.difference, c.low, c.high, c.margin
    )
    draw = partial(estimation_plot, rows, Scale(axis, unit.scale, bounds, stages), difference)
    alt = (
        "Each cell’s estimate and interval over people’s own values, and below them the difference."
    )
    return Figure(name, caption(c, comparison, rows, bounds, protocol), alt, draw)


def caption(
    c: Any,
    comparison: Comparison,
    rows: Sequence[Row],
    bounds: tuple[float, float],
    protocol: Protocol,
) -> str:
    people, texts = sizes(comparison.samples)
    what = "accuracy" if c.between == "questions" else phrase(c, protocol)
    size = counted(people, "participant") + (f" and {counted(texts, 'text')}" if texts else "")
    parts = [sentence(what), "Bars are 95% intervals, and each faint dot is one person."]
    if any(row.series is None for row in rows):
        parts.append("Grey conditions are not in this comparison.")
    if any(len(row.people) > MOST_DOTS for row in rows):
        parts.append(f"A row shows at most {MOST_DOTS} people, evenly spaced by rank.")
    if not all(map(isfinite, bounds)):
        parts.append("A dot beyond the axis is drawn at its end.")
    band = "" if isnan(c.margin) else "; the band is the margin of equivalence"
    return " ".join([*parts, f"Below is the tested difference, from {size}{band}."])


def whole_sides(c: Any, comparison: Comparison, protocol: Protocol) -> list[Row]:
    """Give a row for each of two questions, or one for a preference between two methods."""
    names = side_names(c, protocol)
    if c.between == "methods":
        sample = comparison.samples[0]
        return [Row("", " − ".join(names), 0, comparison.estimate, own_values(sample))]
    sides = [Measure("accuracy", (replace(sample, sign=1),)) for sample in comparison.samples]
    return [row_of("", names[place], 1 - place, sides[place]) for place in (1, 0)]


def cell_rows(comparison: Comparison, results: Results, found: Measures) -> Iterator[Row]:
    """Yield a row for each cell, the reference first. Rows differ by the effect's first name."""
    test, protocol = comparison.test, results.protocol
    own, sides, samples = found[test.subject], {}, iter(comparison.samples)
    for cell in test.cells:
        whole = own[cell.condition]
        # The comparison's own samples, since it may keep only some models and datasets.
        kept = tuple(replace(next(samples), sign=sample.sign) for sample in whole.samples)
        sides[cell] = replace(whole, samples=kept)
    series = {cell: int(cell.condition == test.first) for cell in sides}
    if not (test.effect or protocol.analysis.shared_cells or test.measure == "preference"):
        others = (name for name in own if name not in (test.first, test.second))
        sides |= {Cell(name, 0): own[name] for name in others}
    names = {cell: ("", condition_name(protocol, cell.condition)) for cell in sides}
    cells = sorted(sides, key=lambda cell: list(own).index(cell.condition))
    if test.effect:
        levels = {cell: levels_of(cell, protocol) for cell in sides}
        lead = test.effect[0]
        reference = levels[test.cells[-1]][lead]
        for cell, at in levels.items():
            group = [level_name(protocol, *pair) for pair in at.items() if pair[0] != lead]
            names[cell] = ", ".join(group), level_name(protocol, lead, at[lead])
            series[cell] = int(at[lead] != reference)
        cells.sort(key=lambda cell: [v for name, v in cell.values if name != lead])
        groups = list(dict.fromkeys(names[cell][0] for cell in cells))
        cells.sort(key=lambda cell: (groups.index(names[cell][0]), series[cell]))
    for cell in cells:
        after, before = sides[cell], first_answers(cell, comparison, results, found)
        if test.measure == "gain":
            after, before = (Measure("accuracy", (replace(s, sign=1),)) for s in after.samples)
        row = row_of(*names[cell], series.get(cell), after)
        yield row._replace(before=row_of("", "", None, before)) if before else row


def levels_of(cell: Cell, protocol: Protocol) -> dict[str, str]:
    if protocol.conditions or not cell.condition:
        return {**protocol.levels(cell.condition), **dict(cell.values)}
    return {"condition": cell.condition, **dict(cell.values)}


def first_answers(
    cell: Cell, comparison: Comparison, results: Results, found: Measures
) -> Measure | None:
    """Return the same measure of the answers before the advice, if these are the final ones."""
    test, reliance = comparison.test, results.protocol.analysis.reliance
    if not reliance or (reliance.phase, reliance.final) != (test.phase, test.question):
        return None
    whole = found.get((test.measure, test.phase, reliance.initial or ""), {}).get(cell.condition)
    if not whole or test.measure not in ("accuracy", "brier"):
        return None
    part = whole.among(results.splits, cell.values)
    return part if part.has_answers else None


def row_of(group: str, label: str, series: int | None, measure: Measure) -> Row:
    return Row(group, label, series, measure.estimate(), own_values(measure.samples[0]))


def own_values(sample: Sample) -> np.ndarray:
    """Return each person's own mean."""
    totals, counts = (np.bincount(sample.person, v) for v in (sample.totals, sample.counts))
    return totals[counts > 0] / counts[counts > 0]
