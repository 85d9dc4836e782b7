"""Measures as the report names and prints them."""

import textwrap
from typing import Any, NamedTuple

from analysis.answers.replies import TIE
from analysis.rendering.wording import interval, method_name, number, one_line, with_interval
from analysis.report.effect_wording import contrast_label, level_pairs
from analysis.vocabulary import CONTROL
from protocols import Protocol
from protocols.analysis_plan import MEASURES_WITH_INITIAL, RELIANCE_MEASURES
from protocols.values import question_of

RELIANCE = RELIANCE_MEASURES + MEASURES_WITH_INITIAL
TITLES = {
    "accuracy": "Accuracy",
    "net": "Net of baseline",
    "mean": "Mean",
    "preference": "Preference",
    "gain": "Gain",
    "agreement": "Agreement",
    "over_reliance": "Over-reliance",
    "under_reliance": "Under-reliance",
    "switch": "Switch",
    "rair": "RAIR",
    "rsr": "RSR",
    "overlap": "Between people",
    "seconds": "Seconds",
    "turns": "Turns",
    "brier": "Brier score",
    "overconfidence": "Overconfidence",
    "weight_on_advice": "Weight on advice",
    "revealed": "Revealed",
    "clicked": "Clicked",
    "timed_out": "Timed out",
}
#: Each is the subject of "was higher", and is followed by the question.
PHRASES = {
    "accuracy": "accuracy on",
    "net": "accuracy, net of the best constant answer, on",
    "mean": "the mean answer to",
    "preference": "the preference on",
    "gain": "the gain in accuracy (after minus before) on",
    "agreement": "agreement (giving the model’s answer) on",
    "over_reliance": "over-reliance (following the model where it is wrong) on",
    "under_reliance": "under-reliance (not following the model where it is right) on",
    "switch": "the rate of switching to the model’s answer on",
    "rair": "RAIR (ending right where only the model was right at first) on",
    "rsr": "RSR (ending right where only the person was right at first) on",
    "overlap": "the overlap between people’s words on",
    "seconds": "the mean time on",
    "turns": "the mean number of messages in",
    "brier": "the Brier score (squared error, so lower is better) on",
    "overconfidence": "overconfidence (confidence minus accuracy) on",
    "weight_on_advice": "the weight on advice (how far people moved towards it, from 0 to 1) in",
    "revealed": "the share of trials with the button pressed on",
    "clicked": "the share of trials with a link clicked on",
    "timed_out": "the share of trials that timed out on",
}
#: Annotations do not say how the five questions were worded, so findings name what each is about.
PAPER_NAMES = {
    "q1": "Q1 (guessing the model’s label)",
    "q2": "Q2 (how much sense the words made)",
    "q3": "Q3 (predicting the change in confidence)",
}
LONGEST_PROMPT = 160


class Unit(NamedTuple):
    digits: int
    scale: float
    level: str
    difference: str


def kind_of(measure: str) -> str:
    """Return a measure's kind. Measures of one kind share a table and a figure."""
    return "reliance" if measure in RELIANCE else measure.partition(":")[0]


def unit_of(row: Any, protocol: Protocol) -> Unit:
    kind = kind_of(row.measure)
    if kind == "overlap":
        return Unit(2, 1, "", " in F1")
    if kind == "seconds":
        return Unit(1, 1, " s", " s")
    if kind == "turns":
        return Unit(2, 1, "", " messages")
    if kind in ("brier", "weight_on_advice"):
        return Unit(3, 1, "", "")
    if kind != "mean":
        is_gap = kind in ("gain", "net", "preference", "overconfidence")
        return Unit(1, 100, " points" if is_gap else "%", " points")
    question = protocol.questions[question_of(row.question)]
    if question.is_rating:
        return Unit(2, 1, "", f" on the 1–{question.scale_points} scale")
    is_small = (
        question.min is not None and question.max is not None and question.max - question.min <= 1
    )
    return Unit(3 if is_small else 2, 1, "", "")


def level(value: float, unit: Unit) -> str:
    return (
        number(value, unit.digits, unit.scale, "+" if unit.level == " points" else "") + unit.level
    )


def level_with_interval(row: Any, unit: Unit) -> str:
    return f"{level(row.estimate, unit)} ({interval(row.low, row.high, unit.digits, unit.scale)})"


def cell(row: Any, unit: Unit) -> str:
    sign = "+" if unit.level == " points" else ""
    return with_interval(row.estimate, row.low, row.high, unit.digits, unit.scale, sign)


def quoted(text: str) -> str:
    text = one_line(text)
    # `shorten` drops a word that is too long whole, and some scripts have no spaces.
    cut = textwrap.shorten(text, LONGEST_PROMPT, placeholder="…")
    return f"“{cut if cut != '…' else text[:LONGEST_PROMPT] + cut}”"


def asked_as(protocol: Protocol, name: str) -> str:
    """Return the wording of a question, or of a grid's statement."""
    question, statement = protocol.questions[question_of(name)], name.partition(".")[2]
    return question.listed(())[statement] if statement else question.prompt


def question_name(protocol: Protocol, question: str, phase: str = "") -> str:
    """Quote a question's own wording, with what tells it from another of the same wording."""
    if protocol.analysis.paper:
        return PAPER_NAMES.get(question, question.upper())
    prompt = asked_as(protocol, question)
    asides = [question] if sum(q.prompt == prompt for q in protocol.questions.values()) > 1 else []
    if phase and sum(p.is_analysed and question in p.asked for p in protocol.phases) > 1:
        asides.append(f"phase {phase}")
    return quoted(prompt) + (f" ({', '.join(asides)})" if asides else "")


def condition_name(protocol: Protocol, condition: str) -> str:
    if not condition:
        return "Everyone"
    if not protocol.conditions:
        return method_name(condition)
    own = protocol.condition(condition).title
    if sum(other.title == own for other in protocol.conditions.values()) > 1 and own:
        return f"{one_line(own)} ({condition})"
    return one_line(own) or condition


def in_prose(protocol: Protocol, condition: str) -> str:
    """Name a condition in a sentence, where a bare word or number would read as part of it."""
    if protocol.conditions:
        return f"“{condition_name(protocol, condition)}”"
    return "random words" if condition == CONTROL else method_name(condition)


def preposition(protocol: Protocol) -> str:
    return "in" if protocol.conditions else "with"


def title(row: Any, protocol: Protocol) -> str:
    kind, _, value = row.measure.partition(":")
    if not value:
        return TITLES[kind]
    question = protocol.questions[question_of(row.question)]
    if kind == "overlap":
        return f"With {method_name(value)}"
    if question.compares_methods:
        return "Neither" if value == TIE else method_name(value)
    return question.options.get(value, value)


def axis_name(row: Any, protocol: Protocol) -> str:
    kind, unit = kind_of(row.measure), unit_of(row, protocol)
    if kind == "mean":
        question = protocol.questions[question_of(row.question)]
        points = f" (1–{question.scale_points})" if question.is_rating else ""
        return f"Mean of “{row.question}”{points}"
    name = {"share": f"Share of “{title(row, protocol)}”", "overlap": "Word F1"}.get(kind)
    return (name or title(row, protocol)) + {"%": " (%)", " points": " (points)"}.get(
        unit.level, ""
    )


def short_name(row: Any, protocol: Protocol) -> str:
    """Name a measure among others of its question, saying what it is."""
    if kind_of(row.measure) == "share":
        return f"the share of {quoted(title(row, protocol))}"
    return PHRASES[row.measure].removesuffix(" on")


def phrase(row: Any, protocol: Protocol) -> str:
    kind, _, value = row.measure.partition(":")
    asked = question_name(protocol, row.question, "" if kind == "gain" else row.phase)
    statements = len(protocol.questions[question_of(row.question)].parts)
    if kind == "mean" and statements > 1 and row.question in protocol.questions:
        phases = [p for p in protocol.phases if p.is_analysed and row.question in p.asked]
        phase = f", in phase {row.phase}" if phases[1:] else ""
        return f"the score on “{row.question}” (the mean of {statements} statements{phase})"
    if not value:
        return f"{PHRASES[kind]} {asked}"
    if kind == "overlap":
        return f"the overlap with {method_name(value)}’s top words on {asked}"
    return f"the share answering {quoted(title(row, protocol))} to {asked}"


def side_names(c: Any, protocol: Protocol, prose: bool = False) -> tuple[str, str]:
    if c.between == "levels":
        first, second = level_pairs(c, protocol)[-1]
        return (f"“{first}”", f"“{second}”") if prose else (first, second)
    if c.between == "methods":
        return method_name(c.first), method_name(c.second)
    if c.between == "questions" and protocol.analysis.paper:
        return c.first.upper(), c.second.upper()
    if c.between == "questions":
        return (f"“{c.first}”", f"“{c.second}”") if prose else (c.first, c.second)
    name = in_prose if prose else condition_name
    return name(protocol, c.first), name(protocol, c.second)


def comparison_label(c: Any, protocol: Protocol) -> str:
    """Write what is subtracted from what, for a table or an axis."""
    if c.effect:
        return contrast_label(c, protocol)
    pair = " − ".join(side_names(c, protocol))
    is_placed = c.condition and len(protocol.conditions) > 1
    return f"{pair} in {condition_name(protocol, c.condition)}" if is_placed else pair


def ranked(c: Any, protocol: Protocol) -> str:
    """Name the higher side and then the lower, as in "with SS than with LOO"."""
    names = side_names(c, protocol, prose=True)
    more, less = names if c.difference >= 0 else names[::-1]
    at = "on" if c.between == "questions" else preposition(protocol)
    return f"{at} {more} than {at} {less}"
