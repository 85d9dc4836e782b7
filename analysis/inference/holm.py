"""Holm's correction over every comparison but the primary one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def distinct_tests(table: pd.DataFrame, subject: Sequence[str]) -> pd.Series:
    """Number the distinct tests. Two rows on one subject can be the same test under two names.

    Accuracy and net accuracy are, when both sides share their keys; so are a yes-no question's
    two shares.
    """
    figures = table.assign(size=table["difference"].abs(), width=table["high"] - table["low"])
    rounded = figures[["size", "width", "p"]].astype(float).round(10)
    keys = pd.concat([table.filter(list(subject)), rounded], axis="columns")
    return keys.groupby(list(keys.columns), dropna=False, sort=False).ngroup()


def corrected(table: pd.DataFrame, subject: Sequence[str]) -> pd.Series:
    """Return Holm's p for each row, counting each test once. The primary test keeps its own p."""
    tests, p = distinct_tests(table, subject), table["p"].astype(float)
    in_family = p.notna() & ~tests.isin(tests[table["primary"]])
    if not in_family.any():
        return p
    family = p[in_family].groupby(tests[in_family]).max().sort_values()
    # statsmodels gives the same, but runs a whole garbage collection each time.
    adjusted = (family * np.arange(len(family), 0, -1)).cummax().clip(upper=1)
    return tests.map(adjusted).where(in_family, p)
