from pathlib import Path

import pandas as pd
import pytest

from protocols import Question, key_of
from studyapp.errors import StudyError
from studyapp.folder import advice_columns
from studyapp.folder.columns import Row, Table
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.model_settings import Columns
from studyapp.folder.splits import Example
from studyapp.folder.texts import labelled_texts

STARS = {"0": "1", "1": "2", "2": "3"}


def predictions(*rows):
    by_text = {f"text {n}": Row(n + 2, list(row), Example("", "")) for n, row in enumerate(rows)}
    table = Table(Path("test.csv"), Dataset(), ["guess", "sure"], by_text)
    columns = Columns(prediction="guess", confidence="sure")
    return list(advice_columns.predictions(table, by_text, columns, STARS, []).values())


def test_a_confidence_may_be_as_long_as_pandas_writes_it():
    assert predictions(("0", "0.7142857142857143")) == [("1", 5 / 7)]


def test_so_may_a_key():
    question = Question(prompt="How much?", type="number", key="column:share")
    assert key_of(question, {"columns": {"share": "0,7142857142857143"}}) == repr(5 / 7)


def test_predictions_are_all_values_or_all_names():
    assert [label for label, _ in predictions(("1", "1"), ("3", "1"))] == ["1", "3"]
    assert [label for label, _ in predictions(("0", "1"), ("1", "1"))] == ["1", "2"]
    with pytest.raises(StudyError, match="`guess` mixes the labels' values"):
        predictions(("0", "1"), ("3", "1"))


def test_so_are_a_tables_labels():
    def names(cells):
        table = pd.DataFrame({"text": "a text", "label": list(cells)})
        return "".join(labelled_texts("test.csv", table, Dataset(labels=STARS)).rows["label"])

    assert names("012") == names("123") == "123"
    with pytest.raises(StudyError, match="`label` mixes the labels' values"):
        names("03")
