"""Accuracy by condition, once the study is over."""

from collections import Counter

from studyapp.design.published import Published
from studyapp.results.rows import answer_rows


def accuracy_by_condition(study: Published) -> list[tuple[str, str, str, int, float]]:
    """List each condition, phase and question with its number of answers and share right.

    Shares among the labels are left to the report, which has rules for ties.
    """
    analysed = {phase.name for phase in study.protocol.phases if phase.is_analysed}
    keyed = {name for name, q in study.protocol.questions.items() if not q.gives_shares}
    total: Counter[tuple[str, str, str]] = Counter()
    right: Counter[tuple[str, str, str]] = Counter()
    for row in answer_rows(study):
        is_scored = row["key"] and row["answer"] and row["question"] in keyed
        if is_scored and row["phase"] in analysed and not row["excluded"]:
            cell = row["condition"], row["phase"], row["question"]
            total[cell] += 1
            right[cell] += row["answer"] == row["key"]
    return [(*cell, n, right[cell] / n) for cell, n in sorted(total.items())]
