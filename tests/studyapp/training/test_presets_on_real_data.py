import csv
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
import tomli_w

pytestmark = [pytest.mark.full, pytest.mark.long]

TINY = "google/bert_uncased_L-2_H-128_A-2"


def run(folder, *commands):
    for command in commands:
        arguments = [sys.executable, "-m", "studyapp", *command.split()]
        done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]


def rewrite(folder, **tables):
    keys = tomllib.loads((folder / "study.toml").read_text())
    for name, change in tables.items():
        keys[name] = change(keys[name]) if callable(change) else keys[name] | change
    (folder / "study.toml").write_text(tomli_w.dumps(keys))


def test_the_paper_preset_runs_in_order_and_a_tiny_bert_learns_politics(tmp_path, outside_data):
    run(tmp_path, "init . --preset paper")
    files = {s: str(outside_data / f"politics/{s}.csv.gz") for s in ("train", "dev", "test")}
    rewrite(
        tmp_path,
        datasets=lambda given: {"politics": given["politics"] | files},
        models=lambda _: {"bert": {"base": TINY}},
        train={"rows": 8000, "epochs": 2, "learning_rate": 2e-4, "batch_size": 32, "dev_rows": 500},
        explain={"examples": 6, "samples": 10, "calibration_rows": 500},
        diagnose={"examples": 12},
    )
    run(tmp_path, "train", "explain", "diagnose", "rehearse", "analyze")
    report = {path.stem: pd.read_csv(path) for path in (tmp_path / "report").glob("*.csv")}
    calibration = report["calibration"].iloc[0]
    assert (calibration["split"], calibration["n"]) == ("test", 2000)
    assert calibration["accuracy"] >= 0.78
    assert report["performance"]["train_rows"][0] == 8000
    assert report["removal"]["n"].sum() == 12 * 2
    assert (report["removal_overall"]["change"] > report["removal_overall"]["random_change"]).all()
    assert set(report["lmi"]["label"]) == {"Democrat", "Republican"}
    assert report["accuracy"]["n"].sum() == 6 * 5 * 2


def test_the_lime_preset_reads_kaggles_layout_and_reaches_the_tutorials_f1(tmp_path, outside_data):
    run(tmp_path, "init . --preset lime")
    reviews = pd.concat(pd.read_csv(outside_data / f"imdb/{s}.csv.gz") for s in ("train", "test"))
    reviews.rename(columns={"label": "sentiment", "text": "review"}).to_csv(
        tmp_path / "labeledTrainData.tsv",
        columns=["id", "sentiment", "review"],
        **{"sep": "\t", "index": False, "quoting": csv.QUOTE_NONNUMERIC},
        **{"doublequote": False, "escapechar": "\\"},
    )
    rewrite(tmp_path, explain={"examples": 5, "lime_samples": 500}, diagnose={"examples": 5})
    run(tmp_path, "train", "explain", "diagnose", "rehearse")
    assert pd.read_csv(tmp_path / "report/performance.csv")["test_f1"][0] >= 0.80
    forest = pd.read_csv(tmp_path / "report/forest.csv")
    assert forest.groupby("kind").size().to_dict() == {"global": 10, "lime": 10, "text": 10}
    assert {"bad", "worst"} & set(forest[forest["kind"] == "global"]["word"])
    assert (tmp_path / "report/forest_1.pdf").exists()
    assert len(pd.read_csv(tmp_path / "annotations.csv")) == 5 * 2 * 5
