"""`rehearse --effect`: which trials an effect reaches, and which measures it moves there."""

from collections import defaultdict
from collections.abc import Mapping

from protocols import Phase, Protocol
from studyapp.design.draft import Draft
from studyapp.errors import StudyError

MOST_POINTS = 30
UP, DOWN = 1, -1
#: How reliance follows when more final answers are right, whatever the advice.
RELIANCE = {"over_reliance": DOWN, "under_reliance": DOWN, "rair": UP, "rsr": UP}


def names_of(protocol: Protocol, condition: str) -> set[str]:
    """Return what `--effect` may call a trial: its condition, and each `FACTOR.LEVEL` of that."""
    levels = {f"{factor}.{level}" for factor, level in protocol.levels(condition).items()}
    return {condition, *levels}


def is_reached(protocol: Protocol, phase: str, question: str) -> bool:
    """Return whether a question can be moved: baselines, checks and descriptions cannot."""
    reliance, gain, asked = protocol.analysis.reliance, protocol.analysis.gain, protocol.questions
    is_baseline = (reliance and question == reliance.initial) or (gain and phase == gain.before)
    return not (is_baseline or asked[question].correct or asked[question].describe)


def weighs_advice(protocol: Protocol, question: str) -> bool:
    """Return whether a question's shares are an earlier question's, moved towards the advice."""
    reliance = protocol.analysis.reliance
    if not (reliance and reliance.initial and question == reliance.final):
        return False
    return all(protocol.questions[name].gives_shares for name in (reliance.initial, question))


def check_effects(draft: Draft, effects: Mapping[str, float]) -> None:
    """Refuse an effect that is too large, or names no level, condition or side's method."""
    protocol = draft.terms.protocol
    levels = [f"{name}.{level}" for name, f in protocol.factors.items() for level in f.levels]
    names = set(protocol.conditions) or {item.method for item in draft.items if item.method}
    names |= methods_as_sides(protocol)
    known = names.union(*(names_of(protocol, condition) for condition in protocol.conditions))
    for name, points in effects.items():
        if name in known and abs(points) <= MOST_POINTS:
            continue
        listed = ", ".join(levels or sorted(names)) or "the conditions"
        if levels:
            listed += f", or a condition such as {list(protocol.conditions)[-1]}"
        example = levels[-1] if levels else max(names, default="NAME")
        raise StudyError(
            f"--effect takes one of {listed}, and -{MOST_POINTS} to {MOST_POINTS} points, as in "
            f"--effect {example}=15."
        )


def methods_as_sides(protocol: Protocol) -> set[str]:
    return {name for c in protocol.conditions.values() if len(c.methods) == 2 for name in c.methods}


def described(protocol: Protocol, name: str, points: float) -> str:
    """Say which measures an effect raises and which it lowers."""
    moved: dict[int, dict[str, dict[str, None]]] = {UP: defaultdict(dict), DOWN: defaultdict(dict)}
    for phase, screen, condition in protocol.screens_met():
        for question in screen.ask if phase.is_analysed and points else ():
            if reaches(protocol, name, phase, condition, question):
                for measure, way in measures_moved(protocol, phase.name, question).items():
                    moved[way if points > 0 else -way][question][measure] = None
    clauses = [
        f"{verb} " + "; ".join(f"{', '.join(ms)} of `{q}`" for q, ms in moved[way].items())
        for way, verb in ((UP, "raises"), (DOWN, "lowers"))
        if moved[way]
    ]
    return f"--effect {name}={points:g} {'. It '.join(clauses) or 'moves no measure'}."


def reaches(protocol: Protocol, name: str, phase: Phase, condition: str, question: str) -> bool:
    if not is_reached(protocol, phase.name, question):
        return False
    if protocol.questions[question].compares_methods:
        return name in protocol.condition(condition).methods
    if not protocol.conditions:
        return phase.has_text
    return name in names_of(protocol, protocol.name_in(phase, condition))


def measures_moved(protocol: Protocol, phase: str, name: str) -> dict[str, int]:
    """Map each measure of a question to the way that a gain moves it, where that is certain."""
    question, added = protocol.questions[name], protocol.analysis.added_measures(phase, name)
    if weighs_advice(protocol, name):
        return {"weight_on_advice": UP}
    if question.key and question.gives_shares:
        return {"accuracy": UP, "brier": DOWN}
    if question.key or question.gives_label:
        follows = {"gain": UP, **(RELIANCE if question.key in ("gold", None) else {})}
        own = "accuracy" if question.key else "the share of gold labels"
        return {own: UP} | {measure: way for measure, way in follows.items() if measure in added}
    if question.compares_methods:
        return {"the method's share": UP}
    if question.marks_words:
        return {"overlap": UP}
    if question.conversation:
        return {"turns": UP}
    if question.is_numeric:
        return {"mean": UP}
    if question.is_radio_group:
        return {f"share:{next(iter(question.offered(())))}": UP}
    return {}
