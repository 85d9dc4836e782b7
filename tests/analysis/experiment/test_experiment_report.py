import re
import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from pandas.testing import assert_frame_equal

import analysis
from analysis import StudyFacts, write_experiment_report
from protocols import builtin
from tests.analysis.experiment.samples import LABEL, asking, rows, simulated
from tests.analysis.tables import answers_of, as_strings, study

PROMPT = "Is <b>this</b> 100% & $x_1$?"
A4 = r"\textwidth=455pt"
REMARK = "=1+1 <script>alert(1)</script>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    question = LABEL | {"prompt": PROMPT}
    primary = {"question": "q", "first": "b", "second": "a"}
    protocol = asking(question, items=20, analysis={"primary": primary})
    table = protocol.model_dump(exclude_unset=True)
    table["questions"]["remark"] = {"prompt": "Why?", "type": "text"}
    table["phases"] += ({"name": "survey", "screens": [{"ask": ["remark"]}]},)
    frame, protocol = simulated(protocol.model_validate(table), levels={("main", "q", "b"): 0.9})
    frame.loc[frame["question"].eq("remark") & frame["condition"].eq("b"), "answer"] = REMARK
    folder = tmp_path_factory.mktemp("experiment")
    summary = " ".join(write_experiment_report(frame, protocol, folder).split())
    return SimpleNamespace(frame=frame, protocol=protocol, folder=folder, summary=summary)


@pytest.fixture
def told(tmp_path, monkeypatch):
    """The summary on one line, once every file is known to be free of NaN."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)

    def tell(frame, protocol, **options):
        summary = write_experiment_report(frame, protocol, tmp_path, **options)
        for text in [summary, *(file.read_text() for file in tmp_path.iterdir())]:
            assert not re.search(r"\b(nan|inf|NaN|None)\b|<NA>", text)
        return " ".join(summary.split())

    return tell


@pytest.mark.parametrize("name", ["measures", "comparisons", "people"])
def test_each_function_returns_the_file_of_its_name(report, name):
    saved = pd.read_csv(report.folder / f"{name}.csv", dtype=str, keep_default_na=False)
    assert_frame_equal(saved, as_strings(getattr(analysis, name)(report.frame, report.protocol)))
    assert set(saved["simulated"]) == {"true"}


def test_the_planted_effect_is_told_in_the_researchers_words(report):
    assert f"Accuracy on “{PROMPT}” was higher in “b” than in “a”. [primary]" in report.summary


def test_the_page_lists_free_text_by_condition_as_text(report, browser):
    page = browser.new_page(viewport={"width": 320, "height": 700})
    page.goto((report.folder / "index.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.locator("#remarks summary").all_inner_texts() == ["a: 16 answers", "b: 16 answers"]
    assert page.locator("#remarks li").last.inner_text() == f"{REMARK} (×16)"
    assert page.inner_text("#accuracy h3") == PROMPT
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    result = Axe().run(page)
    assert result.violations_count == 0, result.generate_report()
    assert f"'{REMARK}" in (report.folder / "free_text.csv").read_text()


def test_the_tables_compile_and_the_figure_says_that_it_is_simulated(report, pdflatex, program):
    log = pdflatex("".join(file.read_text() for file in report.folder.glob("*.tex")), A4)
    assert "Overfull" not in log
    command = [program("pdftotext"), report.folder / "accuracy_q.pdf", "-"]
    assert "SIMULATED" in subprocess.check_output(command, text=True)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("decision", "accuracy_final accuracy_first mean_age mean_sure mean_trust reliance"),
        ("simulation", "accuracy_guess gain"),
        ("comparison", "preference_better share_better"),
        ("rationales", "accuracy_label overlap_reason"),
    ],
)
def test_every_measure_has_a_figure_even_with_a_single_rater(told, tmp_path, name, figures):
    assert "An interval is missing" in told(
        *simulated(name, texts=builtin(name).texts_per_sitting, raters=1)
    )
    assert sorted(file.stem for file in tmp_path.glob("*.pdf")) == sorted(
        [*figures.split(), *(["comparison_1"] if builtin(name).analysis.primary else [])]
    )


def test_a_lead_below_the_best_constant_answer_is_told_after_it(told):
    protocol = asking(LABEL, items=20)
    frame, _ = simulated(protocol, levels={("main", "q", "a"): 0.3, ("main", "q", "b"): 0.7})
    right = frame["answer"] == frame["gold_label"]
    frame = frame.assign(
        gold_label="positive", answer=right.map({True: "positive", False: "negative"})
    )
    summary = told(frame, protocol)
    assert re.search(
        r"- People scored [\d.]+ points below the best constant answer in “b”", summary
    )
    assert "No primary comparison was declared" in summary


def test_reliance_is_told_in_one_statement_for_each_pair(told):
    summary = told(*simulated("decision", follows={"alone": 0.1, "advice": 0.1, "explained": 0.9}))
    assert re.search(
        "in “explained” against “alone”, agreement [^.]* and RAIR [^.]* were higher, and "
        r"under-reliance \(not following[^.]* and RSR [^.]* were lower",
        summary,
    )


def test_a_primary_chosen_late_is_labelled_so(told, report):
    summary = told(report.frame, report.protocol, declared=False)
    assert "[not declared in advance]" in summary
    assert "[primary]" not in summary


@pytest.mark.parametrize(
    ("reason", "column", "note"),
    [("unfinished sitting", "dropped_out", "Drop-out"), ("too fast", "excluded", "Exclusion")],
)
def test_losses_are_given_by_condition_with_a_warning(told, report, tmp_path, reason, column, note):
    lost = report.frame["participant"].isin([f"p{n}" for n in range(1, 12, 2)])
    summary = told(report.frame.assign(exclusion_reason=lost.map({True: reason})), report.protocol)
    assert f"{note} differs between conditions: 0 of 16 in “a” and 6 of 16 in “b”" in summary
    assert summary.count("differs between") == 1
    assert pd.read_csv(tmp_path / "attrition.csv")[column].tolist() == [0, 6]


def test_those_who_left_before_any_answer_count_and_even_losses_bring_no_warning(told, report):
    facts = StudyFacts(started={"a": 20, "b": 21}, finished={"a": 16, "b": 16})
    summary = told(report.frame, report.protocol, study=facts)
    assert "a 20 4 0 16 b 21 5 0 16" in summary
    assert "differs between" not in summary


def test_few_texts_behind_a_ratio_bring_a_warning_that_names_it(told):
    summary = told(*simulated("decision", texts=40, raters=8))
    assert "rough for Over-reliance of “final”, RAIR of “final” and RSR of “final”:" in summary
    assert "not shown in “alone”" in summary


def test_with_everyone_excluded_there_is_a_note_and_no_stale_figure(told, report, tmp_path):
    told(report.frame, report.protocol)
    assert "Every answer is excluded" in told(report.frame.assign(excluded=True), report.protocol)
    assert not list(tmp_path.glob("accuracy*"))


def test_one_answer_gives_a_report(told):
    assert "People scored 100.0% in “a”" in told(rows("good"), asking(LABEL))


def test_answers_to_the_five_questions_get_their_own_tables(told, tmp_path):
    frame = study(texts=10)
    told(answers_of(frame), builtin("uncertainty"))
    saved = pd.read_csv(tmp_path / "accuracy.csv", dtype=str, keep_default_na=False)
    assert_frame_equal(saved, as_strings(analysis.accuracy(frame)))
    assert len(pd.read_csv(tmp_path / "comparisons.csv")) == len(analysis.contrasts(frame))
