import re

import pandas as pd
import pytest

from analysis import Contrast, write_report
from tests.analysis.tables import study, table


@pytest.fixture
def told(tmp_path, monkeypatch):
    """The summary on one line, once every file is known to be free of NaN."""
    # Drawing a figure is quick and can fail on partial data; saving it is slow and cannot.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)

    def tell(frame, **options):
        summary = write_report(frame, tmp_path, **options)
        for text in [summary, *(file.read_text() for file in tmp_path.iterdir())]:
            assert not re.search(r"\b(nan|inf|NaN|None)\b|<NA>|SIMULATED", text)
        return " ".join(summary.split())

    return tell


def test_a_planted_difference_is_found(told):
    summary = told(study(effect=0.15, texts=90))
    assert "better at Q1 (guessing the model’s label) with SS than with LOO" in summary


def test_no_difference_is_reported_as_none(told):
    summary = told(study(texts=90))
    assert not re.search("met a text again|spread differently", summary)
    assert not re.search("SS than with LOO|LOO than with SS", summary)
    assert "no detectable difference in 5 other comparisons" in summary


def test_the_gain_over_the_control_keeps_its_sign_when_the_control_is_named_first(told, tmp_path):
    summary = told(study(effect=0.2, methods=3), primary=Contrast("q1", "random", "ss"))
    assert "with SS than with random words. [primary]" in summary
    gains = pd.read_csv(tmp_path / "control.csv").query("primary").iloc[0]
    assert gains["first"] == "ss"
    assert 0 < gains["low"] < gains["difference"] < gains["high"]


PARTIAL = {
    "one method": (lambda f: f[f["method"] == "ss"], "There is one method, SS"),
    "one participant": (
        lambda f: f[f["participant"] == "p000"],
        "An interval is missing for every measure",
    ),
    "one row": (lambda f: f.head(1), "No item has two answers"),
    "an empty cell": (
        lambda f: f.query("method == 'ss' or dataset == 'imdb'"),
        "no annotations for LOO with bert on politics",
    ),
    "methods that never meet": (
        lambda f: f[(f["method"] == "ss") == (f["dataset"] == "imdb")],
        "Each contrast uses only the models and datasets that have both",
    ),
    "no answer to Q3": (lambda f: f.assign(q3=None), "of q3 with q1 cannot be made"),
    "no answers": (
        lambda f: f.assign(q1=None, q2=None, q3=None, q4=None, q5=None),
        "Answers are missing: 120 to “q1”, 120 to “q2”",
    ),
    "unanimous": (
        lambda f: table(*f[["participant", "text_id", "method"]].to_dict("records")),
        "Every answer to Q1, Q2, Q3, Q4 and Q5 is the same",
    ),
    "all excluded": (lambda f: f.assign(excluded=True), "Every answer is excluded"),
    "a text seen twice": (
        lambda f: pd.concat([f, f.head(2).assign(model="other")]),
        "In 2 annotations a participant met a text again",
    ),
    # SS has 25 of its 55 annotations on imdb and LOO has 30 of 45: 21 points apart.
    "an uneven mix": (
        lambda f: f.drop(
            [
                *f.query("method == 'ss' and dataset == 'imdb'").index[:5],
                *f.query("method == 'loo' and dataset != 'imdb'").index[:15],
            ]
        ),
        "spread differently over the models and datasets",
    ),
    "few texts": (lambda f: f, "rough or missing in 4 of the design’s 4 cells"),
    "a one-sided key": (lambda f: f.assign(confidence_after=1), "constant answer nearly wins Q3"),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("cut", "note"), PARTIAL.values(), ids=PARTIAL)
def test_partial_data_gives_a_report_with_a_note(told, cut, note):
    assert note in told(cut(study(texts=12, datasets=2)))
