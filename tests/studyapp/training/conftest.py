import random

import pytest
import tomli_w

from studyapp.folder.study import load_study
from studyapp.jobs.training.job import train_study
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import write_table

FILLERS = ["the", "film", "plot", "cast", "is", "was", "very", "story", "music", "so"]


def reviews(count, seed):
    rng = random.Random(seed)
    return [
        (" ".join([*rng.sample(FILLERS, 5), ["awful", "great"][i % 2]]), i % 2)
        for i in range(count)
    ]


def train(study, **options):
    warnings = []
    return [training for _, training in train_study(study, warnings.append, **options)], warnings


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("base"), labels=("LABEL_0", "LABEL_1"))


@pytest.fixture
def new_study(tmp_path, base):
    def make(name="study", *, tables=None, dataset=None, model=None, **settings):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        splits = {"train": reviews(64, 0), "dev": reviews(20, 1), "test": reviews(20, 2)}
        splits = {split: rows for split, rows in (splits | (tables or {})).items() if rows}
        for split, rows in splits.items():
            write_table(folder / f"{split}.csv", rows)
        files = {split: f"{split}.csv" for split in splits}
        keys = {
            "datasets": {"reviews": files | {"labels": ["bad", "good"]} | (dataset or {})},
            "models": {"tiny": model or {"base": str(base)}},
            "train": {"learning_rate": 3e-3, "precision": "fp32", "device": "cpu"} | settings,
        }
        (folder / "study.toml").write_text(tomli_w.dumps(keys))
        return load_study(folder)

    return make
