"""A declared comparison in words, for `plan`, the preregistration and its departures."""

from protocols import Protocol
from protocols.analysis_plan import IN_OWN_UNITS, Primary
from protocols.values import column_in, question_in

SPLITS = {
    "advice_right": "whether the advice is right",
    "revealed": "whether the button was pressed",
    "gold": "the right answer",
}
MEASURES = {
    "over_reliance": "over-reliance",
    "under_reliance": "under-reliance",
    "rair": "RAIR",
    "rsr": "RSR",
    "mean": "the mean",
    "gain": "the gain in accuracy",
    "switch": "switching",
    "preference": "the preference",
    "seconds": "the time",
    "turns": "the number of messages",
    "brier": "the Brier score",
    "weight_on_advice": "the weight on advice",
    "revealed": "the share with the button pressed",
    "clicked": "the share with a link clicked",
    "timed_out": "the share that timed out",
    "net": "accuracy net of baseline",
}


def in_words(entry: Primary, protocol: Protocol | None = None) -> str:
    """Word a comparison. With its `protocol`, a condition is called by its title."""
    margin = f", tested for equivalence within {margin_of(entry)}" if entry.margin else ""
    if not entry.question:
        return f"accuracy on “{entry.first}” minus accuracy on “{entry.second}”{margin}"
    phases = protocol.phases if protocol else ()
    is_ambiguous = sum(p.is_analysed and entry.question in p.asked for p in phases) > 1
    phase = f" in phase “{entry.phase}”" if is_ambiguous and entry.measure != "gain" else ""
    what = f"{measure_name(entry.measure)} on “{entry.question}”{phase}"
    if entry.effect:
        return f"{what}, {effect_name(entry)}{margin}"
    if not entry.first:
        is_preference = entry.measure == "preference"
        sides = "between the two methods shown" if is_preference else "each minus the control"
        return f"{what}, {sides}{margin}"
    kind = "method " if protocol and entry.first not in protocol.conditions else ""
    first, second = (title_of(side or "", protocol) for side in (entry.first, entry.second))
    return f"{what}, {'' if protocol and protocol.factors else kind}{first} minus {second}{margin}"


def measure_name(measure: str) -> str:
    kind, _, value = measure.partition(":")
    return f"the {kind} of “{value}”" if value else MEASURES.get(kind, kind)


def effect_name(entry: Primary) -> str:
    """Word a main effect or an interaction, with any levels that it names."""
    names, sides = " and ".join(map(factor_name, entry.effect)), ""
    if entry.first and entry.second:
        pairs = zip(entry.levels(entry.first), entry.levels(entry.second), strict=False)
        sides = " (" + ", by ".join(f"“{a}” minus “{b}”" for a, b in pairs) + ")"
    return f"the {'interaction' if entry.effect[1:] else 'main effect'} of {names}{sides}"


def factor_name(name: str) -> str:
    if question := question_in(name):
        return f"the answer to “{question}”"
    return f"the column “{c}”" if (c := column_in(name)) else SPLITS.get(name, f"“{name}”")


def margin_of(entry: Primary) -> str:
    margin = entry.margin or 0
    if entry.measure in IN_OWN_UNITS:
        return f"{margin:g} seconds" if entry.measure == "seconds" else f"{margin:g}"
    return f"{100 * margin:g} points"


def title_of(condition: str, protocol: Protocol | None) -> str:
    known = protocol.conditions.get(condition) if protocol else None
    return f"“{' '.join(known.title.split()) if known and known.title else condition}”"
