"""From a Diagnosis to its page, tables and figures in the report's folder."""

from os import PathLike
from pathlib import Path

from analysis.diagnostics import (
    Diagnosis,
    faithfulness,
    findings,
    model_sections,
    word_sections,
    words,
)
from analysis.diagnostics.calibration import calibration
from analysis.diagnostics.removal import TEXT, removal_contrasts, typical_examples
from analysis.rendering.blocks import DIAGNOSIS_PAGE, Finding, Report, Section
from analysis.rendering.folder import files, illustrated, save
from analysis.rendering.latex import examples_latex
from analysis.rendering.terminal import summary
from analysis.rendering.wording import counted, each
from analysis.vocabulary import CELL, CONTROL


def build(diagnosis: Diagnosis, out: str | PathLike[str]) -> str:
    measures, calibrated = diagnosis.measures, calibration(diagnosis.predictions)
    # A method without a sign has measures, but no uncertain words to delete.
    every = diagnosis.explanations if measures.empty else measures
    found = [findings.of_calibration(calibrated)]
    sections = [
        model_sections.data(diagnosis),
        model_sections.calibration(calibrated, diagnosis.predictions),
    ]
    tex = ""
    if not diagnosis.explanations.empty:
        of_words, word_parts, tex = _of_uncertain_words(diagnosis)
        found += of_words
        sections += word_parts
    if not measures.empty:
        found += faithfulness.findings(measures)
        sections.append(faithfulness.section(measures, diagnosis.items))
    report = Report(
        title=diagnosis.title,
        size="The evaluation without people: "
        f"{counted(int((every['method'] != CONTROL).sum()), 'explanation')} of "
        f"{counted(every.groupby(TEXT).ngroups, 'text')}",
        simulated=False,
        findings=found,
        notes=diagnosis.notes,
        sections=[*sections, model_sections.forests(diagnosis)],
    )
    report = illustrated(report)
    contents = files(report, DIAGNOSIS_PAGE) | {"examples.tex": tex.encode() or None}
    numbered = [
        path.name for kind in ("lmi", "forest") for path in Path(out).glob(f"{kind}_[0-9]*.pdf")
    ]
    save(dict.fromkeys([*numbered, "forest.csv"]) | contents, Path(out))
    return summary(report)


def _of_uncertain_words(diagnosis: Diagnosis) -> tuple[list[Finding], list[Section], str]:
    """Return the findings on uncertain words, their sections, and their examples in LaTeX."""
    explanations = diagnosis.explanations
    contrasts, picked = removal_contrasts(explanations), words.occurrences(explanations)
    lmi = words.lmi(picked, diagnosis.frequencies)
    crossover, examples = words.crossover(lmi), typical_examples(explanations)
    found = [
        *findings.of_removal(contrasts),
        *findings.of_crossover(crossover),
        *findings.of_negations(words.negations(picked, ["method"])),
    ]
    sections = [
        word_sections.deletion(explanations, contrasts),
        word_sections.words(lmi, crossover, words.negations(picked, CELL)),
        word_sections.examples(examples),
    ]
    tex = examples_latex(
        "examples",
        f"{word_sections.EXAMPLES} Important words are bold, and uncertain words underlined.",
        [word_sections.example(row) for row in each(examples)],
    )
    return found, sections, tex
