import re
import subprocess

import numpy as np
import pytest
from matplotlib import font_manager
from scipy import stats

from analysis import Materials, StudyFacts, check_answers
from analysis.measuring.results import Results
from analysis.rendering import fonts
from analysis.rendering.blocks import Figure, Finding, Report
from analysis.rendering.figures import COLUMN, blank
from analysis.rendering.folder import illustrated
from analysis.rendering.latex import latex
from analysis.report import further_sections, methods, sections
from analysis.report.findings import findings
from protocols import protocol_from
from tests.analysis.experiment.samples import LABEL, rows, simulated

ODD = "50% & $x_1$ [a] 理由"
CONFIDENCE = {"prompt": "Sure?", "type": "number", "min": 0, "max": 100, "confidence_in": "final"}


def results_of(frame, protocol):
    return Results(check_answers(frame, protocol), protocol)


@pytest.fixture(scope="module")
def results():
    secondary = [
        {"question": "final", "effect": ["reason", "cue"]},
        {"question": "first", "effect": "cue", "margin": 0.3},
        {"question": "first", "effect": "reason", "margin": 0.001},
        {"question": "final", "effect": "answer:used"},
    ]
    table = {
        "factors": {
            "reason": {"levels": {"no": {"title": "Bare"}, "yes": {"title": ODD}}},
            "cue": {"levels": {"off": {"title": "Quiet"}, "on": {"title": "Warned"}}},
        },
        "phases": [
            {"name": "main", "items": 10, "screens": [
                {"show": ["text"], "ask": ["first"]},
                {"show": ["text", "prediction"], "ask": ["final", "sure"]},
            ]},
            {"name": "survey", "screens": [{"ask": ["used", "age"]}]},
        ],
        "questions": {
            "first": LABEL,
            "final": LABEL | {"prompt": "And now?"},
            "sure": CONFIDENCE,
            "used": {"prompt": "Used it?", "type": "choice", "options": ["yes", "no"]},
            "age": {"prompt": "Age?", "type": "number", "describe": True},
        },
        "analysis": {
            "reliance": {"initial": "first", "final": "final"},
            "primary": {"question": "final", "effect": "reason"},
            "secondary": secondary,
        },
    }  # fmt: skip
    planted = {("main", "final", name): 0.95 for name in ("yes.off", "yes.on")}
    frame, protocol = simulated(protocol_from(table), texts=20, raters=8, levels=planted)
    is_age = frame["question"].eq("age")
    frame.loc[is_age, "answer"] = ["99999999", *["30"] * (is_age.sum() - 1)]
    return results_of(frame, protocol)


@pytest.fixture(scope="module")
def found(results):
    return findings(results)


def test_each_declared_comparison_is_a_finding_with_a_figure_and_nothing_else_is(found):
    assert [f.figure.name for f in found] == [f"comparison_{n}" for n in range(1, 6)]
    assert found[0].claim == f"Accuracy on “And now?” was higher in “{ODD}” than in “Bare”."
    assert "averaged over “cue”" in found[0].evidence
    assert "interaction between “reason” and “cue”" in found[1].claim


def test_only_a_passed_test_of_equivalence_says_alike(found):
    assert ["alike" in f.claim for f in found] == [False, False, True, False, False]
    assert "to within 30 points" in found[2].claim
    assert "do not show that the difference is smaller than 0.1 points" in found[3].claim


def test_only_a_split_that_people_chose_is_said_to_show_no_cause(found):
    assert ["shows no cause" in f.claim for f in found] == [False] * 4 + [True]


def test_the_t_statistic_gives_back_the_p(found, results):
    freedom, t = re.search(r"t\((\d+)\) = (\S+)\.", found[1].evidence).groups()
    p = 2 * stats.t.sf(abs(float(t.replace("−", "-"))), int(freedom))
    assert (int(freedom), p) == (19, pytest.approx(results.comparisons["p"][1], abs=0.005))


def test_a_figure_draws_each_cell_before_and_after_over_peoples_own_values(found, results):
    canvas = found[0].figure.draw()
    cells = canvas.axes[0]
    assert canvas.get_figwidth() == COLUMN
    assert [text.get_text() for text in cells.texts] == ["Quiet", "Warned"]
    assert [label.get_text() for label in cells.get_yticklabels()][::2] == ["Bare", "Bare"]
    main = results.rows[results.rows["phase"].eq("main")]
    drawn = zip(cells.lines[::3], cells.lines[2::3], strict=True)
    for condition in ("no.off", "yes.off", "no.on", "yes.on"):
        for question in ("final", "first"):
            own = main[main["condition"].eq(condition) & main["question"].eq(question)]
            right, (dots, mark) = 100 * own["answer"].eq(own["gold_label"]), next(drawn)
            assert mark.get_xdata()[0] == pytest.approx(right.mean())
            assert np.allclose(dots.get_xdata(), sorted(right.groupby(own["participant"]).mean()))


def test_the_calibration_figure_names_each_conditions_ece_and_auc(results):
    figure = next(further_sections.sections(results)).blocks[0]
    row = results.measures.query("measure == 'brier'").iloc[0]
    key = figure.draw().legends[0].get_texts()[0].get_text()
    assert key == f"Bare, Quiet\nECE {row['ece']:.3f}, AUC {row['auc']:.3f}"


def test_the_method_names_the_materials_and_the_sample_has_its_median(results):
    materials = Materials(models={"m": "org/bert"}, chosen="We drew some.", sets_accuracy=True)
    *paragraphs, sample = methods.section(results, StudyFacts(materials=materials), True).blocks
    text = " ".join(paragraph.text for paragraph in paragraphs)
    assert "64 simulated participants" in text
    assert "the model “m” (org/bert). We drew some. The model’s accuracy on these texts is" in text
    assert "covers the other 4 tests" in text
    assert sample.grid.rows[0][1].startswith("Median 30; mean 1,562,529.5")


def test_the_new_tables_compile_with_odd_titles(results, pdflatex):
    every = [*further_sections.sections(results), further_sections.exploratory(results)]
    every += [sections.comparisons(results, True), methods.section(results, StudyFacts(), True)]
    tables = Report("", "", True, [], [], every).tables
    assert {"exploratory", "splits", "comparisons", "sample"} <= {table.name for table in tables}
    assert "Overfull" not in pdflatex("".join(latex(t, True) for t in tables), r"\textwidth=455pt")


def test_a_declared_comparison_without_answers_is_told_without_a_figure(results):
    one = rows(
        {"answer": "good", "predicted_label": "good", "condition": "no.off", "question": "final"}
    )
    first = findings(results_of(one, results.protocol))[0]
    assert first.claim.startswith("These answers cannot test the difference between")
    assert first.figure is None


def report_with(label):
    def draw():
        canvas = blank(1)
        canvas.text(0, 0.5, label)
        return canvas

    figure = Figure("f", "", "", draw)
    return illustrated(Report("", "", False, [Finding("", "", figure=figure)], [], []))


def test_a_script_without_a_font_is_noted(monkeypatch):
    monkeypatch.setattr(fonts, "installed", list)
    monkeypatch.setattr(fonts, "families_for", fonts.families_for.__wrapped__)
    assert report_with("Plain é Ж").notes == []
    assert "No installed font has 理, so" in report_with("A 理").notes[0]


def test_a_character_that_the_usual_font_lacks_is_drawn_from_another(program, tmp_path):
    # matplotlib ships STIX, which has this letter.
    letter = "\N{MATHEMATICAL SCRIPT CAPITAL A}"
    assert not font_manager.get_font(font_manager.findfont(fonts.USUAL)).get_char_index(ord(letter))
    report = report_with(letter)
    (tmp_path / "f.pdf").write_bytes(report.images["f"].pdf)
    assert report.notes == []
    assert b"Last" not in subprocess.check_output([program("pdffonts"), tmp_path / "f.pdf"])
