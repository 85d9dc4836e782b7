"""Contrasts, each method's gain over the control, and the regression beside them."""

from typing import Any

import pandas as pd

from analysis.paper.figures import contrast_plot
from analysis.paper.tables import Tables
from analysis.paper.wording import measure_name, pair_name, precision
from analysis.rendering.blocks import Figure, Grid, Section, Table
from analysis.rendering.wording import NONE, each, method_name, number, p_value, with_interval
from analysis.vocabulary import CONTROL


def section(tables: Tables, declared: bool) -> Section:
    contrasts, primary = tables.contrasts, "primary" if declared else "main"
    plot = Figure(
        "contrasts",
        "Differences with their 95% intervals. A filled point is a detectable difference after "
        f"Holm’s correction, which spares the {primary} contrast. The intervals are not corrected, "
        "so that of a hollow point can exclude 0.",
        "Forest plot of the differences. The table that follows gives its figures.",
        lambda: contrast_plot(contrasts, primary),
    )
    rows = [
        [
            pair_name(c),
            measure_name(c),
            gap(c),
            p_value(c.p),
            primary if c.primary else p_value(c.p_holm),
        ]
        for c in each(by_pair(contrasts))
    ]
    table = Table(
        "contrasts",
        "Differences in percentage points (a rating: on its own scale), with 95% intervals from "
        "the two-way cluster jackknife. Holm’s correction applies to p, not to the intervals, and "
        "counts two rows that are the same test once.",
        contrasts,
        Grid(["Contrast", "Measure"], ["Difference", "p", "Holm’s p"], rows),
        terminal="Contrasts [95% interval]",
    )
    blocks: list[Table | Figure] = [plot, table, gains(contrasts), regression(tables.regression)]
    return Section("differences", "Differences", blocks)


def by_pair(contrasts: pd.DataFrame) -> pd.DataFrame:
    pairs = contrasts.groupby(["first", "second"], sort=False).ngroup()
    return contrasts.loc[pairs.sort_values(kind="stable").index]


def gap(c: Any) -> str:
    return with_interval(c.difference, c.low, c.high, *precision(c.measure), sign="+")


def gains(contrasts: pd.DataFrame) -> Table:
    against = contrasts[contrasts["second"] == CONTROL]
    turned = contrasts[contrasts["first"] == CONTROL]
    if len(turned):
        # The primary contrast may name the control first; a gain is still method minus control.
        swaps = {f"first{s}": f"second{s}" for s in ("", "_value", "_n")} | {"low": "high"}
        turned = turned.rename(columns=swaps | {b: a for a, b in swaps.items()})
        turned[["difference", "low", "high"]] *= -1
        against = pd.concat([against, turned])
    against = by_pair(against)
    rows = [
        [
            method_name(c.first),
            measure_name(c),
            *(number(value, *precision(c.measure)) for value in (c.first_value, c.second_value)),
            gap(c),
        ]
        for c in each(against)
    ]
    return Table(
        "control",
        "Each method’s gain over randomly highlighted words, in percentage points (a rating: on "
        "its own scale), with its 95% interval. Random words have another answer key on Q3, so the "
        "fair comparison there is the yes-rate: how often people expected confidence to rise.",
        against,
        Grid(["Method", "Measure"], ["With it", "With control", "Gain"], rows),
        terminal="Gain over the random control [95% interval]",
    )


def regression(odds: pd.DataFrame) -> Table:
    rows = [
        [
            pair_name(c),
            c.question.upper().replace("AND", "and"),
            with_interval(c.odds_ratio, c.low, c.high, 2, 1),
            f"{NONE} ({c.note})" if c.note else p_value(c.p),
        ]
        for c in each(by_pair(odds))
    ]
    return Table(
        "regression",
        "Odds ratios of a correct answer, with 95% intervals, from logistic regression adjusted "
        "for model and dataset, with errors clustered by text and by participant. This is a check "
        "on the jackknife: its p values are uncorrected, and its intervals tend to be too narrow.",
        odds,
        Grid(["Contrast", "Question"], ["Odds ratio", "p"], rows),
    )
