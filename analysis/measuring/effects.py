"""A main effect or an interaction, as a weighted sum over the cells of the design."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from analysis.answers.cells import folded
from analysis.measuring.splits import Seen, is_of_the_text
from protocols import Protocol
from protocols.analysis_plan import NEEDS_ADVICE, ON_ADVICE, SCREEN_MEASURES
from protocols.factors import CONDITION
from protocols.measures import conditions_with, has_screen_for, in_sorted_order, split_values
from protocols.values import is_split, question_in, question_of

#: A measure, a phase and a question.
Subject = tuple[str, str, str]
#: One level of each factor or split in an effect.
Side = tuple[str, ...]
#: Before there are answers, these stand for values that only the data can tell.
UNKNOWN_VALUES = ("ONE", "OTHER")


class Cell(NamedTuple):
    """The answers of one condition, at one value of each split in `values`, and their weight."""

    condition: str
    weight: float
    values: tuple[tuple[str, str], ...] = ()


class Crossing:
    """The cells in which one measure of one question exists by design.

    `found` are the conditions that have the measure in the answers, and `seen` the splits' values
    there. Before there are answers, `seen` is None.
    """

    def __init__(
        self, protocol: Protocol, subject: Subject, found: Sequence[str], seen: Seen | None
    ) -> None:
        self.protocol, self.seen = protocol, seen
        self.measure, phase, name = subject
        self.phase, self.question = protocol.phase(phase), question_of(name)
        is_foreign = self.measure in SCREEN_MEASURES and not has_screen_for(protocol, self.measure)
        if protocol.conditions and not is_foreign:
            found = conditions_with(protocol, self.measure, self.phase, name)
        self.conditions = [name for name in found if not self.lacks(name, {})]

    def levels_in(self, condition: str) -> Mapping[str, str]:
        if self.protocol.conditions:
            return self.protocol.levels(condition)
        return {CONDITION: condition} if condition else {}

    def levels(self, name: str) -> list[str]:
        """List the levels of a factor, or the values of a split, with the reference first."""
        if not is_split(name):
            met = dict.fromkeys(self.levels_in(c).get(name) for c in self.conditions)
            order = self.protocol.all_factors[name].levels if self.protocol.conditions else met
            return [level for level in order if level and level in met]
        known = split_values(self.protocol, name)
        if self.seen is None:
            return known or list(UNKNOWN_VALUES)
        found = {value for values in self.seen_of(name).values() for value in values}
        return in_sorted_order(found) if len(found) > 1 or not known else known

    def spelled(self, effect: Sequence[str], side: Sequence[str]) -> Side:
        """Write declared levels as the answers do, since a label's spelling is the dataset's."""

        def spelling(name: str, typed: str) -> str:
            known = self.levels(name)
            return (
                typed if typed in known else {folded(k): k for k in known}.get(folded(typed), typed)
            )

        return tuple(map(spelling, effect, side))

    def contrasts(self, effect: Sequence[str]) -> Iterator[tuple[Side, Side]]:
        """Yield each combination of other levels, with the references that it is set against."""
        levels = [self.levels(name) for name in effect]
        for first in product(*(known[1:] for known in levels)):
            yield first, tuple(known[0] for known in levels)

    def cells(self, effect: Sequence[str], first: Side, second: Side) -> tuple[Cell, ...]:
        """Weigh the cells of a contrast. Those at the `first` level of the last name come first.

        The contrast is taken within each combination of the other factors' levels, and these are
        averaged. A combination that lacks one of its cells by design is left out whole.
        """
        named = {frozenset(self.levels_in(name).items()): name for name in self.conditions}
        others = (frozenset(pair for pair in key if pair[0] not in effect) for key in named)
        choices = [((a, 1), (b, -1)) for a, b in zip(first, second, strict=True)]
        kept: list[list[Cell]] = []
        for rest in dict.fromkeys(others):
            corners = []
            for corner in product(*choices):
                at = {name: level for name, (level, _) in zip(effect, corner, strict=True)}
                values = {name: at.pop(name) for name in effect if is_split(name)}
                condition = named.get(rest.union(at.items()))
                if condition is not None and not self.lacks(condition, values):
                    sign = prod(sign for _, sign in corner)
                    corners.append(Cell(condition, sign, tuple(values.items())))
            if len(corners) == 2 ** len(effect) and self.are_comparable(corners):
                kept.append(corners)
        return tuple(
            cell._replace(weight=cell.weight / len(kept))
            for side in (0, 1)
            for corners in kept
            for cell in corners[side::2]
        )

    def are_comparable(self, cells: Sequence[Cell]) -> bool:
        """Return whether the cells measure one thing: a preference needs the same two methods."""
        if self.measure != "preference":
            return True
        return len({self.protocol.condition(cell.condition).methods for cell in cells}) == 1

    def lacks(self, condition: str, values: Mapping[str, str]) -> bool:
        """Return whether, by design, a condition has no such measure at these splits' values."""
        needs = {NEEDS_ADVICE.get(self.measure), values.get("advice_right")} - {None}
        splits = [*values, *(["advice_right"] if self.measure in ON_ADVICE else [])]
        if len(needs) > 1 or (self.measure == "revealed" and "revealed" in values):
            return True
        if self.measure == "overlap" and not all(map(is_of_the_text, values)):
            return True
        if self.seen is None:
            return not all(self.may_have(condition, split) for split in values)
        if any(self.seen_of(split).get(condition) == [] for split in splits):
            return True
        # Only the answers tell that a condition's own column of advice is always right, or wrong.
        advice = self.seen_of("advice_right").get(condition, needs)
        return bool(self.protocol.condition(condition).prediction) and not needs <= set(advice)

    def may_have(self, condition: str, split: str) -> bool:
        if name := question_in(split):
            phases = [phase for phase in self.protocol.phases if name in phase.asked]
            return self.phase in phases or any(not (p.has_text or p.per_block) for p in phases)
        if split == "revealed":
            having = (
                conditions_with(self.protocol, split, self.phase, q) for q in self.phase.asked
            )
            return any(condition in names for names in having)
        return self.phase.has_text

    def seen_of(self, split: str) -> Mapping[str, Sequence[str]]:
        return (self.seen or {}).get((split, self.phase.name, self.question), {})
