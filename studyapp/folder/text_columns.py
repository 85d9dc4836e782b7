"""Which of a table's columns hold the text and the label."""

import pandas as pd

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.spelling import label_key

USUAL_NAMES = {
    "text": ("review", "sentence", "comment_text", "comment", "tweet", "content"),
    "label": ("labels", "sentiment", "class", "target", "category"),
}
MOST_WORDS_IN_A_NAME = 3
WITHOUT_HEADER = (
    "set `header = false` in study.toml, or give --no-header to `peek`; columns then go by "
    "number, from 1"
)
NO_LABELS = (
    "holds one text a line, and no labels. Each text needs its true label: save a table with the "
    "columns `text` and `label`."
)


def expected_names(dataset: Dataset) -> tuple[list[str], list[str]]:
    """Return the names that the text's column may have, and those that the label's may have."""
    return (
        dataset.text_columns or ["text", *USUAL_NAMES["text"]],
        [dataset.label_column] if dataset.label_column else ["label", *USUAL_NAMES["label"]],
    )


def text_and_label(path: str, columns: list[str], dataset: Dataset) -> tuple[list[str], str]:
    """Choose the text's column, or a pair's two columns, and the label's column."""
    chosen: list[str | None] = [*dataset.text_columns] or [None]
    texts = [_column(path, columns, "text", name) for name in chosen]
    label = _column(path, columns, "label", dataset.label_column)
    if label in texts:
        raise StudyError(f"{path}: `{label}` cannot hold both the text and the label.")
    for name in dataset.option_columns:
        if name not in columns:
            raise StudyError(
                f"{path}: has no column `{name}`; its header has {_listed(columns)}. Name the "
                "right one in `options` in study.toml, or with --options for `peek`."
            )
        if name in (*texts, label):
            raise StudyError(f"{path}: `{name}` holds the text or the label, so it is no option.")
    return texts, label


def columns_of_table(path: str, table: pd.DataFrame, dataset: Dataset) -> tuple[list[str], str]:
    if len(table.columns) == 1:
        raise StudyError(f"{path}: {NO_LABELS}")
    if not dataset.header:
        return _numbered(path, table, dataset)
    columns = list(table.columns)
    try:
        texts, label = text_and_label(path, columns, dataset)
    except StudyError:
        _refuse_data_as_header(path, table, columns, columns)
        raise
    _refuse_data_as_header(path, table, texts, [label])
    return texts, label


def _refuse_data_as_header(
    path: str, table: pd.DataFrame, texts: list[str], labels: list[str]
) -> None:
    """Refuse a first row that is a text with its label, given the columns that could hold each.

    A label's name among its own values is not enough: a column `spam` can hold `spam` and `ham`.
    It must also be a number, or stand beside a sentence. pandas' own names 0, 1, ... are no data.
    """
    usual = {"text", "label", *USUAL_NAMES["text"], *USUAL_NAMES["label"]}
    are_positions = all(name.isdigit() or name.startswith("column ") for name in table.columns)
    if are_positions or usual & set(table.columns):
        return
    has_sentence = any(len(name.split()) > MOST_WORDS_IN_A_NAME for name in texts)
    for name in labels:
        values = set(map(label_key, table[name].drop_duplicates().head(1000)))
        are_numbers = all(each.lstrip("-").isdigit() for each in (label_key(name), *values))
        is_a_value = label_key(name) in values
        if (is_a_value and has_sentence) or (are_numbers and (is_a_value or len(labels) > 1)):
            raise StudyError(
                f"{path}: has no header: its first row ({_listed(list(table.columns))}) is a "
                f"text with its label. To read it, {WITHOUT_HEADER}."
            )


def _numbered(path: str, table: pd.DataFrame, dataset: Dataset) -> tuple[list[str], str]:
    columns = list(table.columns)
    texts, label = dataset.text_columns, dataset.label_column
    for name in [*texts, *filter(None, [label])]:
        if name not in columns:
            raise StudyError(
                f"{path}: has no column `{name}`. Without a header, its columns go by number, "
                f"from 1 to {columns[-1]}."
            )
    others = [name for name in columns if name not in (*texts, label)]
    # Of two columns, the text is the longer.
    others.sort(key=lambda name: table[name].str.len().sum())
    if len(others) == (not texts) + (not label):
        texts, label = texts or others[-1:], label or others[0]
    if not (texts and label):
        raise StudyError(
            f"{path}: has {len(columns)} columns and no header. Give their numbers as "
            "`text_column` and `label_column`, or with --text-column and --label-column for `peek`."
        )
    keys = dataset.model_copy(update={"text_column": texts, "label_column": label})
    return text_and_label(path, columns, keys)


def _column(path: str, present: list[str], role: str, chosen: str | None) -> str:
    if (chosen or role) in present:
        return chosen or role
    usual = [name for name in USUAL_NAMES[role] if name in present]
    if len(usual) == 1 and not chosen:
        return usual[0]
    raise StudyError(
        f"{path}: has no column `{chosen or role}`; its header has {_listed(present)}. Name the "
        f"right one with `{role}_column` in study.toml, or with --{role}-column for `peek`. If "
        f"that row is no header, {WITHOUT_HEADER}."
    )


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name[:30]}`" for name in names[:20])
