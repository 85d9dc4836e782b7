"""How many examples the study's tables can supply."""

from collections import Counter

from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import candidates
from studyapp.jobs.explaining.sources import Source, read_source


def most_examples(study: Study) -> int | None:
    """Return the most that [explain] examples can be, or None if the tables cannot be read.

    This loads no model, so it allows for `right_share` only where predictions are in the table.
    """
    try:
        sources = [read_source(study, name, {}) for name in study.file.datasets]
    except ValueError:
        return None
    return min((most_of(s, study.file.explain.right_share) for s in sources), default=None)


def most_of(source: Source, right_share: float | None) -> int:
    items = list(candidates(source.test, []))
    if right_share is None or not source.given:
        return len(items)
    found: Counter[bool] = Counter()
    for item in items:
        labels = [given[item.key].label for given in source.given.values()]
        verdicts = {label == item.label for label in labels}
        if len(verdicts) == 1 and None not in labels:
            found[verdicts.pop()] += 1

    def can_draw(examples: int) -> bool:
        right = int(right_share * examples + 0.5)
        return right <= found[True] and examples - right <= found[False]

    return max(filter(can_draw, range(len(items) + 1)))
