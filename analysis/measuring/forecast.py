"""The power of any protocol's primary comparison, in closed form.

The assumed effects of texts and people are those of `analysis.inference.power`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import expm1, inf, sqrt

from analysis.inference.jackknife import ALPHA, FEW_CLUSTERS
from analysis.inference.power import (
    LATENT_VARIANCE,
    PERSON,
    PERSON_BY_METHOD,
    SKEW,
    TEXT,
    TEXT_BY_METHOD,
    covariance,
    equivalence_power,
    expected_variance,
    smallest_effect,
    t_power,
)
from analysis.measuring import planned
from analysis.measuring.effects import UNKNOWN_VALUES
from analysis.measuring.splits import is_of_the_text
from analysis.vocabulary import CONTROL
from protocols import Phase, Protocol, as_meant, builtin
from protocols.analysis_plan import IN_OWN_UNITS, Primary
from protocols.measures import split_values
from protocols.values import question_in, question_of

ACCURACY, TIES = 0.7, 0.2
#: The measures that start from ACCURACY; other shares start from a half.
LIKE_ACCURACY = ("accuracy", "gain", "agreement")
#: The measures that are no share, so that an effect is in standard deviations of one answer.
STANDARDISED = (*IN_OWN_UNITS, "overconfidence")
LARGEST_STANDARD_EFFECT = 3.0


@dataclass(frozen=True)
class Cell:
    """The answers behind one mean. Cells share the texts, or the people, that have one name."""

    weight: float
    level: float
    text_set: str
    group: str
    texts: float
    """0 for a question asked once."""
    people: float
    answers: float
    block: str = ""
    """Cells with the same texts, people and block hold the same people's answers on a text."""
    thinning: float = 1
    """The share of the answers that count."""
    values: tuple[tuple[str, str], ...] = ()
    """Each split, with the value that these answers have."""


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What a protocol can detect with `texts` texts, each answered `raters` times a condition.

    An effect on a share is a fraction of 1, and any other is in standard deviations of one answer.
    Where the comparison has a `margin`, the effect is the margin within which two sides that do not
    differ are shown to be alike. `model_accuracy` is the share of the texts on which the model is
    right. A protocol without [conditions] needs its `methods`, laid out by `models` and `crossed`
    as in `power`.

    >>> from protocols import builtin
    >>> round(Forecast(protocol=builtin("decision"), texts=100, raters=6).detectable(), 3)
    0.106
    """

    protocol: Protocol
    texts: int
    raters: int
    model_accuracy: float = 0.8
    methods: tuple[str, ...] = ()
    models: int = 1
    crossed: bool = True

    def __post_init__(self) -> None:
        if not (self.protocol.conditions or self.methods):
            raise ValueError("give the methods of a protocol without [conditions]")
        if min(self.texts, self.raters) < 1 or not 0 <= self.model_accuracy <= 1:
            raise ValueError("texts and raters must be at least 1, and model_accuracy a share")

    @cached_property
    def primary(self) -> Primary | None:
        """The comparison that the report leaves uncorrected, whether declared or implied."""
        return planned.primary_of(as_meant(self.protocol))

    @cached_property
    def comparison(self) -> Primary | None:
        """The primary comparison, or else the first declared, or else the first that is asked."""
        if self.primary:
            return self.primary
        tests = [test for test in self.corrected_tests if test.question]
        asked = [(phase.name, name) for phase in self.protocol.phases for name in phase.asked]
        if self.protocol.analysis.secondary is None:
            tests.sort(
                key=lambda t: (
                    asked.index((t.phase, question_of(t.question))),
                    t.between != "methods",
                )
            )
        keys = ("measure", "phase", "question", "first", "second", "effect", "margin")
        return Primary(**{key: getattr(tests[0], key) for key in keys}) if tests else None

    @cached_property
    def effect_test(self) -> planned.PlannedTest | None:
        """The comparison with its weighted cells, if it is a main effect or an interaction."""
        if not (self.comparison and self.comparison.effect):
            return None
        protocol = as_meant(self.protocol)
        subjects = planned.expected(protocol, self.methods)
        return next(planned.declared(self.comparison, protocol, subjects, None))

    @cached_property
    def corrected_tests(self) -> list[planned.PlannedTest]:
        """The tests that Holm's correction will count."""
        crossed = self.crossed or bool(self.protocol.conditions)
        return planned.family(as_meant(self.protocol), self.methods, crossed=crossed)

    @property
    def is_standardised(self) -> bool:
        return bool(self.comparison and self.comparison.measure in STANDARDISED)

    @property
    def is_equivalence(self) -> bool:
        return bool(self.comparison and self.comparison.margin)

    @property
    def baseline(self) -> float:
        return ACCURACY if self.comparison and self.comparison.measure in LIKE_ACCURACY else 0.5

    @property
    def lists(self) -> float:
        return (
            self.texts / self.protocol.texts_per_sitting if self.protocol.texts_per_sitting else 1
        )

    @property
    def people(self) -> int:
        turns = self.models * (len(self.methods) if self.crossed else 1)
        return round(self.lists * self.raters * (len(self.protocol.conditions) or turns))

    @property
    def family(self) -> int:
        """How many tests Holm's correction will count."""
        return len(self.corrected_tests)

    @property
    def fewest(self) -> float:
        """The texts or the people behind the comparison's smaller side; 0 with no comparison."""
        return min((min(c.texts or inf, c.people) for c in self.cells(0)), default=0)

    def power(self, effect: float, alpha: float = ALPHA) -> float:
        """Return the chance that the comparison finds this `effect` at the level `alpha`."""
        if not 0 < alpha < 1 or not abs(effect) <= self.largest_effect:
            raise ValueError(f"give alpha in (0, 1), and an effect up to {self.largest_effect:.2f}")
        cells, smallest = list(self.cells(0 if self.is_equivalence else effect)), self.fewest
        if smallest < 2:
            return 0.0
        texts = sum({c.text_set: c.texts or inf for c in cells}.values())
        people = sum({c.group: c.people for c in cells}.values())
        df = (smallest if smallest < FEW_CLUSTERS else min(texts, people)) - 1
        row, text, person = (self.scale**2 * part for part in self.variances(cells))
        true = sqrt(row + text + person)
        # The two-way jackknife's variance is never below either one-way variance.
        tested = sqrt(row + max(text + person, text, person)) if texts < inf else true
        if texts < inf and (self.effect_test or self.is_equivalence):
            tested = sqrt(expected_variance(row, text, person, texts, people))
        chance = equivalence_power if self.is_equivalence else t_power
        return chance(effect, true, tested, df, alpha)

    def detectable(self, power: float = 0.8, alpha: float = ALPHA) -> float:
        """Return the smallest effect found with this `power` at `alpha`; `math.inf` if none is."""
        return smallest_effect(lambda effect: self.power(effect, alpha), power, self.largest_effect)

    @property
    def scale(self) -> float:
        """How far a preference moves when the first method's share of the choices moves by 1."""
        is_preference = self.comparison and self.comparison.measure == "preference"
        return 2 * (1 - TIES) if is_preference else 1

    @property
    def largest_effect(self) -> float:
        if self.is_standardised:
            return LARGEST_STANDARD_EFFECT
        if self.is_equivalence:
            return self.scale * self.raised_cells
        return self.scale * self.raised_cells * (1 - self.baseline) * (1 - 1e-6)

    @property
    def raised_cells(self) -> int:
        """How many cells' gains add up to the effect: two, in an interaction of two factors."""
        return 2 ** (len(self.effect_test.effect) - 1) if self.effect_test else 1

    def cells(self, effect: float) -> Iterator[Cell]:
        if not (c := self.comparison):
            return
        protocol, phase = self.protocol, self.protocol.phase(c.phase)
        levels = (1, self.baseline + effect / self.scale / self.raised_cells), (-1, self.baseline)
        met = protocol.conditions_of(phase)
        if self.effect_test:
            for condition, weight, values in self.effect_test.cells:
                level = levels[weight < 0][1]
                for cell in self.measured(c, condition, weight, level):
                    yield self.within(cell, values)
        elif c.question is None:
            met = met if protocol.conditions else tuple(set(self.methods) - {CONTROL} or {CONTROL})
            for sign, level in levels:
                yield self.cell(phase, met, sign, level)
        elif c.measure == "preference" and c.first not in protocol.conditions:
            pair = {c.first, c.second} if c.first else set(protocol.condition(met[0]).methods)
            showing = tuple(n for n in met if set(protocol.condition(n).methods) == pair)
            yield self.cell(phase, showing, *levels[0])
        else:
            for name, (sign, level) in zip((c.first, c.second), levels, strict=True):
                yield from self.measured(c, name or "", sign, level)

    def measured(self, c: Primary, condition: str, weight: float, level: float) -> Iterator[Cell]:
        """Yield the cell of a measure in one condition, and for a gain the cell before it."""
        protocol = self.protocol
        whole = self.cell(protocol.phase(c.phase), (condition,), weight, level)
        yield self.eligible(whole, c.measure)
        if c.measure == "gain" and (gain := protocol.analysis.gain):
            yield self.cell(protocol.phase(gain.before), (condition,), -weight, self.baseline)

    def cell(self, phase: Phase, conditions: tuple[str, ...], weight: float, level: float) -> Cell:
        protocol = self.protocol
        source = protocol.phase(phase.repeat) if phase.repeat else phase
        texts = self.lists * (source.items or 0)
        if not protocol.conditions:
            part = len(conditions) / len(self.methods)
            answers = self.people * ((source.items or 0) * part or 1)
            # A split design shows a text under as many methods as there are models.
            shown = 1 if self.crossed else min(1, self.models * part)
            name = source.name + (conditions[0] if shown < 1 else "")
            return Cell(weight, level, name, "", texts * shown, self.people, answers, conditions[0])
        groups = list(dict.fromkeys(map(protocol.group_of, conditions)))
        each = self.lists * self.raters * len(protocol.conditions) / len(protocol.groups)
        answers = each * sum(protocol.texts_under(phase, name) or 1 for name in conditions)
        if source.texts:
            sharing = protocol.conditions_sharing(groups[0], phase)
            texts = sum(protocol.texts_under(phase, name) for name in sharing)
        people = each * len(groups)
        return Cell(weight, level, source.name, groups[0], texts, people, answers, conditions[0])

    def within(self, cell: Cell, values: tuple[tuple[str, str], ...]) -> Cell:
        """Shrink a cell to one value of each split. Values are taken to be equally common."""
        for split, value in values:
            share = 1 / len(split_values(self.protocol, split) or UNKNOWN_VALUES)
            if split == "advice_right":
                share = self.model_accuracy if value == "true" else 1 - self.model_accuracy
            if not share:
                return replace(cell, people=0)
            cell = replace(cell, answers=cell.answers * share, values=values)
            asking = [p for p in self.protocol.phases if question_in(split) in p.asked]
            if is_of_the_text(split):
                cell = replace(cell, texts=cell.texts * share, text_set=f"{cell.text_set}:{value}")
            elif asking and not any(phase.has_text for phase in asking):
                cell = replace(cell, people=cell.people * share, group=f"{cell.group}:{value}")
        return cell

    def eligible(self, cell: Cell, measure: str) -> Cell:
        """Shrink a cell to the texts, and the first answers on them, that a measure counts."""
        right, wrong = self.model_accuracy, 1 - self.model_accuracy
        of_texts, of_answers = {
            "over_reliance": (wrong, 1),
            "under_reliance": (right, 1),
            "switch": (1, right * (1 - ACCURACY) + wrong * ACCURACY),
            "rair": (right, 1 - ACCURACY),
            "rsr": (wrong, ACCURACY),
        }.get(measure, (1, 1))
        if not of_texts:
            return replace(cell, people=0)
        answers = cell.answers * of_texts
        return replace(cell, texts=cell.texts * of_texts, answers=answers, thinning=of_answers)

    def variances(self, cells: list[Cell]) -> tuple[float, float, float]:
        """Return the variance of independent answers, and what shared texts and people add."""
        row = text = person = 0.0
        # A text or a person that is good for one question is not assumed to be good for another.
        apart = self.comparison is not None and self.comparison.question is None
        for a, b in product(cells, repeat=2):
            if a is not b and apart:
                continue
            # Two parts of one condition also share what its texts and people owe to the condition.
            alike = a is b or (a.block == b.block and a.values != b.values)
            of_text = (TEXT**2 + TEXT_BY_METHOD**2 * alike) * bool(a.texts)
            of_person = PERSON**2 + PERSON_BY_METHOD**2 * alike
            same_texts, same_people = a.text_set == b.text_set, a.group == b.group
            same_trials = (a.block, a.values) == (b.block, b.values)
            paired = (same_texts and same_people and same_trials) / a.answers
            weight = a.weight * b.weight
            if a is b:
                row += weight * self.spread(a) / (a.answers * a.thinning)
            else:
                row += weight * paired * self.shared(a, b, of_text + of_person)
            if same_texts and a.texts:
                pairs = (1 / a.texts - paired) * crowding(a, of_text)
                text += weight * pairs * self.shared(a, b, of_text)
            if same_people:
                pairs = (1 / a.people - paired) * crowding(a, of_person)
                person += weight * pairs * self.shared(a, b, of_person)
        return row, text, person

    def spread(self, cell: Cell) -> float:
        if self.is_standardised:
            return 1
        mean = self.scale * (cell.level - 0.5)
        binary = cell.level * (1 - cell.level)
        return binary if self.scale == 1 else (1 - TIES - mean**2) / self.scale**2

    def shared(self, a: Cell, b: Cell, latent: float) -> float:
        if self.comparison and self.comparison.measure == "seconds":
            # Log-normal times are less alike than their logarithms.
            return expm1(SKEW**2 * latent / LATENT_VARIANCE) / expm1(SKEW**2)
        if self.is_standardised:
            return latent / LATENT_VARIANCE
        return covariance(a.level, b.level, latent)


def crowding(cell: Cell, latent: float) -> float:
    """Return how much more the answers that count share texts: first answers err on the same."""
    return 1 + (cell.thinning < 1) * covariance(ACCURACY, ACCURACY, latent) / cell.thinning**2


def family_size(methods: int, *, control: bool, crossed: bool) -> int:
    """Return how many of the five questions' tests Holm's correction counts.

    `methods` counts the `control`, if there is one. `crossed` shows each text under every method.
    """
    names = [CONTROL if control and n == 0 else f"method {n}" for n in range(methods)]
    return len(planned.family(as_meant(builtin("uncertainty")), names, crossed=crossed))
