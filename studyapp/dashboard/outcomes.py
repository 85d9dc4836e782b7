"""Accuracy by method, once the study is over."""

from collections import Counter

from studyapp.design.published import Published
from studyapp.results.export import annotation_rows


def accuracy_by_method(study: Published) -> list[tuple[str, int, float, float]]:
    total: Counter[str] = Counter()
    q1: Counter[str] = Counter()
    q3: Counter[str] = Counter()
    for row in annotation_rows(study):
        if not row["excluded"]:
            method = row["method"]
            total[method] += 1
            q1[method] += row["q1"] == row["predicted_label"]
            q3[method] += (row["q3"] == "yes") == (row["confidence_after"] > row["confidence"])
    return [(method, n, q1[method] / n, q3[method] / n) for method, n in sorted(total.items())]
