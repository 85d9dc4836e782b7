"""The order in which `publish --places` opens sittings, so that any first few are balanced."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from studyapp.design.assignment.dealing import PlannedSitting


class Kind(NamedTuple):
    """What a sitting adds to the balance."""

    group: str
    #: The condition of each trial, sorted. Without [conditions] these are the methods.
    conditions: tuple[str, ...]
    #: Where conditions come in blocks, that of the first.
    first_block: str


def kind_of(sitting: PlannedSitting) -> Kind:
    trials = [trial for trial in sitting.trials if trial.records]
    first_block = next((trial.condition for trial in trials if trial.block), "")
    return Kind(sitting.condition, tuple(sorted(t.condition for t in trials)), first_block)


def opening_order(sittings: Sequence[PlannedSitting]) -> list[int]:
    """Return the sittings' indices. Each adds to the rarest group, conditions, order and list."""
    waiting: dict[Kind, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, sitting in enumerate(sittings):
        waiting[kind_of(sitting)][sitting.list_number].append(index)
    sizes = {kind: Counter(kind.conditions) for kind in waiting}
    groups: Counter[str] = Counter()
    trials: Counter[str] = Counter()
    first_blocks: Counter[str] = Counter()
    lists: Counter[int] = Counter()

    def crowding(kind: Kind) -> tuple[int, float, int]:
        met = sum(trials[name] * number for name, number in sizes[kind].items())
        return groups[kind.group], met / (len(kind.conditions) or 1), first_blocks[kind.first_block]

    order = []
    while waiting:
        kind = min(waiting, key=crowding)
        number = min(waiting[kind], key=lists.__getitem__)
        order.append(waiting[kind][number].pop(0))
        groups[kind.group] += 1
        trials.update(sizes[kind])
        first_blocks[kind.first_block] += 1
        lists[number] += 1
        if not waiting[kind][number]:
            del waiting[kind][number]
        if not waiting[kind]:
            del waiting[kind]
    return order
