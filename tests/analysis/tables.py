"""Small tables of annotations for the tests."""

import io

import pandas as pd

from analysis import write_csv
from benchmarks.simulation import Scenario, annotations

ROW = {
    "dataset": "imdb",
    "model": "bert",
    "method": "loo",
    "predicted_label": "positive",
    "confidence": 0.7,
    "confidence_after": 0.9,
    "q1": "positive",
    "q2": 4,
    "q3": "yes",
    "q4": 2,
    "q5": "both",
}


def table(*changes):
    """A row for each dict of changes, with a text and a participant of its own unless changed."""
    return pd.DataFrame(
        {"participant": f"p{n}", "text_id": f"t{n}", **ROW, **change}
        for n, change in enumerate(changes)
    )


def study(effect=0.0, seed=0, texts=30, methods=2, datasets=1):
    design = Scenario(texts, crossed=True, methods=methods, participants=40)
    return annotations(design, effect, seed, datasets).drop(columns="simulated")


def through_csv(frame, **options):
    file = io.StringIO()
    write_csv(frame, file)
    return pd.read_csv(io.StringIO(file.getvalue(), newline=""), **options)


def as_strings(frame):
    return through_csv(frame, dtype=str, keep_default_na=False)


def one(frame, **values):
    [row] = [r for r in frame.to_dict("records") if all(r[k] == v for k, v in values.items())]
    return row


def answers_of(annotations):
    """The same annotations as answers.csv holds them."""
    questions = ["q1", "q2", "q3", "q4", "q5"]
    others = [name for name in annotations if name not in questions]
    answers = annotations.astype(dict.fromkeys(questions, object)).melt(
        others, questions, "question", "answer"
    )
    return answers.assign(condition=answers["method"], phase="main")
