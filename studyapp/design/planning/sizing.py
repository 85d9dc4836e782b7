"""A design's counts and power from its shape alone, so that they are known before `explain`."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from analysis import Forecast, detectable_effect
from explain import Record
from protocols import as_meant
from studyapp.design.assignment.fixed_texts import examples_among, fixed_counts
from studyapp.design.rules import Rules
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.fixed_texts import count_fixed_texts
from studyapp.folder.study import Study

#: With fewer texts or people than this, the intervals cannot be trusted.
FEWEST_CLUSTERS = 15
ALPHA = 0.05
#: Assumed until the texts are drawn, unless [explain] right_share sets it.
MODEL_ACCURACY = 0.8
MOST_EXAMPLES, MOST_RATERS = 10_000, 200
#: Assumed where people choose how many one-item sittings to do.
ITEMS_PER_OPEN_WORKER = 10


@dataclass(frozen=True)
class Grid:
    """How many texts, models and methods one dataset's explanations cover."""

    texts: int
    models: int
    methods: int


@dataclass(frozen=True)
class Size:
    rules: Rules
    grids: tuple[Grid, ...]
    methods: tuple[str, ...]
    #: The share of the texts on which the model is right.
    model_accuracy: float
    #: The most examples that the tables can supply, where that is known.
    supply: int | None = None

    def rows(self, grid: Grid) -> int:
        """How many items each text makes."""
        return grid.models * (grid.methods if self.rules.design.methods == "crossed" else 1)

    @cached_property
    def terms(self) -> Terms:
        protocol = self.rules.protocol()
        texts, trials = protocol.texts_per_sitting, protocol.paid_trials
        if protocol.conditions:
            return Terms(self.rules, self.texts // texts, trials)
        parts = {g: math.ceil(g.texts / texts) for g in self.grids}
        lists = sum(self.rows(grid) * parts[grid] for grid in self.grids)
        longest = max(math.ceil(g.texts / parts[g]) for g in self.grids)
        dealt = protocol.with_fixed_texts({}).paid_trials
        return Terms(self.rules, lists, math.ceil(longest * dealt / texts) + trials - dealt)

    @property
    def texts(self) -> int:
        return sum(grid.texts for grid in self.grids)

    @property
    def items(self) -> int:
        return sum(grid.texts * self.rows(grid) for grid in self.grids)

    @property
    def fewest_people(self) -> int:
        """Count the people needed, since none sees a text twice or exceeds their sittings."""
        rows = 1 if self.terms.protocol.conditions else max(map(self.rows, self.grids))
        per_text = rows * self.terms.sittings_per_list
        limit = self.terms.sittings_per_person
        return max(per_text, math.ceil(self.terms.sittings / limit) if limit else 1)

    @property
    def likely_people(self) -> int:
        terms = self.terms
        if terms.sitting_size > 1 and not terms.sittings_per_person:
            return terms.sittings
        return max(self.fewest_people, terms.sittings // ITEMS_PER_OPEN_WORKER)

    @cached_property
    def forecast(self) -> Forecast:
        return Forecast(
            protocol=self.terms.protocol,
            texts=self.texts,
            raters=self.rules.design.raters,
            model_accuracy=self.model_accuracy,
            methods=self.methods,
            models=min(grid.models for grid in self.grids),
            crossed=self.rules.design.methods == "crossed",
        )

    @property
    def has_primary(self) -> bool:
        return self.forecast.primary is not None

    @property
    def has_paper_power(self) -> bool:
        """Whether to use the paper's power formula, which allows for a few busy workers."""
        is_paper, primary = as_meant(self.terms.protocol).analysis.paper, self.forecast.primary
        return bool(is_paper and primary and primary.measure == "accuracy")

    @property
    def measures_agreement(self) -> bool:
        """Whether the report sets people's answers on one text against each other."""
        questions = self.terms.protocol.questions.values()
        return bool(as_meant(self.terms.protocol).analysis.paper) or any(
            q.marks_words for q in questions
        )

    @property
    def fewest_clusters(self) -> float:
        """Count the texts or the people behind one side of a comparison, whichever are fewer."""
        compares = self.terms.protocol.conditions and self.forecast.comparison
        return self.forecast.fewest if compares else min(self.texts, self.likely_people)

    def detectable(self) -> float:
        """Return the smallest difference that the primary comparison detects.

        Where none is primary, it is that of the first comparison, after Holm's correction.
        """
        primary = self.forecast.primary
        if not (primary and self.has_paper_power):
            tests = 1 if primary else max(self.forecast.family, 1)
            return self.forecast.detectable(alpha=ALPHA / tests)
        real = len(set(self.methods) - {"random"}) or 1
        return self.between_methods(ALPHA, questions_over=0 if primary.question else real)

    def finds(self, effect: float) -> bool:
        """Return whether `detectable` is at most `effect`, on enough texts and people."""
        forecast = self.forecast
        if self.fewest_clusters < FEWEST_CLUSTERS:
            return False
        if self.has_paper_power or not self.has_primary:
            return self.detectable() <= effect
        return forecast.power(min(effect, forecast.largest_effect)) >= 0.8

    @property
    def step(self) -> int:
        """What the examples must be a multiple of: with [conditions], they fill whole lists."""
        protocol = self.terms.protocol
        return (protocol.texts_per_sitting or 1) if protocol.conditions else 1

    @property
    def most_examples(self) -> int:
        most = MOST_EXAMPLES if self.supply is None else min(self.supply, MOST_EXAMPLES)
        return most - most % self.step

    def between_methods(
        self, alpha: float, *, in_one_cell: bool = False, questions_over: int = 0
    ) -> float:
        design, terms = self.rules.design, self.terms
        texts = min(grid.texts for grid in self.grids) if in_one_cell else self.texts
        models = 1 if in_one_cell else min(grid.models for grid in self.grids)
        workload: dict[str, Any] = {"participants": self.likely_people}
        if terms.sitting_size > 1 or terms.sittings_per_person:
            workload = {"items_per_person": self.items * design.raters / self.likely_people}
        return detectable_effect(
            texts=texts,
            models=models,
            methods=len(self.methods),
            raters=design.raters,
            crossed=design.methods == "crossed",
            alpha=alpha,
            questions_over=questions_over,
            **workload,
        )

    def changed(self, examples: int, **keys: object) -> "Size":
        design = self.rules.design.model_copy(update=keys)
        grids = tuple(replace(grid, texts=examples) for grid in self.grids)
        return replace(self, rules=self.rules.model_copy(update={"design": design}), grids=grids)

    def with_twice_the_texts(self) -> "Size":
        return replace(self, grids=tuple(replace(g, texts=2 * g.texts) for g in self.grids))

    def with_twice_the_raters(self) -> "Size":
        return replace(self.changed(0, raters=2 * self.rules.design.raters), grids=self.grids)


def size_from_file(study: Study) -> Size:
    file = study.file
    models = [sum(m.reads(name) for m in file.models.values()) for name in file.datasets]
    grids = [Grid(file.explain.examples, n, len(file.explain.methods) or 1) for n in models if n]
    if not grids:
        raise StudyError("study.toml needs a [datasets.NAME], and a [models.NAME] that reads it.")
    accuracy = MODEL_ACCURACY if file.explain.right_share is None else file.explain.right_share
    rules = Rules.of(study).with_fixed_texts(count_fixed_texts(study).values())
    return Size(rules, tuple(grids), tuple(file.explain.methods) or ("",), accuracy)


def size_from_records(study: Study, records: Sequence[Record]) -> Size:
    grids, rules = [], Rules.of(study)
    rules = rules.with_fixed_texts(fixed_counts(rules.protocol(), records))
    records = examples_among(rules.protocol(), records)
    for dataset in sorted({record.dataset for record in records}):
        keys = [(r.text_id, r.model, r.method) for r in records if r.dataset == dataset]
        grids.append(Grid(*(len(set(names)) for names in zip(*keys, strict=True))))
    methods = tuple(sorted({record.method or "" for record in records}))
    accuracy = sum(record.predicted_label == record.gold_label for record in records) / len(records)
    return Size(rules, tuple(grids), methods, accuracy)


def cheapest(size: Size, effect: float, raters: Sequence[int]) -> Size | None:
    """Find the least costly choice of examples, raters and layout that detects `effect`."""
    protocol, step = size.terms.protocol, size.step
    fewest = step * math.ceil(FEWEST_CLUSTERS / len(size.grids) / step)
    examples = range(fewest, size.most_examples + 1, step)

    def smallest(**keys: object) -> list[Size]:
        first = bisect_left(examples, True, key=lambda n: size.changed(n, **keys).finds(effect))
        # A few more texts can cost less, by filling sittings that are paid for anyway.
        near = examples[first : first + protocol.texts_per_sitting // step]
        return [s for n in near if (s := size.changed(n, **keys)).finds(effect)]

    found = [s for n in raters for way in layouts(size) for s in smallest(raters=n, methods=way)]
    return min(found, key=lambda s: (s.terms.cost.total, s.texts), default=None)


def layouts(size: Size) -> list[str]:
    return [size.rules.design.methods] if size.terms.protocol.conditions else ["crossed", "split"]


def on_every_text(size: Size, way: str) -> Callable[[int], Size]:
    """Return a function from a number of raters to the design that uses all the texts."""
    return lambda raters: size.changed(size.most_examples, raters=raters, methods=way)


def raters_needed(size: Size, effect: float) -> list[int]:
    """List, for each layout in which any do, the fewest raters on all the texts that suffice."""
    raters = range(1, MOST_RATERS + 1)

    def fewest(design: Callable[[int], Size]) -> Sequence[int]:
        first = bisect_left(raters, True, key=lambda n: design(n).finds(effect))
        return raters[first : first + 1]

    return [n for way in layouts(size) for n in fewest(on_every_text(size, way))]


def best_in_budget(size: Size) -> Size | None:
    """Return the design on all the texts that detects least within [pay] budget."""

    def dearest(design: Callable[[int], Size]) -> list[Size]:
        raters, budget = range(1, MOST_RATERS + 1), size.rules.pay.budget
        most = bisect_right(raters, budget, key=lambda n: design(n).terms.cost_with_pilots())
        return [design(most)] if most else []

    found = [best for way in layouts(size) for best in dearest(on_every_text(size, way))]
    return min(found, key=Size.detectable, default=None)
