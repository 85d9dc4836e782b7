"""Small protocols and their answers for the tests."""

import numpy as np
import pandas as pd

from benchmarks.experiments import Experiment, answers
from protocols import builtin, protocol_from

LABEL = {"prompt": "Which label?", "type": "label", "key": "gold"}


def asking(question, conditions=None, items=2, **top):
    """A protocol with the one question `q`, in the phase `main`."""
    screen = {"show": ["text", "explanation"] if conditions else ["text"], "ask": ["q"]}
    return protocol_from(
        {
            "conditions": conditions or {"a": {}, "b": {}},
            "phases": [{"name": "main", "items": items, "screens": [screen]}],
            "questions": {"q": {"prompt": "Well?", **question}},
            **top,
        }
    )


def rows(*changes):
    """A row for each answer or dict of changes, with a person and a text of its own."""
    usual = {"condition": "a", "phase": "main", "question": "q", "gold_label": "good"}
    return pd.DataFrame(
        {"participant": f"p{n}", "text_id": f"t{n}", **usual, "predicted_label": "bad"}
        | (change if isinstance(change, dict) else {"answer": change})
        for n, change in enumerate(changes)
    )


def simulated(name, texts=40, raters=8, seed=0, **planted):
    protocol = builtin(name) if isinstance(name, str) else name
    experiment = Experiment(protocol, texts, raters, **planted)
    return answers(experiment, np.random.default_rng(seed)), protocol
