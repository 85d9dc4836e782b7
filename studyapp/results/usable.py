"""How many trials the analysis will use, against the target, and why the rest do not count."""

from collections import Counter
from dataclasses import dataclass, field

from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.models import Attempt, Item, Sitting, Trial
from studyapp.results.flags import AT_WORK, why_unusable


@dataclass
class Tally:
    """Counts of the trials that have a text, in the phases that ask something and are analysed."""

    usable: int = 0
    target: int = 0
    #: By cause. With the usable ones, these are all that are stored.
    left_out: Counter[str] = field(default_factory=Counter)
    #: Only where each sitting is in one condition.
    usable_sittings: int = 0
    target_sittings: int = 0

    @property
    def causes(self) -> str:
        return "; ".join(f"{cause}: {number:,}" for cause, number in self.left_out.most_common())


def tallies(study: Published) -> dict[str, Tally]:
    """Count trials by condition or, without conditions, by dataset, model and method."""
    protocol = study.protocol
    analysed = {phase.name for phase in protocol.phases if phase.is_analysed and phase.asked}
    items = Item.objects.values_list("pk", "dataset", "model", "method")
    names = {pk: " ".join(parts).strip() for pk, *parts in items}
    found = {name: Tally() for name in protocol.conditions or sorted(set(names.values()))}

    def tally(condition: str, item: int) -> Tally:
        return found[condition if protocol.conditions else names[item]]

    for condition, order in Sitting.objects.values_list("condition", "order").iterator():
        if condition in protocol.conditions:
            found[condition].target_sittings += 1
        for trial in trials_in(order):
            if trial.records and trial.phase in analysed:
                tally(trial.condition, trial.records[0]).target += 1

    causes = {}
    attempts = Attempt.objects.select_related("sitting").defer("sitting__order")
    for attempt in attempts.iterator():
        causes[attempt.pk] = why_unusable(attempt, study.rules)
        if attempt.sitting.condition in protocol.conditions and not causes[attempt.pk]:
            found[attempt.sitting.condition].usable_sittings += 1

    stored = Trial.objects.filter(phase__in=analysed, item__isnull=False)
    for attempt_id, condition, item in stored.values_list(
        "attempt", "condition", "item"
    ).iterator():
        # An attempt that is missing has begun since they were read.
        if cause := causes.get(attempt_id, AT_WORK):
            tally(condition, item).left_out[cause] += 1
        else:
            tally(condition, item).usable += 1
    return {name: each for name, each in found.items() if each.target}


def in_all(by_condition: dict[str, Tally]) -> Tally:
    parts = by_condition.values()
    return Tally(
        usable=sum(part.usable for part in parts),
        target=sum(part.target for part in parts),
        left_out=sum((part.left_out for part in parts), Counter()),
    )
