"""The file that a map reads: a platform's results, or any table."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from analysis import restore_text
from analysis.answers.columns import without_missing
from analysis.doubts import doubt
from hits import Export, Status, is_export
from studyapp.errors import StudyError
from studyapp.folder import faults
from studyapp.folder.spelling import column_key, columns_named
from studyapp.folder.tables import read_table
from studyapp.folder.tables.qualtrics import previews
from studyapp.importing.column_map import ColumnMap, Part
from studyapp.importing.json_cells import at_path
from studyapp.importing.recoding import Meanings
from studyapp.importing.results import HEADERS, export_in, read_results
from studyapp.words import count, some


@dataclass(frozen=True)
class Source:
    rows: pd.DataFrame
    export: Export | None = None
    #: The lines of all the file's rows, where `rows` is only some of them.
    lines: pd.Index | None = None

    @cached_property
    def header(self) -> list[str]:
        return [str(name) for name in self.rows]

    def only(self, chosen: pd.Series) -> Self:
        lines = self.rows.index if self.lines is None else self.lines
        return replace(self, rows=self.rows[chosen], lines=lines)

    def without_previews(self, columns: ColumnMap) -> Self:
        """Leave out Qualtrics' previews, unless the map itself reads a column that marks them."""
        marks = previews(self.rows)
        if not marks or not set(map(column_key, marks)).isdisjoint(
            map(column_key, columns.sources)
        ):
            return self
        is_preview = pd.DataFrame(marks).any(axis="columns")
        if lines := [str(line) for line in self.rows.index[is_preview]]:
            doubt(
                f"left out {count(len(lines), 'preview or test response')} of Qualtrics (line "
                f"{some(lines)}). To choose the rows yourself, name {next(iter(marks))} under "
                "[where]."
            )
        return self.only(~is_preview)

    def chosen_by(self, part: Part) -> Self:
        """Return the rows that the part's [where] lets through."""
        source = self
        for name, wanted in part.where.items():
            column = without_missing(source.column(name, 1), wanted)
            meanings = Meanings(dict.fromkeys(wanted, "wanted"), column.unique())
            source = source.only(column.isin([c for c in column.unique() if meanings.get(c)]))
            if source.rows.empty and not column.empty:
                found = some([repr(cell[:40]) for cell in column.unique()])
                doubt(f"no row has {name} = {some(wanted)}, as [where] asks. It holds {found}.")
        return source

    def column(self, pattern: str, number: int) -> pd.Series:
        """Return the named column, or for `COLUMN.PATH`, what its JSON cells hold there."""
        name = pattern.replace("{n}", str(number))
        dots = [place for place, character in enumerate(name) if character == "."]
        for end in [len(name), *reversed(dots)]:
            found = columns_named(name[:end], self.header)
            if len(found) > 1:
                raise ValueError(
                    f"{count(len(found), 'column')} could be {name[:end]} ({some(found)}); name "
                    "one exactly, or rename the others"
                )
            if found:
                cells = self.rows[found[0]].astype("str").fillna("").str.strip()
                return cells if end == len(name) else at_path(cells, name[end + 1 :])
        raise ValueError(f"there is no column {name}; {faults.nearest(name, self.header)}")

    def item(self, part: Part, number: int) -> pd.DataFrame:
        """Return the part's columns and constants for one item of each row, as they are written."""
        table = pd.DataFrame(index=self.rows.index)
        if self.export:
            table["participant"], table["sitting"] = self.rows["worker"], self.rows["submission_id"]
            table["rejected"] = self.rows["status"] == Status.REJECTED
        for target, constant in part.constants.items():
            text = constant.replace("{n}", str(number))
            table[target] = self.with_row_numbers(text) if "{row}" in text else text
        for target, pattern in part.columns.items():
            table[target] = self.column(pattern, number)
        return table

    def with_row_numbers(self, text: str) -> pd.Series:
        """Rows that are left out keep their numbers, so that a filter changes nobody's id."""
        lines = self.rows.index if self.lines is None else self.lines
        numbers = lines.get_indexer(self.rows.index) + 1
        return pd.Series([text.replace("{row}", str(n)) for n in numbers], self.rows.index, "str")


def read_source(path: Path, columns: ColumnMap, encoding: str) -> Source:
    if path.suffix.lower() == ".xml":
        export = read_results(path, encoding)
        return Source(export.submissions, export)
    # A path into a JSON cell begins with its column's name.
    names = [name for source in columns.sources for name in (source, source.partition(".")[0])]
    table = read_table(path, encoding=encoding, expect=[*names, *HEADERS], respell=False)
    if is_export(list(table.columns)):
        export = export_in(table, path)
        others = table.loc[export.submissions.index].drop(
            columns=export.submissions, errors="ignore"
        )
        return Source(pd.concat([others, export.submissions], axis="columns"), export)
    if not all("participant" in part.targets for part in columns.readings):
        raise StudyError(
            f"{path}: is neither MTurk's Batch Results nor Prolific's export, so the map must "
            'give `participant` under [columns], or participant = "{row}" under [constants].'
        )
    return Source(restore_text(table))
