"""The method in prose, for a paper, and a description of the sample."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

from analysis.facts import StudyFacts
from analysis.inference.holm import distinct_tests
from analysis.measuring.attrition import as_assigned, attrition, exclusions
from analysis.measuring.comparisons import SUBJECT
from analysis.measuring.results import Results
from analysis.rendering.blocks import Block, Grid, Paragraph, Section, Table
from analysis.rendering.wording import NONE, counted, each, listed, method_name, number, percent
from analysis.report.procedure import all_of, design, procedure
from analysis.report.wording import in_prose, question_name, quoted
from analysis.vocabulary import METHOD_MEANINGS

UNRECORDED = "How the texts were chosen is not recorded."


def section(results: Results, study: StudyFacts, declared: bool) -> Section:
    protocol = results.protocol
    parts = {
        "Participants": participants(results, study),
        "Design": [*design(protocol, study), *explanation_methods(results)],
        "Materials": materials(results, study),
        "Procedure": [*procedure(protocol), *scales(results)],
        "Analysis": statistics(results, study, declared),
    }
    texts = {lead: " ".join(sentences) for lead, sentences in parts.items()}
    blocks: list[Block] = [Paragraph(text, lead) for lead, text in texts.items() if text]
    return Section("method", "The method", [*blocks, *sample(results)])


def participants(results: Results, study: StudyFacts) -> Iterator[str]:
    protocol, everything = results.protocol, results.everything
    noun = "simulated participant" if everything["simulated"].all() else "participant"
    analysed, answered = results.rows["person"].nunique(), everything["person"].nunique()
    groups = ""
    if len(protocol.groups) > 1:
        table = attrition(*as_assigned(everything, results.conditions, protocol), study)
        sizes = [f"{r.analysed:,} in {in_prose(protocol, r.condition)}" for r in each(table)]
        groups = f": {all_of(sizes)}"
    yield f"We analyse the answers of {counted(analysed, noun)}{groups}."
    if everything["simulated"].any() and not everything["simulated"].all():
        yield "Some of the answers are simulated."
    if answered > analysed:
        yield f"We leave out {answered - analysed:,} more."
    *reasons, _ = each(exclusions(everything))
    counts = [f"{r.reason} ({counted(r.participants, 'participant')})" for r in reasons]
    yield f"The exclusions were: {'; '.join(counts)}." if counts else "No answer was excluded."
    if study.platform:
        yield f"People came through {study.platform}."
    if study.pay_per_sitting:
        yield f"A sitting paid {study.pay_per_sitting}."


def explanation_methods(results: Results) -> Iterator[str]:
    protocol = results.protocol
    for method in protocol.methods if protocol.conditions else results.conditions:
        if method in METHOD_MEANINGS:
            yield f"{method_name(method)} {METHOD_MEANINGS[method]}."


def materials(results: Results, study: StudyFacts) -> Iterator[str]:
    rows, known = results.rows[results.rows["text_id"].ne("")], study.materials
    if rows.empty:
        return

    def named(column: str, described: Mapping[str, str]) -> str:
        found = described or dict.fromkeys(sorted(set(rows[column].unique()) - {""}), "")
        names = [f"“{name}” ({what})" if what else f"“{name}”" for name, what in found.items()]
        return f"the {column}{'s' if names[1:] else ''} {all_of(names)}" if names else ""

    datasets, models = named("dataset", known.datasets), named("model", known.models)
    if datasets or models:
        yield f"We used {', and '.join(filter(None, [datasets, models]))}."
    yield known.chosen or UNRECORDED
    if known.sets_accuracy:
        yield "The model’s accuracy on these texts is set by design, and says nothing of the model."


def scales(results: Results) -> Iterator[str]:
    table = results.scales
    for row in each(table):
        question = results.protocol.questions[row.question]
        statements = [
            quoted(text.removesuffix("."))
            + (" (reversed)" if key in question.reversed_parts else "")
            for key, text in question.listed(()).items()
        ]
        is_repeated = table["question"].eq(row.question).sum() > 1
        phase = f" in the phase “{row.phase}”" if is_repeated else ""
        alpha = "" if isnan(row.alpha) else f"; Cronbach’s alpha is {number(row.alpha, 2, 1)}"
        yield f"The scale “{row.question}”{phase} is the mean of {listed(statements, 6)}{alpha}."


def statistics(results: Results, study: StudyFacts, declared: bool) -> Iterator[str]:
    table = results.comparisons
    yield (
        "Estimates are pooled over answers. Intervals (95%) and two-sided t tests come from a "
        "jackknife that is clustered by both participant and text (MacKinnon, Nielsen and Webb, "
        "arXiv:2406.08880), or by participant alone for a question about no text."
    )
    if table["effect"].ne("").any():
        yield "An effect weights its cells equally."
    tests = distinct_tests(table, SUBJECT)
    corrected = set(tests[table["p"].notna()]) - set(tests[table["primary"]])
    family = counted(len(corrected), "test") if corrected else ""
    if table["primary"].any():
        rest = f", and Holm’s correction covers the other {family}" if family else ""
        yield f"The {'primary' if declared else 'main'} comparison is uncorrected{rest}."
    elif family:
        yield f"Holm’s correction covers {family}."
    if table["margin"].notna().any():
        yield "Equivalence is tested by two one-sided tests."
    if (plan := study.preregistration) and plan.predates_answers:
        departs = ", and the appendix lists how it departs from that" if plan.departures else ""
        yield f"The study has a preregistration{departs}."


def sample(results: Results) -> list[Block]:
    protocol, table = results.protocol, results.sample
    if table.empty:
        return []

    def line(row: Any) -> list[str]:
        asked, people = question_name(protocol, row.question), f"{row.n:,}"
        if row.value:
            answer = protocol.questions[row.question].options.get(row.value, row.value)
            return [asked, answer, f"{people} ({percent(row.share)})"]
        mean, sd, median, least, most = map(plain, (row.mean, row.sd, row.median, row.min, row.max))
        return [asked, f"Median {median}; mean {mean} (SD {sd}); {least} to {most}", people]

    grid = Grid(["Question", "Answer"], ["People"], list(map(line, each(table))))
    caption = "The sample: those who are analysed, and who answered each question."
    return [Table("sample", caption, table, grid, terminal="The sample")]


def plain(value: float) -> str:
    return NONE if isnan(value) else f"{value:z,.1f}".removesuffix(".0").replace("-", "−")
