"""The presets that train, command by command. On real data, accuracy is held to a threshold."""

import csv

import pandas as pd
import pytest

from studyapp.folder.presets import write_preset
from tests.studyapp.explaining.studies import labelled, sentences, write_table
from tests.studyapp.training.test_presets_on_real_data import rewrite


@pytest.fixture
def from_preset(new_lab, monkeypatch):
    # Saving figures is slow, and has tests of its own.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **kwargs: None)

    def make(name):
        lab = new_lab()
        for file in ("study.toml", "explanations.jsonl"):
            (lab.folder / file).unlink()
        write_preset(lab.folder, name)
        return lab

    return make


@pytest.mark.full
def test_the_paper_preset_runs_in_order(from_preset, base):
    lab, files = from_preset("paper"), {split: f"{split}.csv" for split in ("train", "dev", "test")}
    for seed, name in enumerate(files.values()):
        write_table(lab.folder / name, labelled(base, sentences(40, seed)))
    rewrite(
        lab.folder,
        datasets=lambda _: {"politics": files | {"labels": ["Democrat", "Republican"]}},
        models=lambda _: {"bert": {"base": str(base)}},
        train={"rows": 32, "epochs": 1},
        explain={"examples": 2, "samples": 4},
        diagnose={"examples": 4},
    )
    for command in ("train", "explain", "diagnose", "rehearse", "analyze"):
        lab.run(command)
    report = {path.stem: pd.read_csv(path) for path in (lab.folder / "report").glob("*.csv")}
    calibration = report["calibration"].iloc[0]
    assert (calibration["split"], calibration["n"]) == ("test", 40)
    assert report["performance"]["train_rows"][0] == 32
    assert report["removal"]["n"].sum() == 4 * 2
    assert report["accuracy"]["n"].sum() == 2 * 5 * 2


def test_the_lime_preset_reads_kaggles_layout_and_explains_its_forest(from_preset):
    lab, texts = from_preset("lime"), sentences(300, words=(12, 16))
    # Some texts also hold the other label's milder word, which the model counts against its own.
    endings = ["awful", "superb", "awful", "superb", "awful nice", "superb poor", "poor", "nice"]
    rows = [(f"{i}_1", i % 2, f"{text} {endings[i % 8]}") for i, text in enumerate(texts)]
    with (lab.folder / "labeledTrainData.tsv").open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([("id", "sentiment", "review"), *rows])
    rewrite(lab.folder, explain={"examples": 2, "lime_samples": 100}, diagnose={"examples": 2})
    for command in ("train", "explain", "diagnose"):
        lab.run(command)
    assert pd.read_csv(lab.folder / "report/performance.csv")["test_f1"][0] >= 0.80
    forest = pd.read_csv(lab.folder / "report/forest.csv")
    assert set(forest["kind"]) == {"global", "lime", "text"}
    assert "superb" in set(forest[forest["kind"] == "global"]["word"])
