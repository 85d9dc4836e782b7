import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from analysis import accuracy, check_annotations
from tests.analysis.tables import as_strings, one, study, table, through_csv


def test_strings_and_pandas_own_types_give_the_same_table():
    frame = study().assign(excluded=False)
    frame.loc[3, ["q1", "q2", "q3"]] = None
    typed = through_csv(frame)
    assert_frame_equal(check_annotations(typed), check_annotations(as_strings(frame)))


def test_a_checked_table_passes_again_unchanged():
    checked = check_annotations(table({"q2": None, "participant": "''=x"}, {"excluded": "yes"}))
    assert_frame_equal(check_annotations(checked), checked)


def test_spellings_from_people_and_spreadsheets_read_as_the_clean_ones():
    clean = table({"excluded": False}, {"excluded": True})
    messy = {"q1": " POSITIVE ", "q2": "4.0", "q3": "Yes", "q4": "2,0", "q5": "Both "}
    messy |= {"confidence": "0,7", "confidence_after": "90 %", "method": "LOO", "model": "BERT"}
    typed = table({"excluded": "FALSE", "q3": "TRUE"}, messy | {"excluded": "true"})
    typed.columns = [f" {name.replace('_', ' ').title()}" for name in typed]
    assert_frame_equal(check_annotations(typed), check_annotations(clean))


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("model", "bert", "bert."),
        ("model", "bert", "\uff42\uff45\uff52\uff54"),
        ("confidence", 0.7, "\uff17\uff10\uff05"),
        ("seconds_q1", 2.5, "\uff12\uff0e\uff15"),
        ("q3", "yes", "Yes."),
        *((c, "caf\u00e9", "cafe\u0301") for c in ("dataset", "participant", "text_id")),
    ],
)
def test_two_ways_to_type_one_value_are_one_value(column, first, second):
    checked = check_annotations(table({column: second}, {column: first}, {column: first}))
    assert checked[column].tolist() == [first] * 3


def test_ids_that_differ_in_case_are_different_people():
    checked = check_annotations(table({"participant": "aB"}, {"participant": "Ab"}))
    assert checked["participant"].tolist() == ["aB", "Ab"]


def test_a_full_stop_can_be_a_label():
    frame = table({"predicted_label": ".", "q1": "."}, {"q1": ""})
    assert check_annotations(frame)["q1"].isna().tolist() == [False, True]


def test_numeric_labels_match_when_a_gap_makes_pandas_read_them_as_floats():
    rows = [{"predicted_label": 1, "q1": 1}, {"predicted_label": 0, "q1": 1}]
    frame = through_csv(table(*rows, {"predicted_label": 0, "q1": np.nan}))
    row = one(accuracy(frame), question="q1")
    assert (row["correct"], row["n"], row["missing"]) == (1, 2, 1)


def test_empty_rows_are_skipped_and_keep_the_line_numbers():
    frame = as_strings(table({}, {}, {}))
    frame.iloc[1] = ""
    assert check_annotations(frame).index.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q1": "postive"}, "q1 is 'postive'; give 'negative' or 'positive'"),
        ({"q2": 6}, "q2 is '6'; give 1, 2, 3, 4 or 5"),
        ({"q2": "3.5"}, "q2 is '3.5'"),
        ({"q3": "maybe"}, "q3 is 'maybe'; give 'yes' or 'no'"),
        ({"q4": 0}, "q4 is '0'"),
        ({"q5": "neither"}, "q5 is 'neither'"),
        ({"confidence": "70"}, "confidence is '70'; give a probability"),
        ({"confidence_after": "nan"}, "confidence_after is 'nan'"),
        ({"participant": " "}, "participant is empty"),
        ({"excluded": "perhaps"}, "excluded is 'perhaps'"),
        ({"seconds_q1": "soon"}, "seconds_q1 is 'soon'"),
        ({"labels": "a|b"}, "labels is .* give a JSON list"),
        ({"labels": '["negative", "positive"]', "predicted_label": "NA"}, "predicted_label is"),
        ({"method": "all"}, "method 'all' names the pooled rows"),
        ({"participant": "p0", "text_id": "t0"}, "duplicates line 10"),
        ({"text_id": "t0", "confidence_after": 0.1}, "is the same item as line 10"),
    ],
)
def test_a_fault_is_refused_with_its_line(change, message):
    frame = table({}, {"predicted_label": "negative"}, change)
    frame.index = pd.Index([10, 20, 31], name="line")
    with pytest.raises(ValueError, match=f"line 31: {message}"):
        check_annotations(frame)


def test_a_label_that_the_model_never_gave_is_an_option_when_it_is_listed():
    rows = [{}, {"predicted_label": "negative"}, {"q1": "Neutral"}]
    with pytest.raises(ValueError, match=r"line 4: .* `labels` column"):
        check_annotations(table(*rows))
    listed = table(*rows).assign(labels='["negative", "neutral", "positive"]')
    assert check_annotations(listed).loc[4, "q1"] == "neutral"


def test_a_dataset_with_one_predicted_label_admits_one_other():
    rows = [{}, {"q1": "negative"}, {"q1": "negative"}]
    assert one(accuracy(table(*rows)), question="q1")["correct"] == 1
    with pytest.raises(ValueError, match="line 5: q1 is 'banana'"):
        check_annotations(table(*rows, {"q1": "banana"}))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (table({}).drop(columns=["q3", "model"]), "header lacks model, q3"),
        (table({"Q1": "positive"}), "q1 twice"),
        (table({}).head(0), "no annotations"),
        (table(*({"method": f"m{n}"} for n in range(21))), "21 methods"),
    ],
)
def test_a_table_of_the_wrong_shape_is_refused(frame, message):
    with pytest.raises(ValueError, match=message):
        check_annotations(frame)
