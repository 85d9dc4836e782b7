"""Items with their own options, and advice in columns, from a table to explanations.jsonl."""

import csv

import pytest
import tomli_w

from protocols.advice import as_advised
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import check_protocol, explain_study, load_explanations
from tests.studyapp.explaining.studies import edited

OPTIONS = {"A": "a", "B": "b", "C": "c"}


def row(text, **cells):
    return {"text": text, "label": "A", "a": "x", "b": "y", "c": "z", "advice": "B"} | cells


@pytest.fixture
def quiz(tmp_path):
    def make(*rows, dataset=None, model=None, show=(), protocol=None, phases=(), **explain):
        with (tmp_path / "quiz.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(k for each in rows for k in each)))
            writer.writeheader()
            writer.writerows(rows)
        screens = [{"show": ["text", "prediction", *show], "ask": ["q"]}]
        parts = {
            "phases": [p | {"screens": screens} for p in (*phases, {"name": "main", "items": 1})],
            "questions": {"q": {"prompt": "Which?", "type": "label"}},
        }
        keys = {
            "study": {"protocol": "protocol.toml"},
            "datasets": {"quiz": {"test": "quiz.csv"} | (dataset or {"options": OPTIONS})},
            "models": {"adviser": {"columns": {"prediction": "advice"}} | (model or {})},
            "explain": {"examples": len(rows), "methods": []} | explain,
        }
        (tmp_path / "protocol.toml").write_text(tomli_w.dumps(parts | (protocol or {})))
        (tmp_path / "study.toml").write_text(tomli_w.dumps(keys))
        return load_study(tmp_path)

    return make


def explained(study):
    explain_study(study)
    return {record.text: record for record in load_explanations(study)}


def test_an_item_keeps_its_line_breaks_its_brackets_and_only_the_options_that_it_has(quiz):
    study = quiz(row("If a<b and c>d:\r\n  I. &amp;", b="", c="<i>\nz", advice="C"))
    (record,) = explained(study).values()
    assert record.text == "If a<b and c>d:\n  I. &amp;"
    assert (record.labels, record.options) == (["A", "C"], {"A": "x", "C": "<i>\nz"})
    assert (record.format, record.predicted_label, record.confidence) == (3, "C", None)


def test_as_typed_alone_passes_over_a_long_text_in_place_of_cutting_it(quiz):
    dataset = {"as_typed": True, "labels": ["A", "B"]}
    study = quiz(
        row("<b>One</b>\ntwo"), row("word " * 9), dataset=dataset, max_tokens=8, examples=1
    )
    (warning,) = explain_study(study).warnings
    assert "passed over 1 row of quiz for having a text that is longer" in warning
    assert [(r.text, r.as_typed) for r in load_explanations(study)] == [("<b>One</b>\ntwo", True)]


def test_one_text_with_other_options_is_another_item_with_its_own_cells(quiz):
    rows = row("Which?", why="1"), row("Which?", why="1"), row("Which?", c="w", advice="C", why="2")
    study = quiz(*rows, show=["column:why"], examples=2)
    explain_study(study)
    records = load_explanations(study)
    found = {(r.options["C"], r.predicted_label, r.columns["why"]) for r in records}
    assert found == {("z", "B", "1"), ("w", "C", "2")}
    assert len({record.text_id for record in records}) == 2


def test_a_row_with_no_one_right_answer_is_passed_over_and_counted(quiz):
    rows = row("Fine", c="y"), row("Same", b="x"), row("Broken", c="#NAME?")
    study = quiz(*rows, row("Twin"), row("Twin", label="B"), examples=1)
    warnings = " ".join(explain_study(study).warnings)
    assert [record.text for record in load_explanations(study)] == ["Fine"]
    assert all(f"such as '{text}'" in warnings for text in ("Same", "Broken", "Twin"))


def test_a_listed_word_and_an_empty_cell_are_no_advice(quiz):
    rows = row("One", advice="y", p="80%"), row("Two", advice="Unsure", p="1"), row("3", advice="")
    model = {"columns": {"prediction": "advice", "confidence": "p"}, "abstains": ["unsure"]}
    found = explained(quiz(*rows, model=model, show=["confidence"]))
    assert {text: (r.predicted_label, r.confidence) for text, r in found.items()} == {
        "One": ("B", 0.8),
        "Two": (None, None),
        "3": (None, None),
    }


def test_no_advice_counts_as_neither_right_nor_wrong_in_a_draw(quiz):
    rows = [row(f"Silent {n}", advice="") for n in range(9)]
    study = quiz(*rows, row("Right", advice="A"), row("Wrong"), examples=2, right_share=0.5)
    assert set(explained(study)) == {"Right", "Wrong"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "line 3, column `advice`: 'E' names none.*`abstains`"),
        ({"model": {"abstains": ["E", "b"]}}, "`B` is a label, so it cannot also mean no advice"),
        ({"show": ["confidence"]}, "columns has no `confidence`, but protocol.toml shows it"),
        ({"model": {"columns": {"prediction": "advise"}}}, "no column `advise`.*`advice`"),
    ],
)
def test_faulty_advice_is_refused_before_anything_is_written(quiz, keys, message):
    study = quiz(row("One"), row("Two", advice="E"), **keys)
    with pytest.raises(StudyError, match=message):
        explain_study(study)
    assert not study.explanations.exists()


def test_a_word_of_no_advice_that_is_also_an_option_is_refused_among_wordings(quiz):
    rows = [row("Two", c="None", advice="None")]
    study = quiz(row("One", advice="y"), *rows, model={"abstains": ["none"]})
    with pytest.raises(StudyError, match="line 3, column `advice`: 'None' is one of that row's"):
        explain_study(study)
    found = explained(quiz(row("One"), *rows, model={"abstains": ["none"]}))
    assert found["Two"].predicted_label is None


def test_a_bare_column_in_place_of_the_table_of_columns_is_named(quiz):
    with pytest.raises(StudyError, match=r"\[models.adviser\] columns: give a table"):
        quiz(row("One"), model={"columns": "advice"})


BY_DESIGN = {
    "factors": {
        "advice": {"levels": {"good": {}, "bad": {}}},
        "source": {
            "levels": {"ai": {"prediction": "column:{advice}", "confidence": "column:p_{advice}"}}
        },
    }
}


def test_a_condition_takes_its_advice_from_the_columns_of_its_levels(quiz):
    one = row("One", good="x", bad="z", p_good="90%", p_bad="0,6")
    two = row("Two", good="x", bad="", p_good="1", p_bad="")
    study = quiz(one, two, protocol=BY_DESIGN, show=["confidence"])
    shown = {
        (text, name): as_advised(condition, record.model_dump())
        for text, record in explained(study).items()
        for name, condition in study.protocol.conditions.items()
    }
    assert {key: (r["predicted_label"], r["confidence"]) for key, r in shown.items()} == {
        ("One", "good.ai"): ("A", 0.9),
        ("One", "bad.ai"): ("C", 0.6),
        ("Two", "good.ai"): ("A", 1),
        ("Two", "bad.ai"): (None, None),
    }


def test_a_missing_column_of_a_level_is_refused_without_explaining(quiz):
    study = quiz(row("One", good="A", bad="B", p_good="1"), protocol=BY_DESIGN)
    with pytest.raises(StudyError, match="`p_bad`"):
        check_protocol(study)


def test_advice_whose_confidence_is_shown_but_empty_is_refused(quiz):
    one = row("One", good="A", bad="B", p_good="1", p_bad="")
    with pytest.raises(StudyError, match=r"'One'\) has no confidence"):
        explain_study(quiz(one, protocol=BY_DESIGN, show=["confidence"]))


TUTORIAL = [{"name": "tutorial", "texts": {"part": "tutorial"}, "scored": False}]
ROWS = [row(f"Text {n}", part="tutorial" if n in (7, 2, 5) else "") for n in range(9)]


def test_fixed_texts_come_in_the_tables_order_and_in_addition_to_the_examples(quiz):
    texts = list(explained(quiz(*ROWS, phases=TUTORIAL, examples=6)))
    assert texts[:3] == ["Text 2", "Text 5", "Text 7"]
    assert sorted(texts) == [f"Text {n}" for n in range(9)]


def test_a_fixed_text_is_never_drawn_as_an_example(quiz):
    with pytest.raises(StudyError, match="has 6 different texts besides those of"):
        explain_study(quiz(*ROWS, row("Text 2", part=""), phases=TUTORIAL, examples=7))


def test_a_phase_that_matches_no_row_is_refused_without_explaining(quiz):
    with pytest.raises(StudyError, match=r"tutorial texts: no row .* 'tutorial' in `part`"):
        check_protocol(quiz(row("One", part="tutorail"), phases=TUTORIAL))


def test_a_fixed_text_cannot_be_skipped(quiz):
    fixed = explained(quiz(*ROWS, phases=TUTORIAL, examples=2))["Text 2"]
    with pytest.raises(StudyError, match="`texts`"):
        explain_study(quiz(*ROWS, phases=TUTORIAL, examples=2, skip=[fixed.text_id]))


def test_a_skipped_item_is_replaced_and_the_others_stay(quiz):
    before = explained(quiz(*ROWS, phases=TUTORIAL, examples=2))
    *kept, last = before
    after = explained(quiz(*ROWS, phases=TUTORIAL, examples=2, skip=[before[last].text_id]))
    assert (len(after), set(before) & set(after)) == (5, set(kept))
    assert all("part" in record.columns for record in after.values())


@pytest.mark.parametrize(("old", "new"), [('C = "c"', 'C = "d"'), ('"unsure"', '"pass"')])
def test_changing_how_the_table_is_read_outdates_the_explanations(quiz, old, new):
    study = quiz(row("One", d="w"), model={"abstains": ["unsure"]})
    explain_study(study)
    with pytest.raises(StudyError, match="out of date"):
        load_explanations(edited(study, old, new))


def test_changing_which_rows_are_fixed_outdates_the_explanations(quiz):
    explain_study(quiz(*ROWS, phases=TUTORIAL, examples=2))
    study = quiz(*ROWS, examples=2)
    for command in (load_explanations, explain_study):
        with pytest.raises(StudyError, match="--restart"):
            command(study)
