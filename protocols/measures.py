"""The measures that a question has in a phase, and the conditions in which it has them."""

from collections.abc import Collection

from protocols.analysis_plan import MEASURES_WITH_INITIAL, SCREEN_MEASURES, WEIGHT_ON_ADVICE
from protocols.answers import measures_of
from protocols.facts import shown_facts
from protocols.parts import Phase, Screen
from protocols.protocol import Protocol
from protocols.values import column_in, question_in, question_of


def row_names(protocol: Protocol, name: str) -> list[str]:
    """List what the `question` column of answers.csv calls a question, or its statements."""
    return protocol.questions[name].row_names(name)


def measured_names(protocol: Protocol, phase: Phase) -> list[str]:
    """List a phase's questions, each followed by any statements that it has."""
    names = (each for name in phase.asked for each in (name, *row_names(protocol, name)))
    return list(dict.fromkeys(names))


def measures_in(protocol: Protocol, phase: Phase, name: str) -> list[str]:
    """Name every measure of a question, or of a grid's statement, in a phase.

    `share` stands for `share:VALUE`, one for each value.
    """
    question, plan = protocol.questions[question_of(name)], protocol.analysis
    if name not in protocol.questions:
        return list(measures_of(question))
    added = plan.added_measures(phase.name, name)
    if question.gives_shares and "agreement" in added:
        added = [measure for measure in added if measure == "gain"] + [WEIGHT_ON_ADVICE]
    of_screens = [m for m in SCREEN_MEASURES if conditions_with(protocol, m, phase, name)]
    return [*measures_of(question), *added, *(["seconds"] if phase.has_text else []), *of_screens]


def names_in(protocol: Protocol, phase: Phase) -> list[str]:
    """List the values that `condition` takes in a phase's rows of answers.csv."""
    return list(dict.fromkeys(protocol.name_in(phase, c) for c in protocol.conditions_of(phase)))


def conditions_with(protocol: Protocol, measure: str, phase: Phase, name: str) -> list[str]:
    """List those of `names_in` a phase under which, by design, a question has a measure."""
    plan, name = protocol.analysis, question_of(name)
    met = set(conditions_asked(protocol, phase, name, measure))
    needs_initial = measure in (*MEASURES_WITH_INITIAL, WEIGHT_ON_ADVICE)
    if needs_initial and plan.reliance and plan.reliance.initial:
        met &= set(conditions_asked(protocol, phase, plan.reliance.initial))
    if measure == "gain" and plan.gain:
        met &= set(conditions_asked(protocol, protocol.phase(plan.gain.before), name))
    question, (kind, _, value) = protocol.questions[name], measure.partition(":")
    if question.compares_methods and kind == "share":
        met = {c for c in met if value in question.share_values(protocol.condition(c).methods)}
    names = (protocol.name_in(phase, c) for c in protocol.conditions_of(phase) if c in met)
    return list(dict.fromkeys(names))


def conditions_asked(protocol: Protocol, phase: Phase, name: str, measure: str = "") -> list[str]:
    """List the conditions that meet a question, on a screen that records any such `measure`.

    Where no screen records one that [analysis] names, the answers are another tool's, and any
    screen may have it.
    """
    is_foreign = measure in protocol.analysis.names and not has_screen_for(protocol, measure)
    return [
        condition
        for met, screen, condition in protocol.screens_met()
        if met.name == phase.name
        and name in screen.ask
        and (is_foreign or records(protocol, screen, condition, measure))
    ]


def has_screen_for(protocol: Protocol, measure: str) -> bool:
    return any(records(protocol, screen, c, measure) for _, screen, c in protocol.screens_met())


def records(protocol: Protocol, screen: Screen, condition: str, measure: str) -> bool:
    """Return whether a screen has the button, limit or links that a measure needs, if any."""
    if measure == "clicked":
        facts = shown_facts(protocol, screen, condition)
        prose = protocol.condition(condition).prose_column if "explanation" in facts else None
        return not {prose, *map(column_in, facts)}.isdisjoint(protocol.markdown or ())
    return bool({"revealed": screen.reveal, "timed_out": screen.time_limit}.get(measure, True))


def split_values(protocol: Protocol, split: str) -> list[str]:
    """List a split's values in sorted order, or none if only the data can tell them."""
    if name := question_in(split):
        question = protocol.questions[name]
        return in_sorted_order(question.share_values(protocol.methods))
    return ["false", "true"] if split in ("advice_right", "revealed") else []


def in_sorted_order(values: Collection[str]) -> list[str]:
    """Sort a split's values: as numbers if all are, and otherwise as text."""
    try:
        return sorted(sorted(values), key=float)
    except ValueError:
        return sorted(values)
