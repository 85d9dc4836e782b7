"""From the cells that a map has gathered to what they stand for: values, ids and exclusions."""

from collections.abc import Collection, Mapping

import pandas as pd

from analysis.answers import cells
from analysis.answers.labels import listed_labels
from analysis.doubts import doubt
from explain import text_id
from studyapp.importing.recoding import recoded

LABEL_COLUMNS = ("gold_label", "predicted_label", "key", "q1")


def settled(
    table: pd.DataFrame,
    values: Mapping[str, Mapping[str, str]],
    known: Mapping[str, Collection[str]],
) -> pd.DataFrame:
    """Recode each column but `answer`, across all items. A cell that no part gave is NaN.

    `known` gives a column's options, among which NA is not an empty cell.
    """
    table = table.copy()
    # `labels` is first, since it says whether NA is a label in the others.
    for name in sorted(
        set(table.columns) - {"answer", "rejected"}, key=lambda n: (n != "labels", n)
    ):
        options = [*known.get(name, ())]
        options += listed_labels(table.filter(["labels"]).dropna()) if name in LABEL_COLUMNS else []
        given = table[name].notna().to_numpy()
        meant = recoded(table.loc[given, name], values.get(name.lower(), {}), name, options=options)
        table.loc[given, name] = meant.to_numpy()
    if "text" in table:
        hashes = table.pop("text").fillna("").map(lambda text: text_id(text) if text else "")
        table["text_id"] = filled(table, "text_id", hashes)
    return with_exclusions(table).fillna("")


def filled(table: pd.DataFrame, name: str, default: pd.Series) -> pd.Series:
    """Return the column, with `default` in the rows of the parts that do not give it."""
    return table[name].where(table[name].notna(), default.to_numpy()) if name in table else default


def with_exclusions(table: pd.DataFrame) -> pd.DataFrame:
    reasons = filled(table, "exclusion_reason", pd.Series("", table.index))
    reasons = reasons.mask(reasons.str.casefold().isin(cells.BLANKS), "")
    if "excluded" not in table and (is_flag := reasons.str.casefold().isin(cells.FALSE)).any():
        raise ValueError(
            f"line {table.index[is_flag][0]}: exclusion_reason is {reasons[is_flag].iloc[0]!r}, "
            "and any reason excludes a row; say what each value stands for under "
            '[values.exclusion_reason], with "" for no reason'
        )
    flags = filled(table, "excluded", reasons.ne("").map({True: "true", False: "false"}))
    if "rejected" in table:
        rejected = table.pop("rejected").to_numpy(bool)
        with_ours = (reasons + "; rejected on the platform").str.removeprefix("; ")
        reasons, flags = reasons.mask(rejected, with_ours.to_numpy()), flags.mask(rejected, "true")
    if len(table) and flags.str.casefold().isin(cells.TRUE).all():
        doubt("every row is excluded. Check `excluded` and `exclusion_reason` in the map.")
    return table.assign(excluded=flags, exclusion_reason=reasons)
