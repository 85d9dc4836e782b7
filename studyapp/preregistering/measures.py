"""What the report will measure and compare, in words, before there are answers."""

from collections.abc import Iterator, Sequence

from analysis.measuring.planned import NET, PlannedTest, primary_of
from protocols import as_meant, measures_of
from studyapp.design.terms import Terms
from studyapp.words import count

MEANINGS = {
    "accuracy": "the share of answers that match the key",
    "mean": "the mean answer",
    "turns": "the mean number of messages that a person sends, counting 0 where they send none",
    "brier": "the Brier score, which is the mean squared error of the stated probabilities",
    "overconfidence": "the mean confidence minus the share of right answers",
    "share": "the share of each option",
    "preference": "the share who choose one method, minus the share who choose the other",
    "overlap": "the F1 of a person’s words with other people’s, and with each method’s top words",
}


def measure_rows(terms: Terms) -> Iterator[tuple[str, str]]:
    protocol = terms.protocol
    for name, question in protocol.questions.items():
        phases = [f"“{p.name}”" for p in protocol.phases if p.is_analysed and name in p.asked]
        meanings = "; ".join(MEANINGS[measure] for measure in measures_of(question))
        if phases and meanings:
            yield name, f"{meanings[0].upper()}{meanings[1:]}, in phase {' and '.join(phases)}."
    if gain := protocol.analysis.gain:
        after = f"Accuracy on “{gain.question}” in phase “{gain.after}”"
        yield "gain", f"{after}, minus that in “{gain.before}”."
    if reliance := protocol.analysis.reliance:
        text = (
            f"How often the answer to “{reliance.final}” in phase “{reliance.phase}” follows the "
            "model (agreement), does so where the model is wrong (over-reliance), and does not "
            "where it is right (under-reliance)."
        )
        if reliance.initial:
            text += (
                f" Against “{reliance.initial}”: switching to the model’s answer, and ending "
                "right where only the model (RAIR) or only the person (RSR) was right at first."
            )
        yield "reliance", text


def primary_sentence(terms: Terms) -> str:
    protocol = as_meant(terms.protocol)
    if (primary := primary_of(protocol)) is None:
        return "No comparison is primary: every one is corrected for the others."
    measure, pair = primary.measure.replace("_", "-"), f"“{primary.first}” minus “{primary.second}”"
    if not primary.question:
        what = f"accuracy on “{primary.first}” minus accuracy on “{primary.second}”"
    elif measure == "preference" and primary.first not in protocol.conditions:
        what = f"the preference on “{primary.question}”, " + (
            pair if primary.first else "between the two methods shown"
        )
    else:
        kind = "condition" if protocol.conditions else "method"
        what = f"{measure} on “{primary.question}”, {kind} {pair}"
    return f"The primary comparison is {what}, in phase “{primary.phase}”. Its p is not corrected."


def family_sentences(tests: Sequence[PlannedTest]) -> Iterator[str]:
    """Say how many tests Holm's correction is expected to count, and what they are of."""
    measures: dict[str, dict[str, None]] = {}
    for test in tests:
        asked = f"“{test.question}”" if test.question else f"“{test.first}” against “{test.second}”"
        name = "accuracy net of baseline" if test.measure == NET else test.measure.partition(":")[0]
        measures.setdefault(asked, {})[name.replace("_", "-")] = None
    if tests:
        listed = "; ".join(f"{asked} ({', '.join(names)})" for asked, names in measures.items())
        yield f"Holm’s correction is expected to count {count(len(tests), 'test')}, on {listed}."
