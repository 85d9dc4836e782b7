"""Divide a phase's texts among one sitting's conditions, and order its blocks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from studyapp.design.assignment.spreading import williams_row

#: A block's trials: each text's place among the phase's texts, with its condition.
Block = list[tuple[int, str]]


class Share(NamedTuple):
    """A condition's claim on the texts of a phase."""

    condition: str
    #: The levels that it has in common with the other conditions of its block.
    block: str
    #: Its place in the protocol. Texts that do not divide equally go to the first conditions.
    rank: int
    #: False where a `repeat` leaves out this condition, and so its texts.
    is_met: bool


def blocks_at(texts: int, shares: Sequence[Share], turn: int, list_number: int) -> dict[str, Block]:
    """Deal a number of `texts` into named blocks, in the order that one sitting meets them.

    Each condition takes a run of texts, and the runs move on by one with each `turn`. A block's
    runs are neighbours, so it has its share of the mistakes as each of them does.
    """
    by_block = defaultdict(list)
    for share in shares:
        by_block[share.block].append(share)
    each, over = divmod(texts, len(shares))
    start = -turn * max(each, 1)
    dealt: dict[str, Block] = {name: [] for name in by_block}
    for name, members in by_block.items():
        for share in members:
            end = start + each + (share.rank < over)
            if share.is_met:
                dealt[name] += [(place % texts, share.condition) for place in range(start, end)]
            start = end
    names, cycle = list(dealt), turn // len(shares)
    # Shift the order by one more step in each cycle, or some texts would always come first.
    order = williams_row(len(names), turn + cycle, mirrored=(cycle + list_number) % 2 == 1)
    return {names[place]: dealt[names[place]] for place in order if dealt[names[place]]}
