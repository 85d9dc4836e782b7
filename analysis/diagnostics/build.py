"""From a Diagnosis to its page, tables and figures in the report's folder."""

from os import PathLike
from pathlib import Path

from analysis.diagnostics import Diagnosis, findings, model_sections, word_sections, words
from analysis.diagnostics.calibration import calibration
from analysis.diagnostics.removal import TEXT, removal_contrasts, typical_examples
from analysis.report.blocks import DIAGNOSIS_PAGE, Report
from analysis.report.folder import files, save
from analysis.report.latex import examples_latex
from analysis.report.terminal import summary
from analysis.report.wording import counted, each
from analysis.vocabulary import CELL


def build(diagnosis: Diagnosis, out: str | PathLike[str]) -> str:
    explanations = diagnosis.explanations
    calibrated, contrasts = calibration(diagnosis.predictions), removal_contrasts(explanations)
    picked = words.occurrences(explanations)
    lmi = words.lmi(picked, diagnosis.frequencies)
    crossover, examples = words.crossover(lmi), typical_examples(explanations)
    report = Report(
        title=diagnosis.title,
        size=f"The evaluation without people: {counted(len(explanations), 'explanation')} of "
        f"{counted(explanations.groupby(TEXT).ngroups, 'text')}",
        simulated=False,
        findings=[
            findings.of_calibration(calibrated),
            *findings.of_removal(contrasts),
            *findings.of_crossover(crossover),
            *findings.of_negations(words.negations(picked, ["method"])),
        ],
        notes=diagnosis.notes,
        sections=[
            model_sections.data(diagnosis),
            model_sections.calibration(calibrated, diagnosis.predictions),
            word_sections.deletion(explanations, contrasts),
            word_sections.words(lmi, crossover, words.negations(picked, CELL)),
            word_sections.examples(examples),
            model_sections.forests(diagnosis),
        ],
    )
    tex = examples_latex(
        "examples",
        f"{word_sections.EXAMPLES} Important words are bold, and uncertain words underlined.",
        [word_sections.example(row) for row in each(examples)],
    )
    contents = files(report, DIAGNOSIS_PAGE) | {"examples.tex": tex.encode() or None}
    numbered = [
        path.name for kind in ("lmi", "forest") for path in Path(out).glob(f"{kind}_[0-9]*.pdf")
    ]
    save(dict.fromkeys([*numbered, "forest.csv"]) | contents, Path(out))
    return summary(report)
