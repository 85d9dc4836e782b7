import json
import runpy
import sys
from pathlib import Path

import pytest

from explain.methods.registry import SCORING
from studyapp.folder.presets import write_preset
from tests.explain.test_hugging_face import DISTILBERT
from tests.explain.tiny import save_tiny_model

EXAMPLES = Path(__file__).parents[3] / "examples"


def run(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    return runpy.run_path(EXAMPLES / name)


def test_the_python_example_prints_its_words_and_saves_a_plot(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    e = run(monkeypatch, "python_api.py", save_tiny_model(tmp_path / "model"))["e"]
    assert f"important  {e.words[e.important[0]]}" in capsys.readouterr().out
    assert (tmp_path / "explanation.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.full
def test_captums_scores_go_through_a_study_as_another_method(new_lab, tmp_path, monkeypatch):
    lab, sample = new_lab(design={"methods": "crossed", "items_per_sitting": 15}), tmp_path / "demo"
    write_preset(sample, "demo")
    run(monkeypatch, "own_scores.py", sample, save_tiny_model(tmp_path / "model"))
    (sample / "explanations.jsonl").replace(lab.folder / "explanations.jsonl")
    lab.run("rehearse")
    lab.run("analyze")
    rows = lab.table("report/accuracy.csv")
    assert {(row["method"], row["n"]) for row in rows} == {("loo", "30"), ("gradients", "30")}


@pytest.mark.parametrize("size", ["tiny", pytest.param("real", marks=pytest.mark.full)])
def test_the_notebook_goes_from_a_pipeline_to_highlights_and_the_table(tmp_path, size):
    model = DISTILBERT if size == "real" else save_tiny_model(tmp_path).as_posix()
    scope = {}
    for cell in json.loads((EXAMPLES / "faithfulness.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]).replace(DISTILBERT, model), scope)
    table = scope["table"]
    assert "<mark" in scope["explanations"][0]._repr_html_()
    assert list(table.index) == list(SCORING)
    assert set(table) == {"comprehensiveness", "sufficiency", "auprc", "f1", "seconds"}
    assert table.comprehensiveness["ss"] > table.comprehensiveness["random"]
