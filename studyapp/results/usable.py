"""How many trials the analysis will use, against the target, and why the rest do not count."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, Min

from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.models import Attempt, Item, Sitting, Trial
from studyapp.results.exclusions import excluded_attempts
from studyapp.results.flags import why_unusable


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

    # The sittings of a cell hold the same trials, so its first stands for them all.
    cells = Sitting.objects.values("cell", "condition").annotate(first=Min("pk"), size=Count("pk"))
    sizes = {cell["first"]: cell["size"] for cell in cells}
    firsts = Sitting.objects.filter(pk__in=cells.values("first"))
    for pk, condition, order in firsts.values_list("pk", "condition", "order").iterator():
        if condition in protocol.conditions:
            found[condition].target_sittings += sizes[pk]
        for trial in trials_in(order):
            if trial.records and trial.phase in analysed:
                tally(trial.condition, trial.records[0]).target += sizes[pk]

    stored = Trial.objects.filter(phase__in=analysed, item__isnull=False)
    alike = ["attempt", "condition"] + ([] if protocol.conditions else ["item"])
    counted = stored.values(*alike).annotate(any_item=Min("item"), number=Count("pk"))
    # Both are read before the causes, or someone who begins meanwhile would seem to have none.
    trials = list(counted.values_list("attempt", "condition", "any_item", "number"))
    groups = list(Attempt.objects.values_list("pk", "sitting__condition"))
    causes = {each.pk: why_unusable(each, study.rules) for each in excluded_attempts(study.rules)}
    for attempt_id, group in groups:
        if group in protocol.conditions and attempt_id not in causes:
            found[group].usable_sittings += 1
    for attempt_id, condition, item, number in trials:
        if attempt_id in causes:
            tally(condition, item).left_out[causes[attempt_id]] += number
        else:
            tally(condition, item).usable += number
    return {name: each for name, each in found.items() if each.target}


def in_all(by_condition: dict[str, Tally]) -> Tally:
    parts = by_condition.values()
    return Tally(
        usable=sum(part.usable for part in parts),
        target=sum(part.target for part in parts),
        left_out=sum((part.left_out for part in parts), Counter()),
    )
