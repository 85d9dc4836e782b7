"""Accuracy by condition, once the study is over."""

from collections import defaultdict
from statistics import fmean

from django.db.models import Count

from protocols import Question, key_of
from protocols.advice import as_advised
from studyapp.design.published import Published
from studyapp.models import Answer
from studyapp.results.exclusions import excluded_attempts
from studyapp.results.rows import item_facts


def accuracy_by_condition(study: Published) -> list[tuple[str, str, str, int, float]]:
    """List each condition, phase and question with its number of answers and share right."""
    protocol = study.protocol
    analysed = {phase.name for phase in protocol.phases if phase.is_analysed}
    keyed = [
        name for name, question in protocol.questions.items() if question.key or question.correct
    ]
    excluded = excluded_attempts(study.rules)
    answers = Answer.objects.filter(question__in=keyed, trial__phase__in=analysed).exclude(value="")
    alike = answers.exclude(trial__attempt__in=excluded).values_list(
        "trial__condition", "trial__phase", "question", "trial__item", "value"
    )
    items = item_facts()
    cells: dict[tuple[str, str, str], list[tuple[str, str]]] = defaultdict(list)
    for condition, phase, name, pk, answer, number in alike.annotate(Count("pk")):
        item = as_advised(protocol.condition(condition), items[pk]) if pk else None
        if key := key_of(protocol.questions[name], item):
            cells[condition, phase, name] += [(answer, key)] * number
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
