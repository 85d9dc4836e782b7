"""Each answer's value of each split in `[analysis] by`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.answers import cells
from analysis.answers.columns import one_spelling
from analysis.inference.jackknife import Codes
from protocols import Protocol
from protocols.measures import conditions_with, has_screen_for, in_sorted_order
from protocols.values import question_in, question_of

#: A split with more values than this is left out, with a caution.
MOST_VALUES = 60
#: By split, phase and question, and then by each condition that was asked it: the values found.
Seen = Mapping[tuple[str, str, str], Mapping[str, Sequence[str]]]


class Splits:
    """The splits of the analysed `rows`. `values` has each one's, the reference first."""

    def __init__(self, rows: pd.DataFrame, protocol: Protocol) -> None:
        self.rows, self.protocol = rows, protocol
        #: By split: each row's value, or "". `advice_right` is always here.
        self.cells = {
            split: split_cells(rows, protocol, split)
            for split in dict.fromkeys([*protocol.analysis.by, "advice_right"])
        }
        found = {split: set(column.unique()) - {""} for split, column in self.cells.items()}
        self.too_fine = {split: len(v) for split, v in found.items() if len(v) > MOST_VALUES}
        self.values = {
            split: [] if split in self.too_fine else in_sorted_order(values)
            for split, values in found.items()
        }
        self._codes = {split: self._numbered(split) for split in self.cells}

    def has(self, places: Codes, values: Sequence[tuple[str, str]]) -> NDArray[np.bool_]:
        """Return which of the answers at `places` have each of these splits at its value."""
        chosen = np.ones(len(places), bool)
        for split, value in values:
            known = self.values[split]
            chosen &= value in known and self._codes[split][places] == known.index(value)
        return chosen

    @cached_property
    def keys(self) -> pd.DataFrame:
        """The columns from which a part's baseline and the model's accuracy are counted."""
        return self.rows[["dataset", "right", "gold", "predicted"]].astype(object)

    @cached_property
    def seen(self) -> Seen:
        seen: dict[tuple[str, str, str], dict[str, list[str]]] = {}
        for (phase, name, condition), at in positions(self.rows, "condition").items():
            places = self.rows.index[at]
            for split, codes in self._codes.items():
                found = [self.values[split][c] for c in np.unique(codes[places]) if c >= 0]
                seen.setdefault((split, phase, question_of(name)), {})[condition] = found
        return seen

    def _numbered(self, split: str) -> Codes:
        codes = np.full(self.rows.index.max() + 1 if len(self.rows) else 0, -1)
        codes[self.rows.index] = pd.Index(self.values[split]).get_indexer(
            pd.Index(self.cells[split])
        )
        return codes


def positions(rows: pd.DataFrame, *columns: str) -> Mapping[tuple[str, ...], Codes]:
    """Find the rows of each phase and question, and of each value of any more `columns`."""
    found = rows.groupby(["phase", "question", *columns]).indices
    return cast(Mapping[tuple[str, ...], Codes], found)


def split_cells(rows: pd.DataFrame, protocol: Protocol, split: str) -> pd.Series:
    """Return each row's value of a split, or "" where it has none."""
    if name := question_in(split):
        return answers_to(rows, protocol, name)
    if split == "advice_right":
        is_right = np.where(rows["predicted"].eq(rows["gold"]), "true", "false")
        column = pd.Series(is_right, rows.index).where(rows["predicted"].ne(""), "")
        column = column.where(rows["gold"].ne(""), "")
    elif split == "gold":
        spelled = dict(zip(rows["gold"].tolist(), rows["gold_label"].tolist(), strict=True))
        column = rows["gold"].map(spelled)
    elif split not in rows:
        column = pd.Series("", rows.index)
    else:
        column = revealed(rows, protocol) if split == "revealed" else rows[split]
    return column.astype("str").where(rows["text_id"].ne(""), "")


def answers_to(rows: pd.DataFrame, protocol: Protocol, name: str) -> pd.Series:
    """Return the answer to a question in each row's own trial, or else where it was asked once."""
    given = one_spelling(rows["answer"].where(rows["question"].eq(name), ""), cells.composed)
    given = given.mask(given.eq(""))
    once = [phase.name for phase in protocol.phases if not (phase.has_text or phase.per_block)]
    asked_once = given.where(rows["phase"].isin(once))
    found = given.groupby(rows["trial"]).transform("first")
    for keys in (["person", "sitting"], ["person"]):
        found = found.fillna(asked_once.groupby([rows[key] for key in keys]).transform("first"))
    return found.fillna("").astype("str")


def revealed(rows: pd.DataFrame, protocol: Protocol) -> pd.Series:
    """Return whether the button was pressed: on the row's own screen, or else in its trial."""
    pressed = rows["revealed"].mask(rows["revealed"].eq(""))
    if has_screen_for(protocol, "revealed"):
        has_button = np.zeros(len(rows), bool)
        for (phase, name), places in positions(rows).items():
            having = conditions_with(protocol, "revealed", protocol.phase(phase), name)
            has_button[places] = rows["condition"].iloc[places].isin(having) | (having == [""])
        pressed = pressed.where(has_button)
    return pressed.fillna(pressed.groupby(rows["trial"]).transform("first")).fillna("")


def is_of_the_text(split: str) -> bool:
    """Return whether a split has one value for all who meet a text in one condition."""
    return split != "revealed" and not question_in(split)
