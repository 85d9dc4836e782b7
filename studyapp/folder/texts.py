"""A table of labelled texts."""

import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from protocols.spreadsheet_errors import is_empty_cell
from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.label_coding import label_coding
from studyapp.folder.options import labels_among, options_in
from studyapp.folder.spelling import label_key
from studyapp.folder.tables import read_table
from studyapp.folder.tables.limits import OneColumn
from studyapp.folder.text_columns import NO_LABELS, columns_of_table, expected_names
from studyapp.words import count, some


@dataclass(frozen=True)
class Texts:
    rows: pd.DataFrame  # `text` and `label`, and any `options`, by line; a pair is a tuple
    text_columns: list[str]
    label_column: str
    lines_without_text: list[int]


def read_every_column(path: Path, dataset: Dataset) -> pd.DataFrame:
    texts, labels = expected_names(dataset)
    try:
        return read_table(
            path,
            encoding=dataset.encoding,
            expect=[*texts, *labels, *dataset.option_columns],
            # A cell too many may come from any option, so it cannot be given back to the text.
            prose=() if dataset.options else texts,
            header=dataset.header,
        )
    except OneColumn:
        raise StudyError(f"{path}: {NO_LABELS}") from None


def read_texts(path: Path, dataset: Dataset) -> Texts:
    """Read texts as they were typed, each with the name of its label."""
    table = read_every_column(path, dataset)
    if lines := table.attrs["rejoined"]:
        print(
            f"Warning: {path}: a spreadsheet split a text across columns on "
            f"{count(len(lines), 'line')}: {some(list(map(str, lines)), 20)}. Each was rejoined "
            "with commas, though some may have been semicolons. Prefer the file as downloaded.",
            file=sys.stderr,
        )
    return labelled_texts(str(path), table, dataset)


def labelled_texts(path: str, table: pd.DataFrame, dataset: Dataset) -> Texts:
    texts, label = columns_of_table(path, table, dataset)
    has_text = ~table[texts].map(is_empty_cell).any(axis=1)
    if not has_text.any():
        raise StudyError(f"{path}: has no texts below its header.")
    with_text = table[has_text]
    last = with_text.iloc[-1]
    if last[texts[0]].lower() in ("total", "sum") and (with_text[label] == last[label]).sum() == 1:
        raise StudyError(f"{path}: line {last.name} is a total, not a text. Delete the row.")
    parts = [_unescaped(with_text[name]) for name in texts]
    text = parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))
    rows = pd.DataFrame({"text": text, **_labels(path, with_text, label, dataset)})
    return Texts(rows, texts, label, table.index[~has_text].tolist())


def _labels(path: str, table: pd.DataFrame, column: str, dataset: Dataset) -> dict[str, pd.Series]:
    """Return the column `label`, and `options` too if each item has its own."""
    if not dataset.options:
        return {"label": _names(path, table[column], dataset)}
    rows = {}
    for line, cells in zip(table.index.tolist(), table.to_dict("records"), strict=True):
        if not cells[column]:
            raise StudyError(f"{path}: line {line} has no label. Give it one, or delete the row.")
        named = {name: cells[name] for name in dataset.option_columns}
        rows[line] = cells[column], options_in(f"{path}: line {line}", named, dataset.options)
    labels = labels_among(path, column, rows, is_list=isinstance(dataset.options, str))
    options = [options for _, options in rows.values()]
    return {"label": pd.Series(labels), "options": pd.Series(options, index=table.index)}


def _unescaped(texts: pd.Series) -> pd.Series:
    """Remove the backslash that a spreadsheet leaves before every quote of a Kaggle file."""
    if texts.str.count('"').sum() == texts.str.count(r'\\"').sum():
        return texts.str.replace('\\"', '"')
    return texts


def _names(path: str, column: pd.Series, dataset: Dataset) -> pd.Series:
    distinct, names = column.drop_duplicates(), {}
    coding = label_coding(path, str(column.name), distinct.tolist(), dataset.labels)
    for line, cell in distinct.items():
        value, key = coding.get(cell), label_key(cell)
        if value is None and (key == "nan" or is_empty_cell(key)):
            raise StudyError(f"{path}: line {line} has no label. Give it one, or delete the row.")
        if value is None and dataset.labels:
            raise StudyError(
                f"{path}: line {line} has the label {cell[:40]!r}, but `labels` in study.toml "
                f"lists {', '.join(dataset.labels)}. Correct the row, or add the label there."
            )
        names[cell] = key if value is None else dataset.labels[value]
    return column.map(names)
