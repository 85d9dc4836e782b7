"""Accuracy by condition, once the study is over."""

from collections import Counter, defaultdict
from statistics import fmean

from django.db.models import Count, Max

from protocols import Question, key_of
from protocols.advice import as_advised
from studyapp.design.published import Published
from studyapp.models import Answer
from studyapp.results.exclusions import excluded_attempts
from studyapp.results.rows import item_facts

#: A condition, phase and question, with its number of answers and the share that are right.
Outcome = tuple[str, str, str, int, float]
#: The outcomes that were last counted, after all that they follow from.
_latest: tuple[object, list[Outcome]] | None = None


def accuracy_by_condition(study: Published) -> list[Outcome]:
    """List the outcomes. Counting reads every answer, so it is done again only after a change."""
    global _latest
    excluded = [attempt.pk for attempt in excluded_attempts(study.rules)]
    # A stored answer is never altered, and its id is never given to another.
    newest = Answer.objects.aggregate(Max("pk"))
    basis, latest = (study.design.key, excluded, newest, Answer.objects.count()), _latest
    if latest is None or latest[0] != basis:
        _latest = latest = basis, counted(study, excluded)
    return latest[1]


def counted(study: Published, excluded: list[int]) -> list[Outcome]:
    protocol = study.protocol
    analysed = {phase.name for phase in protocol.phases if phase.is_analysed}
    keyed = [
        name for name, question in protocol.questions.items() if question.key or question.correct
    ]
    answers = Answer.objects.filter(question__in=keyed, trial__phase__in=analysed).exclude(value="")
    alike = answers.exclude(trial__attempt__in=excluded).values_list(
        "trial__condition", "trial__phase", "question", "trial__item", "value"
    )
    items = item_facts()
    cells: dict[tuple[str, str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for condition, phase, name, pk, answer, number in alike.annotate(Count("pk")):
        item = as_advised(protocol.condition(condition), items[pk]) if pk else None
        if key := key_of(protocol.questions[name], item):
            cells[condition, phase, name][answer, key] += number
    return [
        (condition, phase, name, pairs.total(), share_right(protocol.questions[name], pairs))
        for (condition, phase, name), pairs in sorted(cells.items())
    ]


def share_right(question: Question, pairs: Counter[tuple[str, str]]) -> float:
    """Return the accuracy of answers, counted in pairs with their keys, as the report does."""
    if not question.gives_shares:
        return fmean([answer == key for answer, key in pairs], pairs.values())
    import pandas as pd

    from analysis.answers.shares import top_label_scores

    scores = top_label_scores(*map(pd.Series, zip(*pairs, strict=True)))
    return fmean(scores, pairs.values())
