"""Deal a study's explanations into the trials of every sitting, as its protocol says."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from explain import Record
from protocols import Phase, Protocol, ProtocolError, check_study
from protocols.values import column_in
from studyapp.design.assignment.blocks import Block, Share, blocks_at
from studyapp.design.assignment.layout import sitting_order
from studyapp.design.assignment.spreading import every_pair
from studyapp.design.assignment.text_lists import Adviser, Catalogue, Text, method_lists, text_lists
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design

T = TypeVar("T")
#: Each stretch of a mixed order has its share of mistakes. In a shorter one, people could guess
#: where the next mistake will be.
TRIALS_IN_A_STRETCH = 6


@dataclass(frozen=True)
class PlannedTrial:
    #: The phase's name, or "" for an attention check.
    phase: str
    #: The condition's name, as `Protocol.name_in` gives it. Without [conditions] it is the item's
    #: method, and it is "" for an attention check.
    condition: str
    #: Where a factor is assigned `within`, the block's number, counted from 1 in each phase.
    block: int | None
    #: Indices of the explanations shown: none, one, or two in the order of their sides.
    records: tuple[int, ...]
    #: The option that an attention check asks for, 1 to 5.
    check: int = 0


@dataclass(frozen=True)
class PlannedSitting:
    list_number: int
    dataset: str
    #: The person's group: their levels of the factors that are assigned between people, or "".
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
    dealer = Dealer(protocol, Catalogue(records, protocol), design, random.Random(seed))
    dealer.require_fixed_texts()
    return list(dealer.by_condition() if protocol.conditions else dealer.by_method(seed))


@dataclass(frozen=True)
class Dealer:
    protocol: Protocol
    catalogue: Catalogue
    design: Design
    rng: random.Random

    @cached_property
    def phases(self) -> list[Phase]:
        return [phase for phase in self.protocol.phases if not phase.example]

    def by_method(self, seed: int) -> Iterator[PlannedSitting]:
        lists = method_lists(self.protocol, self.catalogue, self.design, seed)
        for rater in range(self.design.raters):
            for number, places in enumerate(lists):
                dataset = self.catalogue.records[places[0]].dataset
                by_phase = self.by_phase(places) | self.fixed_items(dataset, rater + number)
                trials = self.with_checks(self.method_trials(by_phase))
                yield PlannedSitting(number, dataset, "", trials)

    def by_condition(self) -> Iterator[PlannedSitting]:
        """Give each list a sitting for each rater and condition.

        A group thus has as many turns at a list as it takes to bring every text round to each of
        its conditions: one a rater if all factors are between people.
        """
        self.require_fit()
        lists = text_lists(self.protocol, self.catalogue, self.rng)
        by_group = defaultdict(list)
        for name in self.shuffled(list(self.protocol.conditions)):
            by_group[self.protocol.group_of(name)].append(name)
        groups = list(by_group)
        shares = {group: self.shares(group, names) for group, names in by_group.items()}
        count = len(self.protocol.conditions)
        for rater in range(self.design.raters):
            for number, place in every_pair(len(lists), count):
                turn, group = divmod(rater * count + place, len(groups))
                dataset = lists[number][0].dataset
                texts = self.by_phase(lists[number]) | self.fixed_texts(dataset)
                trials = self.group_trials(
                    groups[group], shares[groups[group]], texts, turn, number
                )
                yield PlannedSitting(number, dataset, groups[group], self.with_checks(trials))

    def fixed_texts(self, dataset: str) -> dict[str, list[Text]]:
        return {p.name: self.catalogue.fixed_texts(dataset, p.name) for p in self.phases if p.texts}

    def fixed_items(self, dataset: str, turn: int) -> dict[str, list[int]]:
        """Give each fixed text a method, in rotation, where there are no [conditions]."""

        def item(text: Text, step: int) -> int:
            methods = sorted(self.catalogue.places[text], key=str)
            return self.catalogue.find(text, methods[step % len(methods)])

        return {
            phase: [item(text, step) for step, text in enumerate(texts, start=turn)]
            for phase, texts in self.fixed_texts(dataset).items()
        }

    def method_trials(self, by_phase: dict[str, list[int]]) -> Iterator[PlannedTrial]:
        for phase in self.phases:
            if not phase.has_text:
                yield PlannedTrial(phase.name, "", None, ())
                continue
            places = by_phase[phase.repeat or phase.name]
            if not phase.is_tutorial:
                items = [self.catalogue.records[place] for place in places]
                places = [places[index] for _, index in sitting_order(items, 0, self.rng)]
            for place in places:
                method = self.catalogue.records[place].method or ""
                yield PlannedTrial(phase.name, method, None, (place,))

    def shares(self, group: str, names: list[str]) -> dict[str, list[Share]]:
        """Map each phase that a group meets to the conditions that share it, in `names`' order."""
        protocol, shares = self.protocol, {}
        for phase in self.phases:
            if met := protocol.conditions_open_to(group, phase):
                sharing = protocol.conditions_sharing(group, phase)
                shares[phase.name] = [
                    Share(name, protocol.block_of(name), sharing.index(name), name in met)
                    for name in names
                    if name in sharing
                ]
        return shares

    def group_trials(
        self,
        group: str,
        shares: dict[str, list[Share]],
        texts: dict[str, list[Text]],
        turn: int,
        list_number: int,
    ) -> Iterator[PlannedTrial]:
        """Yield one sitting's trials. `turn` numbers it among its group's sittings of this list."""
        for index, phase in enumerate(self.phases):
            if phase.name not in shares or phase.per_block:
                continue
            if not phase.has_text:
                yield PlannedTrial(phase.name, group, None, ())
                continue
            own = texts[phase.repeat or phase.name]
            surveys = list(takewhile(lambda later: later.per_block, self.phases[index + 1 :]))
            blocks = blocks_at(len(own), shares[phase.name], turn, list_number)
            for count, (name, block) in enumerate(blocks.items(), start=1):
                number = count if self.protocol.in_blocks else None
                yield from self.text_trials(phase, own, block, number)
                for survey in surveys:
                    if any(share.block == name for share in shares.get(survey.name, ())):
                        yield PlannedTrial(survey.name, name, number, ())

    def text_trials(
        self, phase: Phase, texts: list[Text], block: Block, number: int | None
    ) -> Iterator[PlannedTrial]:
        for place, condition in sorted(block) if phase.is_tutorial else self.mixed(texts, block):
            rules = self.protocol.condition(condition)
            shown = replace(texts[place], model=rules.model) if rules.model else texts[place]
            sides = [self.catalogue.find(shown, method) for method in self.shuffled(rules.methods)]
            records = tuple(sides or [self.catalogue.find(shown)])
            yield PlannedTrial(phase.name, condition, number, records)

    def mixed(self, texts: list[Text], block: Block) -> Block:
        """Shuffle a block. If conditions change by trial, spread its mistakes through it too."""

        def outcome(trial: tuple[int, str]) -> list[int]:
            text, rules = texts[trial[0]], self.protocol.condition(trial[1])
            adviser = Adviser(rules.model or text.model, column_in(rules.prediction))
            return self.catalogue.outcomes(text.dataset, text.text_id, [adviser])

        order = self.shuffled(block)
        if len({condition for _, condition in block}) == 1:
            return order
        order.sort(key=outcome)
        count = max(len(order) // TRIALS_IN_A_STRETCH, 2)
        stretches = self.shuffled([order[start::count] for start in range(count)])
        return [trial for stretch in stretches for trial in self.shuffled(stretch)]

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

    def require_fixed_texts(self) -> None:
        """Refuse explanations in which a dataset has no text for some phase, or none to deal."""
        for dataset, examples in self.catalogue.texts.items():
            for phase in self.phases:
                if phase.texts and not self.catalogue.fixed[dataset, phase.name]:
                    raise StudyError(
                        f"explanations.jsonl: no text of {dataset} matches `texts` of the phase "
                        f"`{phase.name}`. Correct `texts`, or run `secondguess explain`."
                    )
            if not examples:
                raise StudyError(
                    f"explanations.jsonl: every text of {dataset} matches a phase's `texts`, "
                    "which leaves none for `items`. Add other texts, or narrow `texts`."
                )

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
