"""Another study's answers to the five questions, as annotations.csv."""

from pathlib import Path

import pandas as pd

from analysis import check_annotations
from studyapp.importing.column_map import ColumnMap
from studyapp.importing.merging import merge_into, with_pseudonyms
from studyapp.importing.source import Source
from studyapp.results.rows import ANNOTATION_COLUMNS, FIVE

SAME_ANNOTATION = ["participant", "dataset", "model", "method", "text_id"]


def import_annotations(source: Source, columns: ColumnMap, out: Path) -> int:
    """Add the file's annotations to `out`, replacing any that were imported before."""
    items = [source.item(columns, n, columns.values) for n in range(1, columns.items_per_row + 1)]
    new = pd.concat(items).sort_index(kind="stable").rename_axis("line")
    new = new.assign(**{question: "" for question in FIVE if question not in new})
    new = new[new[FIVE].ne("").any(axis="columns")]
    if source.export:
        new["platform"] = source.export.platform
    check_annotations(new)
    if columns.pseudonyms:
        new = with_pseudonyms(new, out.parent)
    merge_into(out, new, ANNOTATION_COLUMNS, SAME_ANNOTATION)
    return len(new)
