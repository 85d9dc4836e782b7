"""Orders that keep a design balanced."""

import math
from collections.abc import Iterator, Mapping, Sequence


def spread_evenly(traits: Mapping[str, Sequence[object]]) -> list[str]:
    """Order texts so that any run of them has its share of each trait, the first trait exactly.

    Lists, phases and blocks can then simply be cut from the result.
    """
    if not traits or not (first := next(iter(traits.values()))):
        return list(traits)
    alike = spread_evenly({text: own[1:] for text, own in traits.items() if own[0] == first[0]})
    others = spread_evenly({text: own for text, own in traits.items() if own[0] != first[0]})
    count, total = len(alike), len(traits)
    return [
        (alike if (place + 1) * count // total > place * count // total else others).pop()
        for place in range(total)
    ]


def williams_row(size: int, row: int, *, mirrored: bool) -> list[int]:
    """One order of `size` conditions. Over all rows, each follows each other equally often.

    An odd size needs the mirrored rows too for that.
    """
    sign = -1 if mirrored and size % 2 else 1
    zigzag = [(step + 1) // 2 if step % 2 else -step // 2 for step in range(size)]
    return [(row + sign * offset) % size for offset in zigzag]


def every_pair(lists: int, conditions: int) -> Iterator[tuple[int, int]]:
    """Each list with each condition, such that stopping anywhere leaves both as even as can be."""
    cycle = math.lcm(lists, conditions)
    for step in range(lists * conditions):
        yield step % lists, (step + step // cycle) % conditions
