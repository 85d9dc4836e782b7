"""Small studies on tiny classifiers."""

import csv
import random

import tomli_w
from distributed import LocalCluster

from explain import Explainer
from studyapp.folder.study import load_study
from tests.explain.tiny import WORDS


def sentences(count, seed=0, words=(5, 7)):
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS.split(), rng.randint(*words))) for _ in range(count)]


def labelled(checkpoint, texts):
    """Label as the model does, but for every fourth text: it is then 75% accurate."""
    predicted = Explainer(checkpoint).logits(texts).argmax(axis=1)
    return [(text, int(predicted[i]) ^ (i % 4 == 3)) for i, text in enumerate(texts)]


def write_table(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


def make_study(folder, checkpoints, *, dev, test, seed=13, dataset=None, model=None, **explain):
    folder.mkdir(exist_ok=True)
    write_table(folder / "dev.csv", dev)
    write_table(folder / "test.csv", test)
    tables = {"dev": "dev.csv", "test": "test.csv", "labels": ["negative", "positive"]}
    keys = {
        "study": {"seed": seed},
        "datasets": {"reviews": tables | (dataset or {})},
        "models": {
            name: {"checkpoints": {"reviews": str(path)}, **(model or {})}
            for name, path in checkpoints.items()
        },
        "explain": {"examples": 6, "samples": 8, "precision": "fp32", **explain},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(keys))
    return load_study(folder)


def edited(study, old, new):
    text = study.toml.read_text()
    assert old in text
    study.toml.write_text(text.replace(old, new))
    return load_study(study.folder)


def local_cluster(*, processes):
    """Tasks travel over TCP even to workers that are threads, which need not import torch again."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    return LocalCluster(n_workers=2, processes=processes, protocol="tcp://", **options)


def write_protocol(folder, *, show, **condition):
    """One question on one text a sitting, under one condition."""
    keys = {
        "conditions": {"only": condition},
        "phases": [
            {"name": "main", "items": 1, "screens": [{"show": ["text", *show], "ask": ["q"]}]}
        ],
        "questions": {"q": {"prompt": "Which?", "type": "label"}},
    }
    (folder / "protocol.toml").write_text(tomli_w.dumps(keys))
