"""The automatic measures of each item, set against how people answered on it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t

from analysis.diagnostics.faithfulness import DEFINITION, MEASURES
from analysis.diagnostics.removal import TEXT
from analysis.inference.jackknife import ALPHA
from analysis.rendering.blocks import Grid, Section, Table
from analysis.rendering.wording import NONE, each, method_name, number
from analysis.vocabulary import ITEM, POOLED, in_order
from protocols import Protocol
from protocols.values import question_of

FEWEST_TEXTS = 5
# An item's mean answer on a scale, as against its share of right answers.
RATING = " mean"


def five_outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each item of the scored annotations, with people's mean results on it."""
    names = {"q1_correct": "Q1 right", "q2": f"Q2{RATING}", "q3_correct": "Q3 right"}
    return rows.astype({"method": "str"}).groupby(ITEM)[list(names)].mean().rename(columns=names)


def protocol_outcomes(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Return each item's mean result on every question with a key or a scale."""
    answered, found = rows[rows["answer"].ne("")], dict[str, pd.Series]()
    for (phase, name), part in answered.groupby(["phase", "question"], sort=False):
        question = protocol.questions[question_of(str(name))]
        is_repeated = answered.loc[answered["question"] == name, "phase"].nunique() > 1
        heading = f"{phase} {name}" if is_repeated else str(name)
        item = [part[key].astype("str") for key in ITEM]
        if question.key:
            found[f"{heading} right"] = part["score"].fillna(0).groupby(item).mean()
        elif question.is_rating:
            found[heading + RATING] = part["answer"].astype(float).groupby(item).mean()
    return pd.DataFrame(found)


def section(outcomes: pd.DataFrame, measures: Sequence[Mapping[str, Any]]) -> Section:
    """Set `outcomes` beside `measures`. Without items that have both, the section is empty."""
    title = "Faithfulness beside people’s answers"
    if outcomes.empty or not measures:
        return Section("beside-people", title, [])
    items = pd.DataFrame(measures).merge(outcomes.reset_index(), on=ITEM)
    ours = [name for name in MEASURES if items[name].notna().any()]
    theirs = [name for name in outcomes if items[name].notna().any()]
    tables = [_means(items, ours, theirs), _correlations(items, ours, theirs)] if theirs else []
    return Section("beside-people", title, tables)


def correlation(x: pd.Series, y: pd.Series, texts: pd.Series) -> tuple[float, float, float]:
    """Return Pearson's r and its interval, from a jackknife over texts on Fisher's z."""
    if min(x.nunique(), y.nunique()) < 2:
        return np.nan, np.nan, np.nan
    x, y = x - x.mean(), y - y.mean()
    terms = pd.DataFrame({"n": 1, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y})
    by_text = terms.groupby(texts).sum()
    count, r = len(by_text), float(x.corr(y))
    if count < FEWEST_TEXTS:
        return r, np.nan, np.nan
    s = by_text.sum() - by_text
    spread = (s.xx - s.x**2 / s.n) * (s.yy - s.y**2 / s.n)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.arctanh(
            ((s.xy - s.x * s.y / s.n) / np.sqrt(spread.where(spread > 1e-15))).to_numpy()
        )
        half = t.ppf(1 - ALPHA / 2, count - 1) * np.sqrt((count - 1) * z.var())
        low, high = np.tanh(np.arctanh(r) + np.array([-half, half]))
    return r, float(low), float(high)


def _by_method(items: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for method in in_order(items["method"]):
        yield method, items[items["method"] == method]


def _means(items: pd.DataFrame, ours: list[str], theirs: list[Any]) -> Table:
    rows: list[dict[str, Any]] = [
        {"method": method, "items": len(part), **part[[*ours, *theirs]].mean()}
        for method, part in _by_method(items)
    ]

    def shown(name: str, value: float) -> str:
        return (
            NONE if np.isnan(value) else f"{value:.2f}" if name.endswith(RATING) else number(value)
        )

    headings: list[str | tuple[str, str]] = ["Items"]
    headings += [("Automatic", MEASURES[name]) for name in ours] + [("People", n) for n in theirs]
    cells = [
        [method_name(r["method"]), f"{r['items']:,}", *(shown(n, r[n]) for n in (*ours, *theirs))]
        for r in rows
    ]
    caption = f"Means over the items that people answered: in %, or on a scale. {DEFINITION}"
    grid = Grid(["Method"], headings, cells)
    terminal = "Faithfulness beside people’s answers"
    return Table("faithfulness_people", caption, pd.DataFrame(rows), grid, terminal=terminal)


def _correlations(items: pd.DataFrame, ours: list[str], theirs: list[Any]) -> Table:
    groups = list(_by_method(items))
    if len(groups) > 1:
        groups.append((POOLED, items))
    rows = []
    for method, part in groups:
        for measure in ours:
            for outcome in theirs:
                both = part.dropna(subset=[measure, outcome])
                found = correlation(both[measure], both[outcome], both.groupby(TEXT).ngroup())
                rows.append((method, measure, outcome, len(both), *found))
    table = pd.DataFrame(rows, columns=["method", "measure", "outcome", "n", "r", "low", "high"])
    cells = [
        [method_name(str(method)), MEASURES[str(measure)], *map(_with_interval, each(part))]
        for (method, measure), part in table.groupby(["method", "measure"], sort=False)
    ]
    caption = (
        "Pearson’s correlation over items between each measure and people’s mean answer, with a "
        "95% jackknife interval over texts. None is corrected for the number of others."
    )
    grid = Grid(["Method", "Measure"], theirs, cells)
    return Table("faithfulness_correlations", caption, table, grid)


def _with_interval(row: Any) -> str:
    if np.isnan(row.r):
        return NONE
    interval = "" if np.isnan(row.low) else f" [{row.low:.2f}, {row.high:.2f}]"
    return f"{row.r:.2f}{interval}".replace("-", "−")
