"""Orderings of texts and conditions that keep a design balanced."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise


def spread_evenly(traits: Mapping[str, Sequence[Hashable]]) -> list[str]:
    """Order texts so that any run of them has its share of each trait, the first trait exactly.

    Lists, phases and blocks can then simply be cut from the result.
    """
    if not any(traits.values()):
        return list(traits)
    by_first_trait: dict[Hashable, dict[str, Sequence[Hashable]]] = defaultdict(dict)
    for text, (first, *others) in traits.items():
        by_first_trait[first][text] = others
    order: list[str] = []
    for group in reversed(by_first_trait.values()):
        alike, count, total = spread_evenly(group), len(group), len(group) + len(order)
        order = [
            (alike if (place + 1) * count // total > place * count // total else order).pop()
            for place in range(total)
        ]
    return order


def spread_with_labels(
    traits: Mapping[str, Sequence[Hashable]], labels: Mapping[str, Hashable], cuts: Iterable[int]
) -> list[str]:
    """Order texts as `spread_evenly` does, and give each run between `cuts` its share of labels.

    Spread within each kind of text, the labels' rounding errors could add up. So texts of equal
    traits then change places across each cut, until what lies before it has its share.
    """
    order = spread_evenly({text: [*own, labels[text]] for text, own in traits.items()})
    kinds = {text: tuple(own) for text, own in traits.items()}
    totals, before_cut = Counter(map(labels.__getitem__, order)), Counter[Hashable]()

    def evening_swap(start: int, cut: int) -> tuple[int, int] | None:
        """Find a place before the cut and one after it, whose exchange evens the labels."""
        # Each label's surplus before the cut, in units of 1/len(order) texts. Adding a fraction by
        # rank breaks ties the same way at every cut.
        excess = {
            label: before_cut[label] * len(order) - total * cut + rank / len(totals)
            for rank, (label, total) in enumerate(totals.items())
        }
        if max(excess.values()) - min(excess.values()) <= len(order):
            return None
        # For each kind of text in this run, the place of the last one whose label is most in
        # surplus.
        by_excess = sorted(range(start, cut), key=lambda place: excess[labels[order[place]]])
        to_give_up = {kinds[order[place]]: place for place in by_excess}
        for later in range(cut, len(order)):
            if (earlier := to_give_up.get(kinds[order[later]])) is None:
                continue
            if excess[labels[order[earlier]]] - excess[labels[order[later]]] > len(order):
                return earlier, later
        return None

    for start, cut in pairwise([0, *cuts]):
        before_cut.update(labels[text] for text in order[start:cut])
        while swap := evening_swap(start, cut):
            earlier, later = swap
            before_cut[labels[order[earlier]]] -= 1
            before_cut[labels[order[later]]] += 1
            order[earlier], order[later] = order[later], order[earlier]
    return order


def williams_row(size: int, row: int, *, mirrored: bool) -> list[int]:
    """Return one row of a Williams square: an order of `size` conditions.

    Over all rows, each condition follows each other one equally often. If `size` is odd, that holds
    only together with the mirrored rows.
    """
    sign = -1 if mirrored and size % 2 else 1
    zigzag = [(step + 1) // 2 if step % 2 else -step // 2 for step in range(size)]
    return [(row + sign * offset) % size for offset in zigzag]


def every_pair(lists: int, conditions: int) -> Iterator[tuple[int, int]]:
    """Pair each list with each condition, so that stopping anywhere leaves both evenly used."""
    cycle = math.lcm(lists, conditions)
    for step in range(lists * conditions):
        yield step % lists, (step + step // cycle) % conditions
