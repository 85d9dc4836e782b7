import sys

import datasets
import pytest

from studyapp.errors import StudyError
from studyapp.folder.hub import hub_splits
from studyapp.folder.presets import write_preset
from studyapp.folder.splits import read_splits
from studyapp.folder.study import load_study
from tests.studyapp.explaining.studies import edited
from tests.studyapp.training.conftest import reviews

NO_TABLES = dict.fromkeys(["train", "dev", "test"])


@pytest.fixture
def hub_study(new_study, tmp_path, monkeypatch):
    """A study whose `hub` is a folder in the Hub's layout."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def make(**splits):
        kinds = {"comment_text": datasets.Value("string")}
        features = datasets.Features(kinds | {"label": datasets.ClassLabel(names=["neg", "pos"])})
        for name, rows in splits.items():
            columns = dict(zip(features, map(list, zip(*rows, strict=True)), strict=True))
            table = datasets.Dataset.from_dict(columns, features)
            table.to_parquet(tmp_path / "hub" / f"{name}.parquet")
        return new_study(tables=NO_TABLES, dataset={"hub": str(tmp_path / "hub"), "labels": {}})

    return make


def test_splits_and_label_names_come_from_the_dataset(hub_study):
    rows = {"train": reviews(30, 0), "validation": reviews(10, 1), "test": reviews(12, 2)}
    splits = read_splits(hub_study(**rows), "reviews")
    assert splits.labels == {"0": "neg", "1": "pos"}
    dev = sorted((each.text, each.label) for each in splits.rows["dev"])
    assert dev == sorted((t, ["neg", "pos"][i]) for t, i in reviews(10, 1))
    assert ([len(each) for each in splits.rows.values()], splits.held_out) == ([30, 10, 12], [])


def test_missing_and_unlabelled_splits_are_held_out_of_train(hub_study):
    hidden = [(text, -1) for text, _ in reviews(10, 2)]
    splits = read_splits(hub_study(train=reviews(1000, 0), test=hidden), "reviews")
    train, dev, test = ({each.text for each in rows} for rows in splits.rows.values())
    assert [len(dev), len(test)] == pytest.approx([100, 250], abs=35)
    assert sum(map(len, splits.rows.values())) == 1000
    assert not (train & dev or train & test or dev & test)


def test_options_are_read_from_a_list_with_positions_as_mmlu_has_them(hub_study, monkeypatch):
    columns = {"text": ["One", "Two"], "choices": [["x", "y, z"], ["1", "0"]], "label": [1, 0]}
    table = datasets.Dataset.from_dict(columns)
    table = table.cast_column("label", datasets.ClassLabel(names=["A", "B"]))
    study = hub_study(test=reviews(2, 0))
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: {"test": table})
    keys = study.file.datasets["reviews"]
    study.file.datasets["reviews"] = keys.model_copy(update={"options": "choices"})
    assert sorted(read_splits(study, "reviews").rows["test"]) == [
        ("One", "B", (("A", "x"), ("B", "y, z"))),
        ("Two", "A", (("A", "1"), ("B", "0"))),
    ]


def test_a_missing_extra_says_what_to_install(hub_study, monkeypatch):
    study = hub_study(train=reviews(30, 0))
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(StudyError, match="the `datasets` extra"):
        read_splits(study, "reviews")


def test_the_paper_preset_asks_for_the_converted_copy_of_a_script(tmp_path, monkeypatch):
    def load_dataset(name, config, revision):
        if revision != "refs/convert/parquet":
            raise RuntimeError("Dataset scripts are no longer supported, but found wiki_toxic.py")
        return {"test": datasets.Dataset.from_dict({"comment_text": ["a", "b"], "label": [0, 1]})}

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    write_preset(tmp_path / "paper", "paper")
    study = edited(load_study(tmp_path / "paper"), '# hub = "Ox', 'hub = "Ox')
    assert hub_splits(study, "toxics")[0]["test"].label.tolist() == ["not toxic", "toxic"]
    with pytest.raises(StudyError, match=r'is a script.*hub_revision = "refs/convert/parquet"'):
        hub_splits(edited(study, "hub_revision", "# hub_revision"), "toxics")
