import runpy
import sys
from pathlib import Path

from studyapp.folder.presets import write_preset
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


def test_captums_scores_go_through_a_study_as_another_method(new_lab, tmp_path, monkeypatch):
    lab, sample = new_lab(design={"methods": "crossed", "items_per_sitting": 15}), tmp_path / "demo"
    write_preset(sample, "demo")
    run(monkeypatch, "own_scores.py", sample, save_tiny_model(tmp_path / "model"))
    (sample / "explanations.jsonl").replace(lab.folder / "explanations.jsonl")
    lab.run("rehearse")
    lab.run("analyze")
    rows = lab.table("report/accuracy.csv")
    assert {(row["method"], row["n"]) for row in rows} == {("loo", "30"), ("gradients", "30")}
