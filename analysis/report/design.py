"""What an experiment showed and asked, and how its answers are analysed."""

from collections.abc import Iterable, Iterator

from analysis.facts import StudyFacts
from analysis.rendering.blocks import Block, Facts, Paragraph, Quotation
from analysis.rendering.wording import counted, listed, method_name
from protocols import Condition, Phase, Protocol, Question, Screen
from protocols.values import When

KEYS = {
    "gold": "the gold label",
    "prediction": "the model’s prediction",
    "confidence_rises": "whether confidence rises without the uncertain words",
}
ASSIGNED = {
    "between": "between people",
    "within": "within people, in blocks",
    "trial": "within people, from trial to trial",
}


def reasons_to_replace(protocol: Protocol, study: StudyFacts) -> Iterator[str]:
    """Yield why else `explain` may have replaced a text, besides its lacking a kind of word."""
    if any(question.compares_methods for question in protocol.questions.values()):
        yield "because both sides of the comparison looked the same"
    if any(condition.prose_column for condition in protocol.conditions.values()):
        yield "because the explanation in prose was empty"
    if study.prose_methods:
        yield f"because {' or '.join(study.prose_methods)} gave no explanation"
    if "openai" in study.versions:
        yield "because the served model gave no answer"


def experiment(protocol: Protocol, study: StudyFacts) -> Iterator[Block]:
    text = protocol.instructions
    yield Quotation(text) if text else Facts({"Instructions": None})
    if study.content_warning:
        yield Facts({"Content warning": study.content_warning})
    if crossed := factors(protocol):
        yield Paragraph(crossed)
    elif len(protocol.conditions) > 1:
        how = "met every condition" if protocol.in_blocks else "was in one condition"
        yield Paragraph(f"Each participant {how}; the first is the control.")
    yield Facts(
        {f"Condition {name}": condition(c, study) for name, c in protocol.conditions.items()}
    )
    yield Facts({f"Phase {p.name}": phase(p) for p in protocol.phases})
    yield Facts({f"Question {name}": question(q) for name, q in protocol.questions.items()})


def factors(protocol: Protocol) -> str:
    """Say how each factor is assigned. It is "" for [conditions] between people or in blocks."""
    if not (protocol.factors or (len(protocol.conditions) > 1 and protocol.assign == "trial")):
        return ""
    each = [
        f"“{name}” ({', '.join(factor.levels)}) varies {ASSIGNED[factor.assign]}"
        for name, factor in protocol.all_factors.items()
    ]
    size = counted(len(protocol.conditions), "condition")
    return f"The design has {size}: {'; '.join(each)}. A factor’s first level is its reference."


def condition(c: Condition, study: StudyFacts) -> str:
    parts = ["No explanation."]
    if c.methods:
        shown = " beside ".join(map(method_name, c.methods))
        ways = ("prose" if m in study.prose_methods else c.drawing.description for m in c.methods)
        parts = [f"{shown}: {' beside '.join(dict.fromkeys(ways))}."]
    elif c.prose_column:
        parts = [f"The column {c.prose_column}, as prose."]
    parts += [f"Model: {c.model}."] if c.model else []
    parts += [f"Advice: {c.prediction}."] if c.prediction else []
    parts += [f"Confidence: {c.confidence}."] if c.confidence else []
    parts += [f"Heading of {fact}: “{text}”." for fact, text in c.headings.items()]
    parts += [f"Hidden: {', '.join(c.hide)}."] if c.hide else []
    parts += [f"Instructions: “{c.instructions}”"] if c.instructions else []
    return " ".join(parts)


def phase(p: Phase) -> str:
    size = counted(p.items, "text") if p.items else "Once"
    size = f"The texts of {p.repeat} again" if p.repeat else size
    size = "An invented text" if p.example else "After each block" if p.per_block else size
    size = f"The texts whose {matching(p.texts.items())}" if p.texts else size
    size += f", only in {listed(p.conditions, len(p.conditions))}" if p.conditions else ""
    size += f", {only_if(p.when)}" if p.when else ""
    parts = [size + ("." if p.is_analysed else ", not analysed.")]
    parts += [f"Screen {number} {screen(s)}." for number, s in enumerate(p.screens, start=1)]
    return " ".join([*parts, f"Introduction: “{p.intro}”"] if p.intro else parts)


def screen(s: Screen) -> str:
    lists = {"shows": s.show, "shows on request": s.reveal, "asks": s.ask}
    parts = [f"{verb} {', '.join(names)}" for verb, names in lists.items() if names]
    parts += [f"has a wait of {counted(s.wait, 'second')}"] if s.wait else []
    parts += [f"has a limit of {counted(s.time_limit, 'second')}"] if s.time_limit else []
    parts += [f"is met {only_if(s.when)}"] if s.when else []
    return "; ".join(parts)


def only_if(when: When) -> str:
    return f"only if {matching((key, ' or '.join(values)) for key, values in when.items())}"


def matching(pairs: Iterable[tuple[str, str]]) -> str:
    return " and ".join(f"{name} is {value}" for name, value in pairs)


def question(q: Question) -> str:
    options = " / ".join(q.options.values() or q.labels) or " to ".join(q.ends)
    text = q.prompt + (f" ({options})" if options else "")
    text += "".join(f" {row}: “{q.listed(())[row]}”" for row in q.parts)
    if chat := q.conversation:
        text += f" A chat with {chat.model}, of up to {counted(chat.turns, 'turn')}."
        text += f" System message: “{chat.system}”" if chat.system else ""
    text += " Shuffled." if q.shuffle else ""
    text += f" Key: {KEYS.get(q.key, q.key)}." if q.key else ""
    return f"{text} Optional." if q.optional else text


def statistics(protocol: Protocol) -> list[str]:
    """Describe, a paragraph at a time, how a protocol that `as_meant` completed is analysed."""
    plan = protocol.analysis
    smaller = "" if plan.paper else ", counted on the smaller side where that has under 15"
    pairs = "Each condition is compared with the first that has the measure"
    if plan.all_pairs:
        pairs = "Every pair of conditions is compared"
    if protocol.factors:
        pairs = "The main effects and two-way interactions are tested, with cells weighted equally"
    if plan.secondary is not None:
        pairs = "The declared comparisons are tested, with an effect’s cells weighted equally"
    elif plan.tested is not None:
        pairs += f", on {listed(plan.tested or ['no question'], len(protocol.questions))}"
    if plan.shared_cells:
        pairs += ", using the models and datasets that have both sides"
    paragraphs = [
        "Estimates are pooled over answers, without excluded answers and unscored phases. The best "
        "constant answer, or baseline, is each dataset’s most common key; with few texts it runs a "
        "few points high by chance.",
        "Answers share texts and share participants, so intervals and tests use the two-way "
        "cluster jackknife (MacKinnon, Nielsen and Webb, arXiv:2406.08880), by text and by "
        "participant; a question that is not about a text is clustered by participant alone. The t "
        f"distribution has one degree of freedom fewer than the smaller number of clusters{smaller}"
        ". A share has Wilson’s interval at its effective sample size, and no interval goes beyond "
        "what is possible.",
        f"{pairs}. Tests are two-sided at 5%. All but a primary comparison form one family under "
        "Holm’s correction, in which two rows that are the same test count once. “No detectable "
        "difference” is not evidence of none: the interval shows what remains possible.",
    ]
    if plan.net_of_baseline:
        paragraphs.append(
            "Each difference in accuracy is also tested net of baselines. That interval is "
            "extended by a bootstrap estimate of their bias, and its test must hold both with and "
            "without the correction."
        )
    if plan.paper:
        paragraphs.append(
            "Accuracy is per annotation. The key to Q1 is the model’s prediction, not the gold "
            "label; the key to Q3 is whether the model’s confidence rose when the uncertain words "
            "were deleted. The comparison of Q3 with Q1 leaves out any random control. Agreement "
            "is Krippendorff’s alpha over items, with Q1’s chance agreement taken within each "
            "dataset. The questions follow Chen, Du and Ji, “Explaining Predictive Uncertainty by "
            "Looking Back at Model Explanations” (arXiv:2201.03742)."
        )
    return paragraphs
