import pytest

from analysis import check_annotations, check_answers, measures
from analysis.doubts import DoubtfulAnswers
from tests.analysis.experiment.samples import LABEL, asking, rows
from tests.analysis.tables import table

pytestmark = pytest.mark.filterwarnings("error::analysis.doubts.DoubtfulAnswers")
SIGNED = {"type": "scale", "labels": ["-2", "-1", "0", "1", "2"]}
CHOICE = {"type": "choice", "options": {"ham": "Wanted", "spam": "Unwanted"}, "key": "gold"}
SCREEN = {"show": ["text", "prediction"], "ask": ["q"]}
RELIANCE = {
    "analysis": {"reliance": {"phase": "main", "final": "q"}},
    "phases": [{"name": "main", "items": 2, "screens": [SCREEN]}],
}


def judged(gold, advice=("ham", "spam"), said=("ham", "spam"), **more):
    return rows(*said).assign(gold_label=list(gold), predicted_label=list(advice), **more)


def test_a_scale_has_one_reading_in_all_its_conditions():
    frame = rows("-2", "-1", "0", "1", "2").assign(condition=list("aaabb"))
    assert measures(frame, asking(SIGNED))["estimate"].tolist() == [2, 4.5]


def test_our_own_values_are_never_taken_for_wording():
    exported = rows("1", "2").assign(simulated="false")
    assert check_answers(exported, asking(SIGNED))["answer"].tolist() == ["1", "2"]
    with pytest.warns(DoubtfulAnswers, match="line 2: .* It is read as a value"):
        assert check_answers(rows("1", "2"), asking(SIGNED))["answer"].tolist() == ["1", "2"]


@pytest.mark.parametrize("gap", ["NA", "#N/A", "#WERT!"])
def test_what_programs_write_into_an_empty_cell_is_empty(gap):
    assert check_answers(rows(gap), asking({"type": "text"}))["answer"].tolist() == [""]
    for column in ("gold_label", "text_id", "participant"):
        with pytest.raises(ValueError, match=f"line 3: {column} is empty or NA"):
            check_answers(rows("good", {"answer": "good", column: gap}), asking(LABEL))
    with pytest.raises(ValueError, match="line 3: text_id is empty or NA"):
        check_annotations(table({}, {"text_id": gap}))


@pytest.mark.parametrize("typed", ["NA", "#N/A"])
def test_what_a_participant_typed_is_kept_in_our_own_export(typed):
    protocol = asking({"type": "text"})
    exported = rows(typed, "fine").assign(simulated="false", exclusion_reason="")
    checked = check_answers(exported, protocol)
    assert check_answers(checked, protocol)["answer"].tolist() == [typed, "fine"]
    saved_by_r = exported.replace("", "NA").assign(simulated="FALSE")
    assert check_answers(saved_by_r, protocol)["answer"].tolist() == ["", "fine"]


def test_na_is_a_label_where_it_is_listed():
    frame = judged(["NA", "born"], ["NA", "NA"], ["NA", "NA"], labels='["NA", "born"]')
    assert measures(frame, asking(LABEL))["estimate"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("question", "frame", "column"),
    [
        (LABEL, judged("01"), "gold_label"),
        (LABEL, judged("01", labels='["ham", "spam"]'), "gold_label"),
        (CHOICE, judged("01"), "gold_label"),
        (LABEL, judged(["ham", "spam"], "01"), "predicted_label"),
        (CHOICE, judged(["ham", "spam"], "01"), "predicted_label"),
    ],
)
def test_labels_in_other_terms_than_the_answers_are_refused(question, frame, column):
    with pytest.raises(ValueError, match=f"line 2: {column} is (always )?'0'"):
        check_answers(frame, asking(question, **RELIANCE))


def test_the_five_questions_refuse_predictions_in_other_terms():
    frame = table({"predicted_label": 0}, {"predicted_label": 1}).assign(gold_label="positive")
    with pytest.raises(ValueError, match="line 2: predicted_label is always '0' or '1'"):
        check_annotations(frame)


def test_a_gold_label_may_be_a_choices_wording():
    assert measures(judged(["Wanted", "Unwanted"]), asking(CHOICE))["estimate"].tolist() == [1]


@pytest.mark.parametrize("question", [LABEL, CHOICE])
def test_advice_that_is_no_label_is_named(question):
    with pytest.warns(DoubtfulAnswers, match="line 3: predicted_label is 'unsure'"):
        check_answers(judged(["ham", "spam"], ["ham", "unsure"]), asking(question))


def test_labels_numbered_from_one_beside_answers_from_zero_are_doubted():
    with pytest.warns(DoubtfulAnswers) as caught:
        check_answers(judged("12", "01", "01"), asking(LABEL))
    assert "nobody answered '2'" in str(caught[0].message)
