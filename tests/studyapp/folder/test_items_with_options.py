import csv
import json

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.splits import examples_in
from studyapp.folder.texts import read_texts

COLUMNS = {"A": "a", "B": "b", "C": "c"}
CHOICES = [["Paris, France", 'It\'s "Rome"', "None"], ["1", "0", "2.50"], ["x\ny", "é \\n", "<b>"]]


def read(path, options):
    return examples_in(read_texts(path, Dataset(options=options)).rows)


def table(tmp_path, *rows, header=("text", "label", "a", "b", "c")):
    with (tmp_path / "quiz.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return tmp_path / "quiz.csv"


def listed(tmp_path, *rows):
    return table(tmp_path, *rows, header=("text", "label", "choices"))


@pytest.mark.parametrize("cells", [("B", "C"), ("b", " c"), ("Rome", "Co"), ("ROME", "Co")])
def test_labels_are_keys_or_wordings_and_an_empty_option_is_absent(tmp_path, cells):
    path = table(
        tmp_path, ("One", cells[0], "Paris", "Rome", ""), ("Two", cells[1], "CO", " ", "Co")
    )
    assert read(path, COLUMNS) == [
        ("One", "B", (("A", "Paris"), ("B", "Rome"))),
        ("Two", "C", (("A", "CO"), ("C", "Co"))),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path, index=False),
        lambda frame, path: frame.assign(choices=frame.choices.map(json.dumps)).to_csv(path),
        lambda frame, path: frame.assign(choices=frame.choices.map(np.array)).to_csv(path),
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        lambda frame, path: frame.to_json(path),
        lambda frame, path: frame.to_parquet(path),
        lambda frame, path: frame.to_feather(path),
    ],
    ids=["python", "json in csv", "numpy", "jsonl", "json", "parquet", "arrow"],
)
def test_a_column_of_lists_with_positions_is_read_however_it_was_saved(tmp_path, save):
    frame = pd.DataFrame({"text": ["One", "Two", "Three"], "label": [2, 0, 1], "choices": CHOICES})
    save(frame, tmp_path / "quiz")
    found = read(tmp_path / "quiz", "choices")
    assert [each.label for each in found] == ["C", "A", "B"]
    assert [dict(each.options) for each in found] == [
        dict(zip("ABC", each, strict=True)) for each in CHOICES
    ]


def test_the_whole_column_decides_how_a_doubtful_cell_is_read(tmp_path):
    doubtful = ("One", "A", "B", "A", "O")
    by_key = table(tmp_path, doubtful, ("Two", "C", "x", "y", "z"))
    assert [each.label for each in read(by_key, COLUMNS)] == ["A", "C"]
    by_wording = table(tmp_path, doubtful, ("Two", "z", "x", "y", "z"))
    assert [each.label for each in read(by_wording, COLUMNS)] == ["B", "C"]
    with pytest.raises(StudyError, match="keys or their wordings: on line 2, 'A' would be A or B"):
        read(table(tmp_path, doubtful), COLUMNS)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("z", "x", "y", "z"), "line 4, column `label`: 'z' names none.*hold the options' keys"),
        (("C", "x", "y", ""), r"'C' names none of that row's options \(A, B\)"),
        (("0", "x", "y", "z"), "'0' names none.*as keys or as wordings.$"),
        (("", "x", "y", "z"), "line 4 has no label"),
        (("A", "x", "", ""), "line 4 has fewer than two options"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    fine = [(text, "A", "x", "y", "z") for text in ("One", "Two")]
    with pytest.raises(StudyError, match=message):
        read(table(tmp_path, *fine, ("Three", *row)), COLUMNS)


@pytest.mark.parametrize(
    ("label", "choices", "message"),
    [
        ("0", "x; y", "is not a list"),
        ("0", '["x", "y"', "is not a list"),
        ("0", '[["x"], ["y"]]', "is not a list"),
        ("0", json.dumps(list(range(27))), "27 options"),
        ("2", '["x", "y"]', "'2' names none"),
        ("1", '["1", "2"]', "wordings or their positions from 0"),
    ],
)
def test_a_faulty_list_is_named(tmp_path, label, choices, message):
    with pytest.raises(StudyError, match=message):
        read(listed(tmp_path, ("One", label, choices)), "choices")


def test_a_misspelt_column_of_options_is_named(tmp_path):
    with pytest.raises(StudyError, match=r"`choises`.*`choices`"):
        read(listed(tmp_path, ("One", "0", '["x", "y"]')), "choises")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"options": ["a", "b"]}, "give a column for each"),
        ({"options": {"A": "a"}}, "two or more labels"),
        ({"options": {"A": "a", "B": "a"}}, "the same column"),
        ({"options": COLUMNS, "labels": ["x", "y"]}, "remove `labels`"),
        ({"options": COLUMNS, "as_typed": False}, "remove `as_typed`"),
    ],
)
def test_faulty_keys_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Dataset(**keys)
