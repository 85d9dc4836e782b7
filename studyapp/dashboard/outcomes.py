"""Accuracy by condition, once the study is over."""

from collections import defaultdict
from statistics import fmean

from protocols import Question
from studyapp.design.published import Published
from studyapp.results.rows import answer_rows


def accuracy_by_condition(study: Published) -> list[tuple[str, str, str, int, float]]:
    """List each condition, phase and question with its number of answers and share right."""
    protocol = study.protocol
    analysed = {phase.name for phase in protocol.phases if phase.is_analysed}
    cells = defaultdict(list)
    for row in answer_rows(study):
        if row["key"] and row["answer"] and row["phase"] in analysed and not row["excluded"]:
            cell = row["condition"], row["phase"], row["question"]
            cells[cell].append((row["answer"], row["key"]))
    return [
        (condition, phase, name, len(pairs), share_right(protocol.questions[name], pairs))
        for (condition, phase, name), pairs in sorted(cells.items())
    ]


def share_right(question: Question, pairs: list[tuple[str, str]]) -> float:
    """Return the accuracy of answers, each paired with its key, as the report counts it."""
    if not question.gives_shares:
        return fmean(answer == key for answer, key in pairs)
    import pandas as pd

    from analysis.answers.shares import top_label_scores

    return fmean(top_label_scores(*map(pd.Series, zip(*pairs, strict=True))))
