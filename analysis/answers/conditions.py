"""Each row's condition, from its `condition` cell or from its `factor:NAME` cells."""

import numpy as np
import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from protocols import Protocol


def conditions_of(rows: pd.DataFrame, protocol: Protocol) -> pd.Series:
    """Name each row's condition as `Protocol.name_in` does, or give "" where it is not known.

    A level that is assigned between people is taken from any of the person's rows.
    """
    partial = [f(c) for f in (protocol.block_of, protocol.group_of) for c in protocol.conditions]
    known = dict.fromkeys(filter(None, [*protocol.conditions, *partial]))
    named = parsed(rows["condition"], cells.name_among(known, cells.BLANKS)).fillna("")
    levels = {name: levels_of(rows, named, protocol, name) for name in protocol.all_factors}
    conditions = np.full(len(rows), "", object)
    for phase_name, places in rows.groupby("phase").indices.items():
        phase = protocol.phase(str(phase_name))
        factors = protocol.levels(protocol.name_in(phase, next(iter(protocol.conditions))))
        if not factors:
            continue
        first, *others = (levels[name].iloc[places] for name in factors)
        joined = first.str.cat([other.array for other in others], sep=".") if others else first
        conditions[places] = joined.fillna("").to_numpy()
        for name in factors if protocol.factors and phase.is_analysed else ():
            if (empty := levels[name].iloc[places].isna()).any():
                raise ValueError(
                    f"line {empty.index[empty][0]}: has no level of `{name}`; give "
                    f"{cells.either(list(protocol.factors[name].levels))} under factor:{name}, or "
                    "the whole condition"
                )
    return pd.Series(conditions, rows.index, "str")


def levels_of(rows: pd.DataFrame, named: pd.Series, protocol: Protocol, name: str) -> pd.Series:
    """Return each row's level of one factor, or NaN. `named` are the conditions that are given."""
    factor, column = protocol.all_factors[name], f"factor:{name}"
    levels = parsed(named, lambda condition: protocol.levels(condition).get(name)).astype("str")
    if column in rows:
        given = parsed(rows[column], cells.name_among(factor.levels, cells.BLANKS)).astype("str")
        if (clash := (levels.notna() & given.notna() & levels.ne(given)).to_numpy()).any():
            raise ValueError(
                f"line {rows.index[clash][0]}: {column} is {given[clash].iloc[0]!r}, but condition "
                f"is {named[clash].iloc[0]!r}; make them agree, or leave one out"
            )
        levels = levels.where(levels.notna(), given)
    if factor.assign != "between":
        return levels
    own = levels.groupby(rows["participant"].to_numpy()).transform("first")
    levels = levels.where(levels.notna(), own)
    return levels.fillna(next(iter(factor.levels))) if len(factor.levels) == 1 else levels
