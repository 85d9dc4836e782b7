"""What `diagnose` measured of the items that people see."""

from pathlib import Path
from typing import Any

import pandas as pd

from analysis.diagnostics.faithfulness import ITEMS_TABLE, MEASURES
from analysis.spreadsheet import restore_text
from analysis.vocabulary import ITEM
from explain import read_records
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.jobs.diagnosing.measuring import scores_id


def item_measures(folder: Path) -> list[dict[str, Any]]:
    """Read what `diagnose` measured, for the explanations that the study still has."""
    path, explanations = folder / "report" / f"{ITEMS_TABLE}.csv", folder / "explanations.jsonl"
    if not (path.is_file() and explanations.is_file()):
        return []
    columns = [*ITEM, "scores_id", *MEASURES]
    table = restore_text(read_table(path, expect=columns))
    if not set(columns) <= set(table):
        raise StudyError(f"{path} has been edited. Run `secondguess diagnose` again.")
    table[list(MEASURES)] = table[list(MEASURES)].apply(pd.to_numeric, errors="coerce")
    current = {
        (*(getattr(record, name) for name in ITEM), scores_id(record))
        for record in read_records(explanations)
    }
    rows = [dict(zip(columns, row, strict=True)) for row in table[columns].to_numpy().tolist()]
    return [row for row in rows if tuple(row[name] for name in (*ITEM, "scores_id")) in current]
