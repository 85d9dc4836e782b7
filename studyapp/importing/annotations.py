"""Another study's answers to the five questions, as annotations.csv."""

from pathlib import Path

import pandas as pd

from analysis import check_annotations
from studyapp.importing.column_map import ColumnMap
from studyapp.importing.merging import AS_THEY_ARE, Layout, Merge, add_rows
from studyapp.importing.settling import settled
from studyapp.importing.source import Source
from studyapp.results.rows import ANNOTATION_COLUMNS, FIVE

SAME_ANNOTATION = ["participant", "dataset", "model", "method", "text_id"]


def import_annotations(
    source: Source, columns: ColumnMap, out: Path, merge: Merge = AS_THEY_ARE
) -> int:
    """Add the file's annotations to `out`, and return how many it has."""
    rows = source.without_previews(columns).chosen_by(columns)
    items = [rows.item(columns, n) for n in range(1, columns.items_per_row + 1)]
    new = settled(pd.concat(items).sort_index(kind="stable"), columns.values, {})
    new = new.assign(**{question: "" for question in FIVE if question not in new})
    new = new[new[FIVE].ne("").any(axis="columns")].rename_axis("line")
    if source.export:
        new["platform"] = source.export.platform
    new["simulated"] = "false"
    check_annotations(new)
    layout = Layout(ANNOTATION_COLUMNS, SAME_ANNOTATION, FIVE)
    add_rows(out, new, layout, merge, pseudonyms=columns.pseudonyms, own_ids=not source.export)
    return len(new)
