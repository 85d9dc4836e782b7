"""A table of labelled texts."""

import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from studyapp.errors import StudyError
from studyapp.folder.model_keys import Dataset
from studyapp.folder.spelling import label_key
from studyapp.folder.tables import read_table
from studyapp.words import count, some

USUAL_NAMES = {
    "text": ("review", "sentence", "comment_text", "comment", "tweet", "content"),
    "label": ("labels", "sentiment", "class", "target", "category"),
}
# What a spreadsheet leaves of a value, such as a text that began with "=", "-" or "@".
SPREADSHEET_ERRORS = ("#div/0!", "#error!", "#n/a", "#name?", "#num!", "#ref!", "#value!")


@dataclass(frozen=True)
class Texts:
    rows: pd.DataFrame  # `text` and `label`, by line
    text_column: str
    label_column: str
    lines_without_text: list[int]


def read_every_column(path: Path, dataset: Dataset) -> pd.DataFrame:
    wanted = {"text": dataset.text_column, "label": dataset.label_column}
    expect = [
        name
        for role, chosen in wanted.items()
        for name in ([chosen] if chosen else [role, *USUAL_NAMES[role]])
    ]
    return read_table(path, encoding=dataset.encoding, expect=expect)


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


def text_and_label(path: str, columns: list[str], dataset: Dataset) -> tuple[str, str]:
    text = _column(path, columns, "text", dataset.text_column)
    label = _column(path, columns, "label", dataset.label_column)
    if text == label:
        raise StudyError(f"{path}: `{text}` cannot hold both the text and the label.")
    return text, label


def labelled_texts(path: str, table: pd.DataFrame, dataset: Dataset) -> Texts:
    text, label = text_and_label(path, list(table.columns), dataset)
    has_text = ~table[text].str.lower().isin(["", *SPREADSHEET_ERRORS])
    if not has_text.any():
        raise StudyError(f"{path}: has no texts below its header.")
    kept = table[has_text]
    last = kept.iloc[-1]
    if last[text].lower() in ("total", "sum") and (kept[label] == last[label]).sum() == 1:
        raise StudyError(f"{path}: line {last.name} is a total, not a text. Delete the row.")
    rows = pd.DataFrame(
        {"text": _unescaped(kept[text]), "label": _names(path, kept[label], dataset)}
    )
    return Texts(rows, text, label, table.index[~has_text].tolist())


def _column(path: str, present: list[str], role: str, chosen: str | None) -> str:
    if (chosen or role) in present:
        return chosen or role
    usual = [name for name in USUAL_NAMES[role] if name in present]
    if len(usual) == 1 and not chosen:
        return usual[0]
    columns = ", ".join(f"`{name[:30]}`" for name in present[:20])
    raise StudyError(
        f"{path}: has no column `{chosen or role}`; its header has {columns}. Name the right one "
        f"with `{role}_column` in study.toml, or with --{role}-column for `peek`."
    )


def _unescaped(texts: pd.Series) -> pd.Series:
    """A spreadsheet that opens a Kaggle file leaves a backslash before every quote."""
    if texts.str.count('"').sum() == texts.str.count(r'\\"').sum():
        return texts.str.replace('\\"', '"')
    return texts


def _names(path: str, values: pd.Series, dataset: Dataset) -> pd.Series:
    known = {label_key(name): name for name in dataset.labels.values()}
    known |= {label_key(value): name for value, name in dataset.labels.items()}
    names = {}
    for line, value in values.drop_duplicates().items():
        key = label_key(value)
        if key not in known and key in ("", "nan", *SPREADSHEET_ERRORS):
            raise StudyError(f"{path}: line {line} has no label. Give it one, or delete the row.")
        if known and key not in known:
            raise StudyError(
                f"{path}: line {line} has the label {value[:40]!r}, but `labels` in study.toml "
                f"lists {', '.join(dataset.labels)}. Correct the row, or add the label there."
            )
        names[value] = known.get(key, key)
    return values.map(names)
