"""Refusing an answer that is none of its question's options, since it could be anything typed."""

import pandas as pd

from analysis import check_annotations
from analysis.answers.cells import folded, label_list
from analysis.answers.checking import check_answers
from protocols import Protocol
from studyapp.errors import StudyError
from studyapp.results.answer_files import AnswerFile


def refuse_write_ins(file: AnswerFile, protocol: Protocol, labels: set[str]) -> None:
    """Check every answer that would be published, including those that no analysis reads."""
    try:
        if file.is_annotations:
            rows = check_annotations(file.table)
            answers = rows["q1"]
        else:
            rows = check_answers(file.table, protocol, unscored_too=True)
            asked = [name for name, q in protocol.questions.items() if q.gives_label]
            answers = rows.loc[rows["question"].isin(asked), "answer"]
        _check_labels(answers.dropna(), {*labels, *_labels_named(rows)})
    except ValueError as error:
        raise StudyError(f"{file.path}: {error}.") from None


def _labels_named(rows: pd.DataFrame) -> set[str]:
    keys = rows.filter(["gold_label", "predicted_label", "key"]).melt()["value"].dropna().unique()
    lists = rows["labels"].dropna().unique() if "labels" in rows else []
    return {*keys, *(label for listed in lists for label in label_list(listed))}


def _check_labels(answers: pd.Series, labels: set[str]) -> None:
    """Refuse an answer that is none of `labels`, which the analysis might take for a new one."""
    known = {"", *map(folded, labels)}
    for line, answer in answers.drop_duplicates().items():
        if folded(answer) not in known:
            raise ValueError(
                f"line {line}: the answer {answer[:80]!r} is no label that the study or this table "
                "names, so it is not safe to publish. Empty the cell, or if it is a label, list "
                "them all in a `labels` column, as JSON"
            )
