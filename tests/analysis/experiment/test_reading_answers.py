import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from analysis import check_answers, measures
from protocols import builtin_text
from tests.analysis.experiment.samples import LABEL, asking, rows, simulated
from tests.analysis.tables import as_strings, through_csv

SCALE = {"type": "scale", "labels": ["Low", "Middle", "High"]}
SEVERAL = {"type": "choice", "options": {"x": "One, two", "y": "Why", "z": "Zed"}, "several": True}


@pytest.mark.parametrize(
    ("question", "typed", "meant"),
    [
        (LABEL, " GOOD ", "good"),
        (LABEL, "NA", ""),
        (SCALE, "2.0", "2"),
        (SCALE, "high", "3"),
        ({"type": "number"}, "3,5", "3.5"),
        ({"type": "number"}, "1e-05", "0.00001"),
        (SEVERAL, "Zed,Why", '["y", "z"]'),
        (SEVERAL, "One, two", '["x"]'),
        ({"type": "words"}, "[4, 0, 4]", "[0, 4]"),
        ({"type": "text"}, "'=1+1", "=1+1"),
        ({"type": "text"}, "N/A", "N/A"),
    ],
)
def test_an_answer_is_read_as_people_and_tools_spell_it(question, typed, meant):
    once = check_answers(rows(typed), asking(question))
    assert once["answer"].tolist() == [meant]
    assert_frame_equal(check_answers(once, asking(question)), once)


@pytest.mark.parametrize(
    ("question", "change", "message"),
    [
        (LABEL, {"answer": "god"}, "line 3: the answer to `q` is 'god'; give 'bad' or 'good'"),
        (LABEL, {"gold_label": ""}, "line 3: gold_label is empty"),
        (LABEL, {"text_id": ""}, "line 3: text_id is empty"),
        (LABEL, {"condition": "c"}, "line 3: condition is 'c'; the protocol has 'a' or 'b'"),
        (LABEL, {"condition": ""}, "line 3: condition is empty"),
        (LABEL, {"phase": "mian"}, "line 3: phase is 'mian'"),
        (LABEL, {"participant": "p0", "text_id": "t0"}, "line 3: duplicates line 2"),
        (LABEL, {"text_id": "t0", "gold_label": "bad"}, "line 3: is the same text as line 2"),
        (SCALE, {"answer": "4"}, "line 3: .* is '4'; give '1', '2' or '3'"),
        ({"type": "number", "max": 9}, {"answer": "10"}, "line 3: .* a number of at most 9"),
        ({"type": "number"}, {"answer": "1,234"}, "without thousands separators"),
        ({"type": "words"}, {"answer": "warm"}, "line 3: .* the words' indices"),
        ({"type": "words"}, {"top_words": "[1]"}, "line 3: top_words is"),
        (LABEL | {"key": "column:expert"}, {}, "the header lacks key"),
    ],
)
def test_a_fault_is_refused_with_its_line(question, change, message):
    with pytest.raises(ValueError, match=message):
        check_answers(rows("", {"answer": ""} | change), asking(question))


def test_the_way_a_file_was_saved_and_read_changes_nothing(tmp_path):
    frame, protocol = simulated("decision", texts=20, raters=2)
    (tmp_path / "protocol.toml").write_text(builtin_text("decision"))
    expected = measures(frame, protocol)
    shouted = frame.assign(condition=frame["condition"].str.upper()).rename(columns=str.title)
    asked_once = frame.assign(condition=frame["condition"].mask(frame["phase"] == "survey"))
    for saved in (through_csv(frame), as_strings(shouted), asked_once.iloc[::-1]):
        assert_frame_equal(measures(saved, tmp_path / "protocol.toml"), expected)


def test_a_label_that_one_condition_never_meets_as_a_key_is_still_a_label():
    frame = rows("third", {"answer": "good", "condition": "b", "gold_label": "third"})
    assert measures(frame, asking(LABEL))["estimate"].tolist() == [0, 0]


def test_labels_without_any_key_are_taken_from_the_answers():
    frame = rows("Cat", "cat", "Cat", "dog").drop(columns=["gold_label", "predicted_label"])
    found = measures(frame, asking({"type": "label"}))
    assert dict(zip(found["measure"], found["estimate"], strict=True)) == {
        "share:Cat": 0.75,
        "share:dog": 0.25,
    }


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="the header lacks condition, phase"):
        check_answers(pd.DataFrame(columns=["participant", "question", "answer"]), asking(LABEL))
