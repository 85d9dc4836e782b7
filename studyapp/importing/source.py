"""The file that a map reads: a platform's results, or any table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from analysis import restore_text
from explain import text_id
from hits import Export, Status, is_export
from studyapp.errors import StudyError
from studyapp.folder import faults
from studyapp.folder.spelling import column_key, label_key
from studyapp.folder.tables import read_table
from studyapp.importing.column_map import ColumnMap, Part
from studyapp.importing.results import HEADERS, export_in, read_results

RANGE = re.compile(r"(-?\d+(?:\.\d+)?)? ?\.\. ?(-?\d+(?:\.\d+)?)?")


@dataclass(frozen=True)
class Source:
    rows: pd.DataFrame
    export: Export | None = None

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {column_key(str(name)): str(name) for name in self.rows}

    def column(self, pattern: str, number: int) -> pd.Series:
        name = pattern.replace("{n}", str(number))
        if column_key(name) not in self.spellings:
            nearest = faults.nearest(name, self.spellings.values())
            raise ValueError(f"there is no column {name}; {nearest}")
        return self.rows[self.spellings[column_key(name)]].astype("str").fillna("").str.strip()

    def item(self, part: Part, number: int, values: Mapping[str, dict[str, str]]) -> pd.DataFrame:
        """The part's columns and constants for one item of each row."""
        table = pd.DataFrame(index=self.rows.index)
        if self.export:
            table["participant"], table["sitting"] = self.rows["worker"], self.rows["submission_id"]
        for target, constant in part.constants.items():
            table[target] = constant.replace("{n}", str(number))
        for target, pattern in part.columns.items():
            table[target] = self.column(pattern, number)
        for target in (values.keys() & set(table)) - {"answer"}:
            table[target] = translated(table[target], values[target])
        if "text" in table:
            hashes = table.pop("text").map(lambda text: text_id(text) if text else "")
            table["text_id"] = table.get("text_id", hashes)
        return self.with_exclusions(table)

    def with_exclusions(self, table: pd.DataFrame) -> pd.DataFrame:
        reasons = table.get("exclusion_reason", pd.Series("", table.index))
        flags = table.get("excluded", reasons.ne("").map({True: "true", False: "false"}))
        if self.export:
            rejected = self.rows["status"] == Status.REJECTED
            with_ours = (reasons + "; rejected on the platform").str.removeprefix("; ")
            reasons, flags = reasons.mask(rejected, with_ours), flags.mask(rejected, "true")
        simulated = table.get("simulated", "false")
        return table.assign(excluded=flags, exclusion_reason=reasons, simulated=simulated)


def read_source(path: Path, columns: ColumnMap, encoding: str) -> Source:
    if path.suffix.lower() == ".xml":
        export = read_results(path, encoding)
        return Source(export.submissions, export)
    table = read_table(path, encoding=encoding, expect=[*columns.sources, *HEADERS])
    if is_export(list(table.columns)):
        export = export_in(table, path)
        others = table.loc[export.submissions.index].drop(
            columns=export.submissions, errors="ignore"
        )
        return Source(pd.concat([others, export.submissions], axis="columns"), export)
    if not all("participant" in part.targets for part in columns.readings):
        raise StudyError(
            f"{path}: is neither MTurk's Batch Results nor Prolific's export, so the map must "
            "give `participant` under [columns]."
        )
    return Source(restore_text(table))


def translated(column: pd.Series, meanings: Mapping[str, str]) -> pd.Series:
    read = translator(meanings)
    return column.map({value: read(value) for value in column.unique()}).astype("str")


def translator(meanings: Mapping[str, str]) -> Callable[[str], str]:
    """A key such as "1..21" stands for every number from one to the other; either may be open."""
    exact = {label_key(typed): meant for typed, meant in meanings.items()}
    ranges = [
        (float(found[1] or "-inf"), float(found[2] or "inf"), meant)
        for typed, meant in meanings.items()
        if (found := RANGE.fullmatch(typed.strip()))
    ]

    def read(value: str) -> str:
        key = label_key(value)
        if key in exact or not re.fullmatch(r"-?\d+(\.\d+)?", key):
            return exact.get(key, value)
        return next((meant for low, high, meant in ranges if low <= float(key) <= high), value)

    return read
