"""The one list of a protocol's tests, which the report, `plan` and the preregistration all read.

Each function takes a protocol that `protocols.as_meant` has completed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from analysis.answers.cells import folded
from analysis.answers.marking import control_first
from analysis.vocabulary import CONTROL, in_order
from protocols import Protocol, measures_of
from protocols.analysis_plan import Primary

#: A measure, a phase and a question.
Subject = tuple[str, str, str]
#: The conditions that have each subject, the control first.
Available = Mapping[Subject, Sequence[str]]
NET, YES_RATE = "net", "share:yes"


@dataclass(frozen=True)
class PlannedTest:
    """A measure of `first` minus that of `second`, which are what `between` says."""

    measure: str
    phase: str
    question: str
    first: str
    second: str
    primary: bool = False
    between: Literal["conditions", "methods", "questions"] = "conditions"
    pooled: tuple[str, ...] = ()
    """The conditions whose answers count, where two methods are shown side by side."""


def planned_tests(protocol: Protocol, available: Available) -> list[PlannedTest]:
    """List the tests of the `available` subjects: those of the answers, or else the `expected`."""
    tests = [*of_conditions(protocol, available), *of_methods(protocol, available)]
    if (tested := protocol.analysis.tested) is not None:
        rank = {name: place for place, name in enumerate(tested)}
        tests = [test for test in tests if test.primary or test.question in rank]
        tests.sort(key=lambda test: rank.get(test.question, -1))
    return [t for test in [*of_questions(protocol), *tests] for t in with_net(test, protocol)]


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
        yield replace(test, measure=NET, primary=False)
        # Random words have another key, so the fair comparison is how often people say yes.
        if CONTROL in (test.first, test.second) and has_own_keys(test, protocol):
            yield replace(test, measure=YES_RATE, primary=False)


def has_own_keys(test: PlannedTest, protocol: Protocol) -> bool:
    """Return whether the right answer on a text depends on the method that explains it."""
    return bool(test.question) and protocol.questions[test.question].key == "confidence_rises"


def expected(protocol: Protocol, methods: Sequence[str]) -> Available:
    """Return the subjects that answers will give, counting two labels and no top words.

    `methods` are the conditions of a protocol without [conditions].
    """
    available: dict[Subject, list[str]] = {}
    for phase in (phase for phase in protocol.phases if phase.is_analysed):
        is_between = protocol.conditions and not protocol.in_blocks
        if not (phase.has_text or phase.per_block or is_between):
            continue
        met = (
            protocol.conditions_of(phase)
            if protocol.conditions
            else control_first(protocol, methods)
        )
        for question in phase.asked:
            for condition in met:
                for measure in expected_measures(protocol, phase.name, question, condition):
                    available.setdefault((measure, phase.name, question), []).append(condition)
    return available


def expected_measures(protocol: Protocol, phase: str, name: str, condition: str) -> list[str]:
    question, plan = protocol.questions[name], protocol.analysis
    measures = [measure for measure in measures_of(question) if measure != "share"]
    if "share" in measures_of(question):
        values = question.share_values(protocol.condition(condition).methods) or ["ONE", "OTHER"]
        shares = [f"share:{value}" for value in values]
        if len(values) == 2 and not question.several:
            # The two shares are one test, which may be the primary one.
            primary, shares = plan.primary, shares[:1]
            if primary and primary.question == name and primary.measure.startswith("share:"):
                shares = [primary.measure]
        measures += shares
    return measures + plan.added_measures(phase, name)


def family(protocol: Protocol, methods: Sequence[str], *, crossed: bool) -> list[PlannedTest]:
    """List the tests that Holm's correction is expected to count.

    `crossed` says that all conditions have the same texts. With the same keys too, a net test
    repeats the raw one, and counts once.
    """

    def repeats(test: PlannedTest) -> bool:
        is_net = test.measure == NET and test.between == "conditions"
        return is_net and crossed and not has_own_keys(test, protocol)

    tests = planned_tests(protocol, expected(protocol, methods))
    return [test for test in tests if not (test.primary or repeats(test))]
