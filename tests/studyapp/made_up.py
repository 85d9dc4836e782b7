"""Explanations with made-up scores, whose words say which item they belong to."""

import re
from itertools import product

from explain import Record, text_id

METHODS = ("loo", "ss", "random", "lime")


def record(text, *, dataset="reviews", model="bert", method="loo", number=0):
    spans = [word.span() for word in re.finditer(r"\S+", text)]
    important, uncertain = [2 + METHODS.index(method)], [len(spans) - 1 - METHODS.index(method)]
    return Record(
        dataset=dataset,
        model=model,
        method=method,
        text_id=text_id(text),
        text=text,
        spans=spans,
        labels=["gloomy", "cheerful"],
        gold_label="gloomy",
        predicted_label=["gloomy", "cheerful"][number % 2],
        confidence=0.73,
        scores=[(i in important) - (i in uncertain) for i in range(len(spans))],
        important=important,
        uncertain=uncertain,
        confidence_after=0.41 if number % 3 == 2 else 0.88,
    )


def records(texts=2, *, datasets=("reviews",), models=("bert",), methods=("loo", "ss")):
    return [
        record(
            f"Text {number}{'abc'[place]} has a warm funny cast but a slow dull weak plot.",
            dataset=dataset,
            model=model,
            method=method,
            number=number,
        )
        for (place, dataset), model, method, number in product(
            enumerate(datasets), models, methods, range(texts)
        )
    ]
