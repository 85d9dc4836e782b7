"""The one list of a protocol's tests, which the report, `plan` and the preregistration all read.

Each function takes a protocol that `protocols.as_meant` has completed.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

from analysis.answers.cells import folded
from analysis.answers.marking import control_first
from analysis.measuring.effects import UNKNOWN_VALUES, Cell, Crossing, Side, Subject
from analysis.measuring.splits import Seen
from analysis.vocabulary import CONTROL, in_order
from protocols import Phase, Protocol, measures_of
from protocols.analysis_plan import ONLY_IF_DECLARED, Primary
from protocols.factors import CONDITION
from protocols.measures import conditions_with, measured_names, measures_in
from protocols.values import question_of
from protocols.wording import with_analysis

#: The conditions that have each subject, the control first.
Available = Mapping[Subject, Sequence[str]]
NET, YES_RATE = "net", "share:yes"


@dataclass(frozen=True)
class PlannedTest:
    """A measure of `first` minus that of `second`, which are what `between` says.

    Between "levels", it is an `effect`, and each side joins one level of each name with a colon.
    """

    measure: str
    phase: str
    question: str
    first: str
    second: str
    primary: bool = False
    between: Literal["conditions", "levels", "methods", "questions"] = "conditions"
    pooled: tuple[str, ...] = ()
    """The conditions whose answers count, where two methods are shown side by side."""
    effect: tuple[str, ...] = ()
    margin: float | None = None
    weighted: tuple[Cell, ...] = ()
    """An effect's cells. There are none if the design lacks the contrast."""
    is_declared: bool = False
    """Whether `secondary` or an `effect` asks for it, so that it has a row even without answers."""

    @property
    def subject(self) -> Subject:
        return self.measure, self.phase, self.question

    @property
    def cells(self) -> tuple[Cell, ...]:
        """The means that are weighed and summed: the first side's half, and then the second's."""
        if self.between == "conditions":
            return Cell(self.first, 1), Cell(self.second, -1)
        return self.weighted

    @property
    def identity(self) -> Hashable:
        """What two tests share if they are one, whatever their names and their direction."""
        if not self.cells:
            return self.subject, self.effect, frozenset((self.first, self.second)), self.pooled
        added, subtracted = (
            frozenset((c.condition, frozenset(c.values)) for c in self.cells if sign * c.weight > 0)
            for sign in (1, -1)
        )
        return self.subject, frozenset((added, subtracted))


def planned_tests(
    protocol: Protocol, available: Available, seen: Seen | None = None
) -> list[PlannedTest]:
    """List the primary comparison and Holm's family.

    `available` are the subjects of the answers, and `seen` the values of their splits. Before there
    are answers, give only the `expected` subjects.
    """
    plan, tests = protocol.analysis, undeclared(protocol, available, seen)
    if plan.primary and plan.primary.effect:
        own = list(declared(plan.primary, protocol, available, seen))
        # Only the answers tell how many values a column has, and only one contrast is uncorrected.
        own = [replace(test, primary=len(own) == 1) for test in own]
        tests = own + without(tests, own)
    elif plan.primary:
        tests = [replace(t, margin=plan.primary.margin) if t.primary else t for t in tests]
    if plan.secondary is None:
        tests = [t for test in tests for t in with_net(test, protocol)]
    else:
        tests = [test for test in tests if test.primary or test.is_declared]
        tests += [t for entry in plan.secondary for t in declared(entry, protocol, available, seen)]
    added = {t.identity: t for e in plan.added for t in declared(e, protocol, available, seen)}
    if not added:
        return tests
    # An added test that the family has already keeps its place, and is counted once.
    tests = [t if t.primary or t.is_declared else added.get(t.identity, t) for t in tests]
    return tests + without(added.values(), tests)


def exploratory_tests(
    protocol: Protocol, available: Available, seen: Seen | None = None
) -> list[PlannedTest]:
    """List every pair of conditions and every effect, on every measure, that is not planned.

    The effects are those of the factors at any order, and of each split alone or with one factor.
    """
    available = {s: names for s, names in available.items() if not is_description(s, protocol)}
    everything = with_analysis(protocol, all_pairs=True, primary=None, paper=False)
    factors = list(protocol.all_factors or [CONDITION])
    effects = effects_of(protocol.factors, len(factors))
    for split in protocol.analysis.by:
        effects += [(split,), *product(factors, [split])]
    tests = [
        *of_questions(everything),
        *of_effects(protocol, available, seen, effects),
        *of_conditions(everything, available),
        *of_methods(everything, available),
    ]
    tests = [t for test in tests for t in with_net(test, protocol)]
    return without(tests, planned_tests(protocol, available, seen))


def without(tests: Iterable[PlannedTest], others: Iterable[PlannedTest]) -> list[PlannedTest]:
    """Return the `tests` that are not among the `others`, each once."""
    known = {test.identity for test in others}
    kept: dict[Hashable, PlannedTest] = {}
    for test in tests:
        if (identity := test.identity) not in known:
            kept.setdefault(identity, test)
    return list(kept.values())


def undeclared(protocol: Protocol, available: Available, seen: Seen | None) -> list[PlannedTest]:
    """List the family that holds without `secondary`, and any primary comparison of two sides."""
    plan, pairs = protocol.analysis, protocol
    if plan.primary and plan.primary.effect:
        pairs = with_analysis(protocol, primary=None)
    usual = {s: names for s, names in available.items() if is_usually_tested(s, protocol)}
    tests = [*of_conditions(pairs, available), *of_methods(pairs, available)]
    tests = [test for test in tests if test.primary or test.subject in usual]
    if protocol.factors:
        primary = [test for test in tests if test.primary]
        effects = of_effects(protocol, usual, seen, effects_of(protocol.factors, 2))
        others = [test for test in tests if plan.all_pairs or test.between == "methods"]
        tests = primary + without([*effects, *others], primary)
    if plan.tested is not None:
        rank = {name: place for place, name in enumerate(plan.tested)}
        tests = [test for test in tests if test.primary or test.question in rank]
        tests.sort(key=lambda test: rank.get(test.question, -1))
    return [*of_questions(pairs), *tests]


def is_description(subject: Subject, protocol: Protocol) -> bool:
    return protocol.questions[question_of(subject[2])].describe


def is_usually_tested(subject: Subject, protocol: Protocol) -> bool:
    """Return whether a subject is tested undeclared. A grid is, and its statements are not."""
    is_statement = subject[2] not in protocol.questions
    return not (is_statement or subject[0] in ONLY_IF_DECLARED or is_description(subject, protocol))


def effects_of(factors: Iterable[str], most: int) -> list[tuple[str, ...]]:
    """List the main effects, and then the interactions of up to `most` factors."""
    names = list(factors)
    return [effect for size in range(1, most + 1) for effect in combinations(names, size)]


def of_effects(
    protocol: Protocol, available: Available, seen: Seen | None, effects: Sequence[tuple[str, ...]]
) -> Iterator[PlannedTest]:
    """Test each contrast of these `effects` that the design has."""
    for subject, conditions in available.items() if effects else ():
        crossing = Crossing(protocol, subject, conditions, seen)
        for effect in effects:
            for sides in crossing.contrasts(effect):
                if (test := of_levels(subject, crossing, effect, *sides)).cells:
                    yield test


def of_levels(
    subject: Subject, crossing: Crossing, effect: tuple[str, ...], first: Side, second: Side
) -> PlannedTest:
    cells = crossing.cells(effect, first, second) if first else ()
    sides = ":".join(first), ":".join(second)
    return PlannedTest(*subject, *sides, between="levels", effect=effect, weighted=cells)


def declared(
    entry: Primary, protocol: Protocol, available: Available, seen: Seen | None
) -> Iterator[PlannedTest]:
    """Yield the tests of one declared comparison."""
    own = (s[0] for s in available if s[1:] == (entry.phase, entry.question))
    measure = {folded(name): name for name in own}.get(folded(entry.measure), entry.measure)
    for test in contrasts_of(
        entry, (measure, entry.phase, entry.question or ""), protocol, available, seen
    ):
        yield replace(test, margin=entry.margin, is_declared=True)


def contrasts_of(
    entry: Primary, subject: Subject, protocol: Protocol, available: Available, seen: Seen | None
) -> list[PlannedTest]:
    pair = (entry.first, entry.second) if entry.first and entry.second else None
    if not entry.question:
        return [PlannedTest(*subject, entry.first or "", entry.second or "", between="questions")]
    crossing = Crossing(protocol, subject, available.get(subject, ()), seen)
    if effect := entry.effect:
        if pair:
            first, second = (crossing.spelled(effect, entry.levels(side)) for side in pair)
            return [of_levels(subject, crossing, effect, first, second)]
        contrasts = list(crossing.contrasts(effect)) or [((), ())]
        return [of_levels(subject, crossing, effect, *sides) for sides in contrasts]
    if entry.measure == "preference" and not (pair and set(pair) <= protocol.conditions.keys()):
        as_primary = with_analysis(protocol, primary=entry)
        tests = of_methods(as_primary, {subject: crossing.conditions})
        return [replace(test, primary=False) for test in tests if test.primary]
    if pair:
        spelled = {folded(name): name for name in crossing.conditions}
        return [PlannedTest(*subject, *(spelled.get(folded(side), side) for side in pair))]  # type: ignore[arg-type]
    names = [name for name in crossing.conditions if name]
    return [PlannedTest(*subject, other, names[0]) for other in names[1:]]


def primary_of(protocol: Protocol) -> Primary | None:
    """Return the uncorrected comparison. In the paper's analysis it defaults to Q3 against Q1."""
    plan = protocol.analysis
    if plan.paper and not plan.primary:
        return Primary(phase=protocol.phases[-1].name, first="q3", second="q1")
    return plan.primary


def of_questions(protocol: Protocol) -> Iterator[PlannedTest]:
    primary, pair = primary_of(protocol), protocol.analysis.between_questions
    for phase in (phase for phase in protocol.phases if phase.is_analysed):
        named = None
        if primary and primary.phase == phase.name and not primary.question:
            named = (primary.first or "", primary.second or "")
        pairs = [(pair[0], pair[1])] if pair and set(pair) <= set(phase.asked) else []
        for sides in including(pairs, named):
            yield PlannedTest("accuracy", phase.name, "", *sides, sides == named, "questions")


def of_conditions(protocol: Protocol, available: Available) -> Iterator[PlannedTest]:
    """Pair the conditions. Where the control lacks a measure, the first that has it stands in."""
    for subject, conditions in available.items():
        if not (names := [name for name in conditions if name]):
            continue
        pairs = [(other, names[0]) for other in names[1:]]
        if protocol.analysis.all_pairs and protocol.conditions:
            pairs = [(later, earlier) for earlier, later in combinations(names, 2)]
        elif protocol.analysis.all_pairs:
            pairs = [
                (a, b) if b == CONTROL else (b, a) for a, b in combinations(in_order(names), 2)
            ]
        if subject[0] == "preference":
            shown = {name: protocol.condition(name).methods for name in names}
            pairs = [(a, b) for a, b in pairs if shown[a] == shown[b]]
        named = primary_pair(protocol.analysis.primary, subject, names)
        for pair in including(pairs, named):
            yield PlannedTest(*subject, *pair, primary=pair == named)


def including(pairs: list[tuple[str, str]], named: tuple[str, str] | None) -> list[tuple[str, str]]:
    """Return the pairs with the primary one among them, in the direction that it was declared."""
    if named is None:
        return pairs
    return list(dict.fromkeys([*(named if set(p) == set(named) else p for p in pairs), named]))


def primary_pair(
    primary: Primary | None, subject: Subject, names: Sequence[str]
) -> tuple[str, str] | None:
    if not primary or (primary.phase, primary.question) != subject[1:]:
        return None
    # The report prints SS for ss, and a label's spelling is the dataset's.
    spelled = {folded(name): name for name in names}
    first, second = (spelled.get(folded(name or "")) for name in (primary.first, primary.second))
    is_measure = folded(primary.measure) == folded(subject[0])
    return (first, second) if is_measure and first and second else None


def of_methods(protocol: Protocol, available: Available) -> Iterator[PlannedTest]:
    """Test each preference against none. A primary one pools the conditions with its methods."""
    for subject in (subject for subject in available if subject[0] == "preference"):
        shown = {name: protocol.condition(name).methods for name in available[subject]}
        named = primary_methods(protocol, subject, next(iter(shown.values())))
        pooled = tuple(name for name, methods in shown.items() if set(methods) == set(named))
        if pooled:
            yield PlannedTest(*subject, named[0], named[1], True, "methods", pooled)
        for name, (first, second) in shown.items():
            if (name,) != pooled:
                yield PlannedTest(*subject, first, second, False, "methods", (name,))


def primary_methods(
    protocol: Protocol, subject: Subject, default: tuple[str, ...]
) -> tuple[str, ...]:
    primary = protocol.analysis.primary
    if not primary or (primary.measure, primary.phase, primary.question) != subject:
        return ()
    pair = (primary.first, primary.second) if primary.first and primary.second else default
    return () if set(pair) <= protocol.conditions.keys() else pair


def with_net(test: PlannedTest, protocol: Protocol) -> Iterator[PlannedTest]:
    """Yield the test, and after one of accuracy those that `net_of_baseline` adds."""
    yield test
    is_on_texts = test.measure == "accuracy" and protocol.phase(test.phase).has_text
    if is_on_texts and protocol.analysis.net_of_baseline:
        yield replace(test, measure=NET, primary=False, margin=None)
        # Random words have another key, so the fair comparison is how often people say yes.
        is_pair = test.between != "levels"
        if is_pair and CONTROL in (test.first, test.second) and has_own_keys(test, protocol):
            yield replace(test, measure=YES_RATE, primary=False, margin=None)


def has_own_keys(test: PlannedTest, protocol: Protocol) -> bool:
    """Return whether the right answer on a text depends on the method that explains it."""
    return bool(test.question) and protocol.questions[test.question].key == "confidence_rises"


def expected(protocol: Protocol, methods: Sequence[str]) -> Available:
    """Return the subjects that answers will give, counting two labels and no top words.

    `methods` are the conditions of a protocol without [conditions].
    """
    available: dict[Subject, list[str]] = {}
    for phase in (phase for phase in protocol.phases if phase.is_analysed):
        for name in measured_names(protocol, phase):
            for measure in expected_measures(protocol, phase, name):
                met = conditions_with(protocol, measure, phase, name)
                if not protocol.conditions and (phase.has_text or phase.per_block):
                    met = control_first(protocol, methods)
                if met and (any(met) or protocol.analysis.by):
                    available[measure, phase.name, name] = met
    return available


def expected_measures(protocol: Protocol, phase: Phase, name: str) -> list[str]:
    question, measures = protocol.questions[question_of(name)], measures_in(protocol, phase, name)
    if "share" not in measures:
        return measures
    shares = [f"share:{v}" for v in question.share_values(protocol.methods) or UNKNOWN_VALUES]
    if len(shares) == 2 and not question.several:
        # The two shares are one test, which may be the primary one.
        primary, shares = protocol.analysis.primary, shares[:1]
        if primary and primary.question == name and primary.measure.startswith("share:"):
            shares = [primary.measure]
    own = [measure for measure in measures_of(question) if measure != "share"]
    return [*own, *shares, *(m for m in measures if m not in measures_of(question))]


def family(protocol: Protocol, methods: Sequence[str], *, crossed: bool) -> list[PlannedTest]:
    """List the tests that Holm's correction is expected to count.

    `crossed` says that all conditions have the same texts. With the same keys too, a net test
    repeats the raw one, and counts once.
    """

    def repeats(test: PlannedTest) -> bool:
        is_net = test.measure == NET and test.between in ("conditions", "levels")
        return is_net and crossed and not has_own_keys(test, protocol)

    tests = planned_tests(protocol, expected(protocol, methods))
    return [test for test in tests if not (test.primary or repeats(test))]
