"""What `plan` says that a design can detect, and how to detect less."""

from collections.abc import Iterator

from hits import money
from studyapp.design.comparison_wording import effect_name, margin_of, measure_name
from studyapp.design.planning import sizing
from studyapp.design.planning.sizing import ALPHA, FEWEST_CLUSTERS, Size
from studyapp.words import count

#: Closer than this, two ways to spend the same money count as equal.
SAME = 0.03
LARGE_POINTS, LARGE_DEVIATIONS = 0.15, 0.8


def amount(size: Size, effect: float) -> str:
    if effect == float("inf"):
        return "no margin" if size.forecast.is_equivalence else "not even the largest possible gain"
    if size.forecast.is_standardised:
        return f"{effect:.2f} standard deviations"
    return f"{effect * 100:.1f} points"


def subject(size: Size) -> str:
    c = size.forecast.comparison
    if c is None or (size.has_paper_power and c.question is None):
        return "between Q3 and Q1"
    if size.has_paper_power:
        return f"between two methods, {c.first} and {c.second}, on {str(c.question).upper()}"
    measured = f"in {measure_name(c.measure)}" + (f" on “{c.question}”" if c.question else "")
    if c.effect:
        return f"{measured}, for {effect_name(c)}"
    sides = f"between {c.first} and {c.second}" if c.first else "between the two methods"
    return f"{sides} {measured}"


def target(size: Size, effect: float) -> str:
    """Word what is detected: a difference of this size, or that there is none as large."""
    within = "equivalence within " if size.forecast.is_equivalence else ""
    return f"{within}{amount(size, effect)}"


def what_the_table_has(size: Size) -> str:
    table = "the smallest table" if len(size.grids) > 1 else "the table"
    return f"{table} can supply only {count(size.supply or 0, 'text')}"


def power_rows(size: Size) -> list[tuple[str, str]]:
    if not (lines := detection_lines(size)):
        return [("Detects", "nothing is compared, so there is no power to plan")]
    return [("Detects", lines[0]), *(("", line) for line in lines[1:]), *texts_or_people(size)]


def detection_lines(size: Size) -> list[str]:
    """List each difference that the design detects, then its power, if it compares any."""
    if size.forecast.comparison is None:
        return []
    lines = list(five_questions_lines(size) if size.has_paper_power else protocol_lines(size))
    power = "with 80% power at the 5% level"
    if not size.forecast.is_standardised and size.forecast.comparison.measure != "preference":
        power += f", from {size.forecast.baseline:.0%}"
    if size.forecast.is_equivalence:
        power += ", if there is no difference"
    return [*lines, f"{power} accuracy" if size.has_paper_power else power]


def correction(size: Size) -> str:
    return f"after Holm's correction for {count(size.forecast.family, 'test')}"


def five_questions_lines(size: Size) -> Iterator[str]:
    yield f"{amount(size, size.detectable())} {subject(size)}, the primary comparison"
    if len(size.methods) > 1 and size.forecast.family:
        others = amount(size, size.between_methods(ALPHA / size.forecast.family))
        yield f"{others} between two methods as a secondary one, {correction(size)}"
        if len(size.grids) > 1 or size.grids[0].models > 1:
            cell = amount(size, size.between_methods(ALPHA, in_one_cell=True))
            yield f"{cell} within one model and dataset, with no correction"


def protocol_lines(size: Size) -> Iterator[str]:
    role = "the primary comparison" if size.has_primary else f"{correction(size)}; none is primary"
    yield f"{target(size, size.detectable())} {subject(size)}, {role}"
    if size.forecast.is_equivalence:
        yield from margin_lines(size)
    elif size.has_primary and size.forecast.family:
        others = amount(size, size.forecast.detectable(alpha=ALPHA / size.forecast.family))
        yield f"{others} in another comparison like it, {correction(size)}"


def margin_lines(size: Size) -> Iterator[str]:
    """Set the declared margin against what the design can show."""
    forecast, c = size.forecast, size.forecast.comparison
    if not (c and c.margin and size.has_primary) or size.detectable() == float("inf"):
        return
    declared = f"the declared margin of {margin_of(c)}"
    if forecast.is_standardised:
        most = c.margin / size.detectable()
        yield f"equivalence within {declared}, if answers' standard deviation is up to {most:.2g}"
    else:
        chance = forecast.power(min(c.margin, forecast.largest_effect))
        yield f"equivalence within {declared}, in {chance:.0%} of studies"


def texts_or_people(size: Size) -> list[tuple[str, str]]:
    """Compare what twice the texts and twice the people would detect. Either doubles the cost."""
    texts, people = (
        size.with_twice_the_texts().detectable(),
        size.with_twice_the_raters().detectable(),
    )
    verdict = "more texts" if texts < people else "more people"
    verdict += " buy more power"
    if min(texts, people) == float("inf"):
        verdict = "neither is enough"
    elif abs(texts - people) < SAME * min(texts, people):
        verdict = "more texts and more people buy about the same"
    is_short = size.supply is not None and 2 * size.grids[0].texts > size.supply
    shortage = f", though {what_the_table_has(size)}" if is_short else ""
    return [
        ("At twice the cost", f"{amount(size, texts)} with twice the texts{shortage}"),
        ("", f"{amount(size, people)} with twice the people on each text"),
        ("", f"so {verdict}"),
    ]


def power_warnings(size: Size) -> Iterator[str]:
    forecast = size.forecast
    if forecast.comparison is None:
        return
    is_standardised = forecast.is_standardised
    margin = None if is_standardised else forecast.comparison.margin
    if margin and margin < size.detectable():
        command = f"secondguess plan --detect {max(100 * margin, 1):g}"
        yield f"this design is too small to show equivalence within its margin. Try `{command}`."
    elif size.detectable() > (LARGE_DEVIATIONS if is_standardised else LARGE_POINTS):
        command = f"secondguess plan --detect {50 if is_standardised else 10}"
        yield f"this design finds only very large differences. Try `{command}`."
    if reliance := forecast.protocol.analysis.reliance:
        phase = forecast.protocol.phase(reliance.phase)
        texts = forecast.lists * (forecast.protocol.phase(phase.repeat or phase.name).items or 0)
        if (wrong := texts * (1 - forecast.model_accuracy)) < FEWEST_CLUSTERS:
            yield (
                f"the model is wrong on about {wrong:.0f} of the measured texts, so over-reliance "
                "will have wide intervals, however many people take part. Add examples, or lower "
                "[explain] right_share."
            )


def advice(size: Size, effect: float) -> str:
    if size.forecast.comparison is None:
        return "This protocol compares nothing, so there is no difference to detect."
    own, wanted = size.rules.design.raters, f"{target(size, effect)} {subject(size)}"
    if not size.most_examples:
        return f"No design is possible: {what_the_table_has(size)}."
    is_limited = size.supply is not None and size.supply < sizing.MOST_EXAMPLES
    on_every_text = sizing.raters_needed(size, effect) if is_limited else []
    best = sizing.cheapest(size, effect, sorted({*range(1, 11), own, *on_every_text}))
    if best is None and is_limited:
        return best_possible(size, effect, wanted)
    if best is None:
        return f"No design of up to {sizing.MOST_EXAMPLES:,} examples detects {wanted}."
    choices = [(f"The cheapest design that detects {wanted}", best)]
    if best.rules.design.raters != own and (same_raters := sizing.cheapest(size, effect, [own])):
        alone = best.rules.design.raters == 1 and size.measures_agreement
        why = ", so that agreement can be measured" if alone else ""
        choices.append((f"The cheapest with your {count(own, 'rater')}{why}", same_raters))
    return "\n\n".join(f"{heading}:\n{settings(choice)}" for heading, choice in choices)


def best_possible(size: Size, effect: float, wanted: str) -> str:
    """Say that the table is too small, and what all of its texts can detect."""
    largest = (sizing.on_every_text(size, way)(sizing.MOST_RATERS) for way in sizing.layouts(size))
    least = min(design.detectable() for design in largest)
    text = (
        f"No design detects {wanted}: {what_the_table_has(size)}, on which even "
        f"{sizing.MOST_RATERS} raters detect {target(size, least)}"
    )
    if least <= effect:
        text = (
            f"No design reliably detects {wanted}: {what_the_table_has(size)}, which leaves a side "
            f"of the comparison under {FEWEST_CLUSTERS}"
        )
    best = sizing.best_in_budget(size)
    choice = f"\n\nThe best design within [pay] budget:\n{settings(best)}" if best else ""
    return f"{text}. Add texts.{choice}"


def settings(size: Size) -> str:
    design, terms = size.rules.design, size.terms
    layout = "" if terms.protocol.conditions else f', methods = "{design.methods}"'
    work = f"{size.items * design.raters:,} annotations in " if terms.has_annotations else ""
    return (
        f"  [explain] examples = {size.grids[0].texts}\n"
        f"  [design] raters = {design.raters}{layout}\n"
        f"  {work}{count(terms.sittings, 'sitting')}, "
        f"{money(terms.cost.total, size.rules.pay.currency)} with fees; "
        f"detects {target(size, size.detectable())}"
    )
