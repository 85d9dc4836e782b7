"""The columns of answers.csv that only some protocols have."""

import re

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import one_spelling, parsed, without_missing
from protocols import Protocol, conversation
from protocols.analysis_plan import SCREEN_MEASURES
from protocols.measures import has_screen_for
from protocols.values import column_in

#: The columns that each split is read from, where that is not the column of its own name.
SPLIT_COLUMNS = {"advice_right": ["gold_label", "predicted_label"], "gold": ["gold_label"]}


def added_columns(protocol: Protocol) -> list[str]:
    """Name the added columns that the analysis reads. Any other may be the user's own."""
    return [
        *(f"factor:{name}" for name in protocol.factors),
        *(f"column:{name}" for name in protocol.exported_columns),
        *(
            column
            for measure, column in SCREEN_MEASURES.items()
            if measure in protocol.analysis.names or has_screen_for(protocol, measure)
        ),
        *(conversation.COLUMNS if protocol.conversations() else ()),
    ]


def settle_added_columns(rows: pd.DataFrame, protocol: Protocol) -> None:
    """Write a flag as `true` or `false`, a count as a whole number, and a missing value as ""."""
    for name in rows.columns.intersection(added_columns(protocol)):
        if name.startswith("factor:"):
            factor = name.removeprefix("factor:")
            levels = {c: protocol.levels(c).get(factor, "") for c in rows["condition"].unique()}
            rows[name] = parsed(rows["condition"], levels.get).astype("str")
        elif column_in(name):
            rows[name] = one_spelling(without_missing(rows[name]), cells.composed)
        else:
            read = whole_number if name in ("clicks", "turns") else flag
            rows[name] = parsed(rows[name], read).astype("str")


def require_split_columns(rows: pd.DataFrame, protocol: Protocol) -> None:
    """Refuse answers on texts that cannot be split as `[analysis] by` asks."""
    for split in protocol.analysis.by if rows["text_id"].ne("").any() else ():
        for column in () if split.startswith("answer:") else SPLIT_COLUMNS.get(split, [split]):
            if column not in rows or (split in SPLIT_COLUMNS and rows[column].eq("").all()):
                raise ValueError(
                    f"the answers have no {column}, which `{split}` in [analysis] by needs; add "
                    "the column, or remove the split"
                )


def flag(text: str) -> str:
    return "" if cells.folded(text) in cells.BLANKS else str(cells.flag(text)).lower()


def whole_number(text: str) -> str:
    if (typed := cells.folded(text)) in cells.BLANKS:
        return ""
    if not re.fullmatch(r"[0-9]{1,9}", typed):
        raise ValueError(f"is {text[:80]!r}; give a whole number, or leave it empty")
    return str(int(typed))
