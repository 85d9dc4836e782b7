"""A protocol's design and procedure, as a paper would tell them."""

from collections.abc import Iterator, Sequence

from analysis.facts import StudyFacts
from analysis.rendering.verdicts import sentence
from analysis.rendering.wording import counted, listed, method_name, one_line
from analysis.report.design import ASSIGNED
from analysis.report.effect_wording import factor_name, level_name
from analysis.report.wording import quoted
from protocols import Phase, Protocol, Question, Screen
from protocols.parts import Level
from protocols.values import When, column_in

FACTS = {
    "text": "the text",
    "gold": "the right answer",
    "prediction": "the model’s answer",
    "confidence": "the model’s confidence",
    "explanation": "any explanation",
    "important": "the important words",
    "uncertain": "the uncertain words",
    "earnings": "their bonus so far",
    "answer": "their earlier answer",
    "verdict": "whether they were right",
}


def all_of(names: Sequence[str]) -> str:
    return listed(names, len(names))


def design(protocol: Protocol, study: StudyFacts) -> Iterator[str]:
    factors = protocol.all_factors
    if len(protocol.conditions) < 2:
        levels = [level for factor in factors.values() for level in factor.levels.values()]
        yield from (f"People {does}." for level in levels if (does := differences(level, study)))
        return
    if len(factors) > 1:
        yield f"The design was {' × '.join(str(len(f.levels)) for f in factors.values())}."
    for name, factor in factors.items():
        names = {key: f"“{level_name(protocol, name, key)}”" for key in factor.levels}
        subject = f"The factor “{name}”" if protocol.factors else "The condition"
        yield f"{subject} varied {ASSIGNED[factor.assign]}: {' or '.join(names.values())}."
        for key, level in factor.levels.items():
            if does := differences(level, study):
                yield f"In {names[key]}, people {does}."


def differences(level: Level, study: StudyFacts) -> str:
    """Say what a level adds or takes away, as what people did: "saw…"."""
    parts = []
    if level.methods:
        methods = " beside ".join(map(method_name, level.methods))
        is_prose = set(level.methods) <= set(study.prose_methods)
        how = "prose" if is_prose else level.drawing.description
        parts.append(f"saw an explanation from {methods} ({how})")
    elif level.prose_column:
        parts.append(f"saw a written explanation (the column “{level.prose_column}”)")
    if level.hide:
        parts.append(f"did not see {' or '.join(map(fact_name, level.hide))}")
    if level.model:
        parts.append(f"met the model “{level.model}”")
    if level.prediction:
        parts.append(f"got their advice from {fact_name(level.prediction)}")
    if level.confidence:
        parts.append(f"saw the confidence in {fact_name(level.confidence)}")
    for fact, heading in level.headings.items():
        under = f"under the heading {quoted(heading)}" if heading else "with no heading"
        parts.append(f"saw {fact_name(fact)} {under}")
    if level.instructions:
        parts.append(f"were told {quoted(one_line(level.instructions).removesuffix('.'))}")
    return all_of(parts) if parts else ""


def fact_name(fact: str) -> str:
    column = column_in(fact)
    return f"the column “{column}”" if column else FACTS.get(fact.partition(":")[0], fact)


def procedure(protocol: Protocol) -> Iterator[str]:
    for phase in protocol.phases:
        if not phase.is_analysed:
            facts = {fact.partition(":")[0] for screen in phase.screens for fact in screen.facts}
            feedback = "gave feedback, and " if facts & {"gold", "verdict"} else ""
            yield f"The phase “{phase.name}” {extent(phase, protocol)} {feedback}is not analysed."
            continue
        steps = list(filter(None, (step(screen, protocol) for screen in phase.screens)))
        if steps:
            start = f"in the phase “{phase.name}” {extent(phase, protocol)}, people "
            yield sentence(start + "; then they ".join(steps))


def extent(phase: Phase, protocol: Protocol) -> str:
    size = "once"
    if phase.items:
        most = "" if protocol.conditions else "up to "
        size = f"{most}{counted(phase.items, 'text')} a person"
    elif phase.repeat:
        size = f"the texts of “{phase.repeat}” again"
    elif phase.has_text:
        size = "an invented text" if phase.example else "the same texts for everyone"
    elif phase.per_block:
        size = "after each block"
    if phase.conditions or phase.when:
        size += f", {only_if(phase.when, phase.conditions, protocol)}"
    return f"({size})"


def only_if(when: When, conditions: Sequence[str], protocol: Protocol) -> str:
    titles = [f"“{one_line(protocol.condition(c).title) or c}”" for c in conditions]
    parts = [f"in {' or '.join(titles)}"] if titles else []
    for name, values in when.items():
        if name in protocol.all_factors:
            parts.append("in " + " or ".join(f"“{level_name(protocol, name, v)}”" for v in values))
        else:
            parts.append(f"if {factor_name(name)} is {' or '.join(values)}")
    return f"only {' and '.join(parts)}"


def step(screen: Screen, protocol: Protocol) -> str:
    def facts(names: Sequence[str]) -> str:
        return all_of(list(dict.fromkeys(map(fact_name, names))))

    parts = [f"saw {facts(screen.show)}"] if screen.show else []
    if screen.reveal:
        parts.append(f"could press a button to see {facts(screen.reveal)}")
    if screen.wait:
        parts.append(f"waited {counted(screen.wait, 'second')}")
    if screen.ask:
        questions = [asked(name, protocol.questions[name]) for name in screen.ask]
        limit = f" within {counted(screen.time_limit, 'second')}" if screen.time_limit else ""
        parts.append(f"answered {all_of(questions)}{limit}")
    where = f" ({only_if(screen.when, (), protocol)})" if screen.when and parts else ""
    return ", and ".join(parts) + where


def asked(name: str, question: Question) -> str:
    """Quote a question, with the name by which tables know it and the range of its answers."""
    asides, ends = [name], question.ends or question.labels
    if (count := len(question.parts)) > 1:
        asides.append(counted(count, "statement"))
    if question.is_rating:
        low, high = (f" “{ends[place]}”" if ends else "" for place in (0, -1))
        asides.append(f"1{low} to {question.scale_points}{high}")
    elif question.min is not None and question.max is not None:
        asides.append(f"{question.min:g} to {question.max:g}")
    if question.correct:
        asides.append("a comprehension check")
    return f"{quoted(question.prompt)} ({'; '.join(asides)})"
