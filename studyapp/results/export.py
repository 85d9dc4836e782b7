"""Writing answers.csv and annotations.csv, and never over answers that would be lost."""

import re
from collections.abc import Collection, Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.models import Answer, Trial
from studyapp.results.rows import (
    ANNOTATION_COLUMNS,
    ANSWER_COLUMNS,
    COUNT_COLUMNS,
    Row,
    Table,
    tables_for,
)
from studyapp.storage.files import replacing
from studyapp.words import count

if TYPE_CHECKING:
    import pandas as pd

#: Whichever of the two files one is, these find its header.
KNOWN_COLUMNS = {*ANNOTATION_COLUMNS, *ANSWER_COLUMNS}
ROWS_AT_ONCE = 2000
Files = list[tuple[Table, Path]]


def files_for(terms: Terms, folder: Path, out: Path | None = None) -> Files:
    """Pair each of the study's tables with its path in `folder`, or only the first with `out`."""
    tables = tables_for(terms)
    return [(tables[0], out)] if out else [(t, folder / f"{t.name}.csv") for t in tables]


def csv_pieces(rows: Iterator[Row], columns: Sequence[str]) -> Iterator[str]:
    import pandas as pd

    from analysis import write_csv

    # A dataset's column may have a comma or a line break in its name.
    write_csv(pd.DataFrame(columns=list(columns)), text := StringIO(newline=""))
    yield (header := text.getvalue())
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        text = StringIO(newline="")
        table = pd.DataFrame(batch, columns=list(columns))
        # Beside an empty cell, a count of 2 would be written as 2.0.
        write_csv(table.astype({name: "Int64" for name in COUNT_COLUMNS if name in table}), text)
        yield text.getvalue().removeprefix(header)


def as_read(rows: Iterator[Row], columns: Sequence[str]) -> "pd.DataFrame":
    """Return the table of text that writing these rows and reading the file back would give."""
    import pandas as pd

    cells = [tuple(map(row.get, columns)) for row in rows]
    texts = {name: as_text([row[place] for row in cells]) for place, name in enumerate(columns)}
    table = pd.DataFrame(texts, index=pd.RangeIndex(2, len(cells) + 2, name="line"), dtype="str")
    table.attrs["restored"] = True
    return table


def as_text(column: list[object]) -> list[str]:
    def text(cell: object) -> str:
        if isinstance(cell, bool):
            return str(cell).lower()
        return "" if cell is None else re.sub(r"\r\n?", "\n", str(cell)).strip()

    # A set would take True for 1, and 1 for 1.0.
    if len(set(map(type, column)) & {bool, int, float}) > 1:
        return list(map(text, column))
    return list(map({cell: text(cell) for cell in set(column)}.__getitem__, column))


def people_in(path: Path) -> set[str]:
    """Return the participants of a file of answers, leaving out simulated ones."""
    if not path.exists() or not path.stat().st_size:
        return set()
    from analysis import restore_text
    from studyapp.folder.tables import read_table

    table = restore_text(read_table(path, expect=KNOWN_COLUMNS))
    if "simulated" in table:
        table = table[~table["simulated"].str.lower().isin(["true", "1", "yes"])]
    if len(table) and "participant" not in table:
        raise StudyError(f"{path} is not a file of answers. Move it, or choose another --out.")
    return set(table["participant"]) if len(table) else set()


def safe_to_write(files: Files, stored_people: Collection[str] = ()) -> tuple[Files, list[str]]:
    """Return the `files` that hold nobody else's answers, as the first must, and warnings."""
    safe, warnings = [], []
    for table, path in files:
        try:
            if lost := people_in(path) - set(stored_people):
                raise StudyError(
                    f"{path} holds people's answers, which would be overwritten: "
                    f"{count(len(lost), 'person is', 'people are')} not in the answers to be "
                    "written. Move it, or give --out FILE."
                )
            safe.append((table, path))
        except StudyError as error:
            if not safe:
                raise
            warnings.append(f"{path.name} was left as it is. {error}")
    return safe, warnings


def export(study: Published, files: Files) -> None:
    for table, path in files:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_pieces(table.rows(study), table.columns))


def stored_count(terms: Terms, **whose: object) -> str:
    """Such as "900 annotations". `whose` filters the trials."""
    trials = Trial.objects.filter(**whose)
    if terms.has_annotations:
        return count(trials.count(), "annotation")
    return count(Answer.objects.filter(trial__in=trials).count(), "answer")
