"""What the report will measure and compare, in words, before there are answers."""

from collections.abc import Iterator, Sequence
from math import isfinite

from analysis.measuring.planned import PlannedTest, primary_of
from protocols import Protocol, Question, measures_of
from protocols.values import question_of
from studyapp.design.comparison_wording import in_words, measure_name
from studyapp.words import count

#: Each follows "We measure".
MEANINGS = {
    "accuracy": "accuracy",
    "mean": "the mean",
    "turns": "the mean number of messages that a person sends, counting 0 where they send none",
    "brier": "the Brier score (the mean squared error of stated probabilities)",
    "overconfidence": "overconfidence (mean confidence minus accuracy)",
    "share": "the share of each option",
    "preference": "the share who choose one method, minus the share who choose the other",
    "overlap": "the F1 of a person’s words with other people’s, and with each method’s top words",
}
KEYS = {
    "gold": "the right answer",
    "prediction": "the model’s answer",
    "confidence_rises": "whether the model’s confidence rises",
}
RELIANCE = {
    "agreement": "agreement is giving the model’s answer",
    "over_reliance": "over-reliance is following the model where it is wrong",
    "under_reliance": "under-reliance is not following it where it is right",
    "switch": "switching is changing to its answer",
    "rair": "RAIR is ending right where only the model was right at first",
    "rsr": "RSR is ending right where only the person was",
    "weight_on_advice": "the weight on advice is how far people move towards it, from 0 to 1",
}


def variables(protocol: Protocol, tests: Sequence[PlannedTest]) -> Iterator[str]:
    """Describe each question that is tested, or else each that is measured, and its measures."""
    analysed = {name for phase in protocol.phases if phase.is_analysed for name in phase.asked}
    tested = {
        question_of(name) for t in tests for name in ([t.question] if t.question else sides(t))
    }
    for name, question in protocol.questions.items():
        if name in (tested or analysed) and measures_of(question):
            yield f"“{name}”: {variable(question)}"
    measures = {test.measure for test in tests}
    if (gain := protocol.analysis.gain) and "gain" in measures:
        yield f"The gain is accuracy in phase “{gain.after}” minus that in phase “{gain.before}”."
    reliance = protocol.analysis.reliance
    if reliance and (meanings := [text for name, text in RELIANCE.items() if name in measures]):
        yield f"On “{reliance.final}”, {'; '.join(meanings)}."


def sides(test: PlannedTest) -> list[str]:
    return [test.first, test.second]


def variable(question: Question) -> str:
    meanings = [MEANINGS[measure] for measure in measures_of(question)]
    if question.key:
        key = KEYS.get(question.key, "a column of the dataset")
        meanings = [f"{m} against {key}" if m == "accuracy" else m for m in meanings]
    asked = " ".join(question.prompt.split())
    return f"{asked}{answers_to(question)} We measure {' and '.join(meanings)}."


def answers_to(question: Question) -> str:
    """Give a question's options, or its scale with the ends' wording, in brackets."""
    ends, parts = question.ends or question.labels, []
    if (statements := len(question.parts)) > 1:
        turned = len(question.reversed_parts)
        parts.append(count(statements, "statement") + (f", {turned} reversed" if turned else ""))
    if question.is_numeric and all(map(isfinite, question.bounds)):
        low, high = (f" “{ends[place]}”" if ends else "" for place in (0, -1))
        parts.append(f"{question.bounds[0]:g}{low} to {question.bounds[1]:g}{high}")
    elif question.options:
        parts.append(" / ".join(question.options.values()))
    return f" ({'; '.join(parts)})" if parts else ""


def primary_sentence(protocol: Protocol) -> str:
    if (primary := primary_of(protocol)) is None:
        return "No comparison is primary: every one is corrected for the others."
    return f"The primary comparison is {in_words(primary, protocol)}. Its p is not corrected."


def family_sentence(protocol: Protocol, tests: Sequence[PlannedTest]) -> str:
    """Say how many tests Holm's correction is expected to count, and what they are of."""
    if not tests:
        return ""
    start, plan = (
        f"Holm’s correction is expected to count {count(len(tests), 'test')}",
        protocol.analysis,
    )
    entries = [in_words(entry, protocol) for entry in (*(plan.secondary or ()), *plan.added)]
    if plan.secondary is not None:
        return f"{start}: {'; '.join(entries)}. Anything else is exploratory."
    measures: dict[str, dict[str, None]] = {}
    for test in tests:
        asked = f"“{test.question}”" if test.question else f"“{test.first}” against “{test.second}”"
        kind = test.measure.partition(":")[0]
        measures.setdefault(asked, {})[measure_name(kind).removeprefix("the ")] = None
    listed = "; ".join(f"{asked} ({', '.join(names)})" for asked, names in measures.items())
    pairs = "each condition against the first that has the measure"
    if protocol.factors:
        pairs = "the main effects and two-way interactions"
    if plan.all_pairs:
        pairs = f"{pairs}, and every pair" if protocol.factors else "every pair of conditions"
    return f"{start}: {'; '.join([f'{pairs}, on {listed}', *entries])}."
