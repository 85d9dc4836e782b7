"""Deal a study's explanations into the trials of every sitting, as its protocol says."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TypeVar

from explain import Record
from protocols import Phase, Protocol, ProtocolError, check_study
from studyapp.design.assignment.layout import sitting_order
from studyapp.design.assignment.spreading import every_pair, williams_row
from studyapp.design.assignment.text_lists import Catalogue, Text, method_lists, text_lists
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design
from studyapp.jobs.explaining.replacements import as_first_drawn

T = TypeVar("T")


@dataclass(frozen=True)
class PlannedTrial:
    #: The phase's name, or "" for an attention check.
    phase: str
    #: The condition's name. Without [conditions] it is the item's method, and it is "" for an
    #: attention check or for a phase that a within-person design asks only once.
    condition: str
    #: In a within-person design, the block's number, counted from 1 in each phase.
    block: int | None
    #: Indices of the explanations shown: none, one, or two in the order of their sides.
    records: tuple[int, ...]
    #: The option that an attention check asks for, 1 to 5.
    check: int = 0


@dataclass(frozen=True)
class PlannedSitting:
    list_number: int
    dataset: str
    #: The person's condition, or "" where one person meets several conditions or methods.
    condition: str
    #: The trials in the order shown, without those of example phases.
    trials: tuple[PlannedTrial, ...]


def count_with_a_text(trials: Iterable[PlannedTrial]) -> int:
    """Count the trials that are paid for: neither attention checks nor questionnaires."""
    return sum(bool(trial.records) for trial in trials)


def lay_out(
    protocol: Protocol, records: Sequence[Record], design: Design, seed: int
) -> list[PlannedSitting]:
    """Plan every sitting, in an order that leaves a study closed early still balanced."""
    # Deal a replacement as if it were the text that it replaced, so that a skip moves no other.
    catalogue = Catalogue(as_first_drawn(records))
    dealer = Dealer(protocol, catalogue, design, random.Random(seed))
    return list(dealer.by_condition() if protocol.conditions else dealer.by_method(seed))


@dataclass(frozen=True)
class Dealer:
    protocol: Protocol
    catalogue: Catalogue
    design: Design
    rng: random.Random

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in self.protocol.phases if not phase.example]

    def by_method(self, seed: int) -> Iterator[PlannedSitting]:
        lists = method_lists(self.protocol, self.catalogue, self.design, seed)
        for _ in range(self.design.raters):
            for number, places in enumerate(lists):
                trials = self.with_checks(self.method_trials(places))
                yield PlannedSitting(number, self.catalogue.records[places[0]].dataset, "", trials)

    def by_condition(self) -> Iterator[PlannedSitting]:
        self.require_fit()
        lists = text_lists(self.protocol, self.catalogue, self.rng)
        names = self.shuffled(list(self.protocol.conditions))
        for rater in range(self.design.raters):
            for number, place in every_pair(len(lists), len(names)):
                texts = self.by_phase(lists[number])
                if self.protocol.in_blocks:
                    turn = rater * len(names) + place
                    condition, trials = "", self.block_trials(texts, names, turn, number)
                else:
                    condition, trials = names[place], self.group_trials(texts, names[place])
                dataset = lists[number][0].dataset
                yield PlannedSitting(number, dataset, condition, self.with_checks(trials))

    def method_trials(self, places: list[int]) -> Iterator[PlannedTrial]:
        by_phase = self.by_phase(places)
        for phase in self.phases:
            if not phase.has_text:
                yield PlannedTrial(phase.name, "", None, ())
                continue
            in_phase = by_phase[phase.repeat or phase.name]
            items = [self.catalogue.records[place] for place in in_phase]
            for _, index in sitting_order(items, 0, self.rng):
                yield PlannedTrial(phase.name, items[index].method or "", None, (in_phase[index],))

    def group_trials(self, texts: dict[str, list[Text]], condition: str) -> Iterator[PlannedTrial]:
        for phase in self.phases:
            if condition not in self.protocol.conditions_of(phase):
                continue
            if phase.has_text:
                yield from self.text_trials(phase, texts[phase.repeat or phase.name], condition)
            else:
                yield PlannedTrial(phase.name, condition, None, ())

    def block_trials(
        self, texts: dict[str, list[Text]], names: list[str], turn: int, list_number: int
    ) -> Iterator[PlannedTrial]:
        """Yield one sitting's trials in a within-person design, with a block for each condition.

        `turn` numbers this sitting among those of its list. A repeated text keeps its condition.
        """
        met_by = self.protocol.conditions_of
        for index, phase in enumerate(self.phases):
            if not phase.has_text:
                if not phase.per_block:
                    yield PlannedTrial(phase.name, "", None, ())
                continue
            source = self.protocol.phase(phase.repeat or phase.name)
            sharing = [name for name in names if name in met_by(source)]
            blocks = _blocks(texts[source.name], sharing, turn, list_number)
            surveys = list(takewhile(lambda later: later.per_block, self.phases[index + 1 :]))
            for block, name in enumerate((n for n in blocks if n in met_by(phase)), start=1):
                yield from self.text_trials(phase, blocks[name], name, block)
                yield from (
                    PlannedTrial(s.name, name, block, ()) for s in surveys if name in met_by(s)
                )

    def text_trials(
        self, phase: Phase, texts: list[Text], condition: str, block: int | None = None
    ) -> Iterator[PlannedTrial]:
        rules = self.protocol.condition(condition)
        for text in self.shuffled(texts):
            shown = replace(text, model=rules.model) if rules.model else text
            sides = [self.catalogue.find(shown, method) for method in self.shuffled(rules.methods)]
            records = tuple(sides or [self.catalogue.find(shown)])
            yield PlannedTrial(phase.name, condition, block, records)

    def by_phase(self, entries: list[T]) -> dict[str, list[T]]:
        """Divide a list among the phases. A list that is too short is divided in proportion."""
        parts, start, wanted = {}, 0, 0
        for phase in self.phases:
            wanted += phase.items or 0
            end = len(entries) * wanted // self.protocol.texts_per_sitting
            parts[phase.name], start = entries[start:end], end
        return parts

    def with_checks(self, planned: Iterator[PlannedTrial]) -> tuple[PlannedTrial, ...]:
        """Insert the attention checks at random among the trials, never before the first text."""
        trials = list(planned)
        for _ in range(self.design.attention_checks):
            gaps = [place + 1 for place, t in enumerate(trials) if t.records or t.check]
            gap = self.rng.choice(gaps)
            trials.insert(gap, PlannedTrial("", "", None, (), check=self.rng.randint(1, 5)))
        return tuple(trials)

    def shuffled(self, entries: Sequence[T]) -> list[T]:
        return self.rng.sample(entries, len(entries))

    def require_fit(self) -> None:
        """Refuse explanations that lack the methods, models or texts that the protocol needs."""
        records = self.catalogue.records
        try:
            check_study(
                self.protocol,
                methods=sorted({record.method for record in records if record.method}),
                models={record.model for record in records},
                columns=None,
                texts={dataset: len(ids) for dataset, ids in self.catalogue.texts.items()},
            )
        except ProtocolError as error:
            raise StudyError(str(error)) from None


def _blocks(
    texts: list[Text], conditions: list[str], turn: int, list_number: int
) -> dict[str, list[Text]]:
    """Map each condition to its texts, in the order that one sitting meets the conditions."""
    count = len(conditions)
    size, cycle = len(texts) // count, turn // count
    # Shift the order by one more step in each cycle, or some texts would always come first.
    order = williams_row(count, turn + cycle, mirrored=(cycle + list_number) % 2 == 1)
    starts = {conditions[place]: (place - turn) % count * size for place in order}
    return {name: texts[start : start + size] for name, start in starts.items()}
