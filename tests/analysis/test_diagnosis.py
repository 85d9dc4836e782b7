import math
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
import torch
from axe_playwright_python.sync_playwright import Axe
from scipy.special import softmax
from scipy.stats import ttest_rel
from torchmetrics.functional.classification import multiclass_calibration_error

from analysis import Diagnosis, write_diagnosis, write_report
from analysis.diagnostics import Forest, word_sections, words
from analysis.diagnostics.calibration import calibration
from analysis.diagnostics.removal import removal, removal_contrasts, typical_examples
from analysis.rendering.blocks import Table
from analysis.rendering.latex import latex
from explain import expected_calibration_error
from explain.units import Units
from tests.analysis.tables import table

CELL = {"model": "m", "dataset": "d", "method": "loo"}
AWKWARD = "_<b>$x & 5%\\"


def explanation(text, label="a", important=(), uncertain=(), **changes):
    spans = Units().spans(text)
    picked = {"important": important, "uncertain": uncertain}
    return {
        **CELL,
        **{kind: [spans[word] for word in indices] for kind, indices in picked.items()},
        **{"text": text, "text_id": text, "predicted_label": label, "deleted": len(uncertain)},
        **{"confidence": 0.65, "confidence_after": 0.9},
        **{"confidence_example": 0.8, "confidence_random": 0.6},
    } | changes


def predictions(logits, gold, temperature):
    return pd.DataFrame(
        {
            **{"model": "m", "dataset": "d", "temperature": temperature},
            **{"gold_label": gold, "predicted_label": logits.argmax(axis=1)},
            "uncalibrated": softmax(logits, axis=1).max(axis=1),
            "confidence": softmax(logits / temperature, axis=1).max(axis=1),
        }
    )


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_error_is_that_of_torchmetrics(classes):
    rng = np.random.default_rng(classes)
    logits = rng.normal(scale=2, size=(800, classes))
    gold = np.array([rng.choice(classes, p=row) for row in softmax(logits / 2, axis=1)])
    found = calibration(predictions(logits, gold, 2)).iloc[0]
    for column, temperature in (("ece_before", 1), ("ece_after", 2)):
        probabilities = softmax(logits / temperature, axis=1)
        theirs = multiclass_calibration_error(
            torch.tensor(probabilities), torch.tensor(gold), classes, n_bins=10
        ).item()
        assert found[column] == pytest.approx(theirs, abs=1e-5)
        assert expected_calibration_error(probabilities, gold) == pytest.approx(theirs, abs=1e-5)
    assert found["ece_after"] < found["ece_before"]


def test_words_that_tie_across_the_cut_are_not_chosen_by_the_alphabet():
    names = {"model": "m", "dataset": "d", "method": "loo", "kind": "important", "label": "good"}
    lmi = pd.DataFrame({**names, "word": [*"zyabc"], "lmi": [0.3, 0.3, 0.1, 0.1, 0.1]})
    assert list(words.top_words(lmi, 4)["word"]) == ["z", "y"]
    assert len(words.top_words(lmi, 5)) == 5


def test_lmi_on_a_worked_example():
    rows = [
        explanation("Great, film ...", "pos", [0, 1, 2]),
        explanation("“great” plot", "pos", [0], [1]),
        explanation("bad film", "neg", [0, 1]),
    ]
    found = words.lmi(words.occurrences(pd.DataFrame(rows)), {"d": {"film": 7}})
    important = found[found["kind"] == "important"].set_index(["label", "word"])
    # Five occurrences, three under pos: great twice and film once. "..." is no word.
    assert important["lmi"].to_dict() == pytest.approx(
        {
            ("pos", "great"): 2 / 5 * math.log(1 / (3 / 5)),
            ("pos", "film"): 1 / 5 * math.log((1 / 2) / (3 / 5)),
            ("neg", "bad"): 1 / 5 * math.log(1 / (2 / 5)),
            ("neg", "film"): 1 / 5 * math.log((1 / 2) / (2 / 5)),
        }
    )
    assert list(words.top_words(found)["word"]) == ["bad", "film", "great"]
    assert important["frequency"]["pos", "film"] == 7


def test_crossover_and_negations_are_counted():
    rows = [
        explanation("good bad isn’t", "pos", [0], [1, 2]),
        explanation("bad dull good knot", "neg", [0, 1], [2, 3]),
    ]
    picked = words.occurrences(pd.DataFrame(rows))
    assert words.crossover(words.lmi(picked, {"d": {}})).iloc[0, 3:].tolist() == [3, 2, 0]
    shares = words.negations(picked, ["method"]).iloc[0]
    assert (shares["important"], shares["uncertain"]) == (0, 0.25)


def test_removal_intervals_are_paired_and_count_a_text_once():
    rng = np.random.default_rng(0)
    before, after = rng.uniform(0.61, 0.69, 12), rng.uniform(0.6, 1, 12)
    rows = pd.DataFrame(
        explanation(f"text {i}", model=model, confidence=before[i], confidence_after=after[i])
        for model in ("m", "copy")
        for i in range(12)
    )
    expected = pytest.approx(ttest_rel(after, before).confidence_interval())
    cell = removal(rows).iloc[0]
    assert (cell["bin"], cell["n"], (cell["low"], cell["high"])) == ("0.6-0.7", 12, expected)
    assert cell["random_change"] == pytest.approx(0.6 - before.mean())
    pooled = removal_contrasts(rows).set_index("second")
    assert tuple(pooled.loc["none", ["low", "high"]]) == expected
    assert pooled.loc["random", "difference"] == pytest.approx(after.mean() - 0.6)


def test_the_example_is_the_median_and_not_the_best():
    rows = [explanation(f"{c} x", "a", [0], [1], confidence_example=c) for c in (0.99, 0.6, 0.7)]
    rows += [explanation("no uncertain word", "a", [0], confidence_example=0.65)] * 3
    assert list(typical_examples(pd.DataFrame(rows))["text"]) == ["0.7 x"]


def diagnosis(rows, **changes):
    model = rows[0]["model"]
    logits = np.random.default_rng(0).normal(size=(30, 2))
    tested = predictions(logits, np.arange(30) % 2, 1.5).assign(model=model)
    unknown = dict.fromkeys(["parameters", "train_rows", "seconds_an_epoch", "hardware"])
    return Diagnosis(
        title="Title",
        labels={"d": [0, 1]},
        datasets=pd.DataFrame(
            [{"dataset": "d", "split": "test", "label": "a", "n": 30, "mean_words": 3}]
        ),
        models=pd.DataFrame([{"model": model, "dataset": "d", "dev_accuracy": None} | unknown]),
        predictions=tested,
        explanations=pd.DataFrame(rows),
        frequencies={"d": {}},
        **changes,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = [
        explanation(f"=1+{i} <script>{i}</script> {AWKWARD}", label, [0], [1], model=AWKWARD)
        | {"method": method}
        for i, label in enumerate(["_a", "$b"] * 2)
        for method in ("loo", "ss")
    ]
    weights = dict.fromkeys(["global", "text", "lime"], ((AWKWARD, 0.2), ("bad", -0.1)))
    out = tmp_path_factory.mktemp("diagnosis")
    write_diagnosis(diagnosis(rows, forests=[Forest(AWKWARD, "d", "a text", "$b", weights)]), out)
    return out


def test_the_page_is_reached_from_the_report_and_shows_text_as_text(browser, folder):
    write_report(table({}), folder)
    page = browser.new_page(viewport={"width": 320, "height": 700})
    page.goto((folder / "index.html").as_uri())
    page.click("text=Without people")
    page.wait_for_url("**/diagnosis.html")
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
    assert page.locator("script").count() == 0
    assert page.locator("mark.uncertain").first.inner_text() == "<script>2</script>"
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    result = Axe().run(page)
    assert result.violations_count == 0, result.generate_report()


def test_its_latex_compiles_and_its_csv_runs_no_formula(folder, pdflatex):
    pdflatex("".join(rf"\input{{{path}}}\clearpage" for path in sorted(folder.glob("*.tex"))))
    assert r"\textbf{=1+2} \underline{" in (folder / "examples.tex").read_text()
    assert pd.read_csv(folder / "examples.csv")["text"][0].startswith("'=1+2")


def test_one_text_without_any_word_of_either_kind_gives_a_partial_page(tmp_path):
    (tmp_path / "lmi_2.pdf").write_text("from a model since removed")
    summary = write_diagnosis(diagnosis([explanation("flat")]), tmp_path)
    assert "no interval" in summary
    assert "nan" not in summary.lower().split()
    assert not [*tmp_path.glob("lmi_*"), *tmp_path.glob("examples.tex")]


def test_the_frequency_axis_shows_plain_numbers(folder, program):
    text = subprocess.check_output([program("pdftotext"), folder / "lmi_1.pdf", "-"], text=True)
    assert {"1", "10"} <= set(text.split())
    assert "mathdefault" not in text


def test_long_latex_tables_fit_their_pages_and_lose_no_row(pdflatex):
    text = " ".join(f"longword{i}" for i in range(10))
    rows = [
        explanation(text, label, range(5), range(5, 10), model=f"model{m}", method=method)
        | {"confidence": confidence, "text_id": f"{label}{confidence}"}
        for m in range(6)
        for method in ("loo", "ss")
        for label in "ab"
        for confidence in (0.55, 0.65, 0.75, 0.85, 0.95)
    ]
    picked = words.occurrences(pd.DataFrame(rows))
    lmi = words.lmi(picked, {"d": {}}).assign(lmi=1.0)
    sections = [
        word_sections.deletion(pd.DataFrame(rows), pd.DataFrame()),
        word_sections.words(lmi, pd.DataFrame(), words.negations(picked, list(CELL))),
    ]
    tables = {b.name: b for s in sections for b in s.blocks if isinstance(b, Table)}
    body = latex(tables["removal"], False) + latex(tables["lmi"], False)
    log = pdflatex(body, preamble=r"\setlength{\textwidth}{16cm}")
    assert not re.search("too large|Overfull|multiply defined", log)
    assert (body.count("0.9-1.0"), body.count("longword9")) == (12, 24)
