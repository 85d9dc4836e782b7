"""A file of answers to the report, with whatever its study can add."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis import Contrast, write_experiment_report
from protocols import has_five_answers
from protocols.analysis_plan import Primary
from protocols.wording import with_analysis
from studyapp.design.analysis_plan import read_plan
from studyapp.design.rules import Rules
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.results.answer_files import AnswerFile, staleness
from studyapp.results.background import Background, background_of, is_study
from studyapp.results.item_measures import item_measures


def study_answers(folder: Path) -> Path:
    """Find the study's file of answers. The five questions' annotations.csv comes first."""
    files = [folder / "annotations.csv", folder / "answers.csv"]
    plan = read_plan(folder)
    if plan is None and not (is_study(folder) or any(file.exists() for file in files)):
        load_study(folder)
    if plan is None and is_study(folder):
        is_five = not Rules.of(load_study(folder)).protocol_file
    else:
        is_five = plan is not None and has_five_answers(plan.protocol)
    files = files if is_five else files[::-1]
    if found := [file for file in files if file.exists()]:
        return found[0]
    raise StudyError(
        f"{files[0]} does not exist. Run `secondguess export` or `secondguess rehearse` first, "
        "or name a file to analyze."
    )


def analyze(
    path: Path,
    out: Path,
    here: Path,
    *,
    encoding: str = "utf-8",
    protocol_file: Path | None = None,
    primary: Sequence[str] | None = None,
) -> tuple[str, list[str]]:
    """Write the report on the file at `path` into `out`, and return its summary and warnings.

    `here` is the folder that the command acts on. `primary` is a question and two methods.
    """
    return analyze_file(AnswerFile.read(path, encoding), out, here, protocol_file, primary)


def analyze_file(
    file: AnswerFile,
    out: Path,
    here: Path,
    protocol_file: Path | None = None,
    primary: Sequence[str] | None = None,
) -> tuple[str, list[str]]:
    """Do as `analyze`, for a file that has been read."""
    known = background_of(file, here, protocol_file)
    if primary:
        replace_primary(known, Contrast(*primary))  # type: ignore[arg-type]
    rows = file.checked(known.protocol)
    known.warnings += file.warnings
    if known.published and (stale := staleness(file, rows, known.published)):
        known.warnings.insert(0, stale)
    measured = known.facts.item_measures or item_measures(file.path.parent) or item_measures(here)
    facts = replace(known.facts, item_measures=measured)
    summary = write_experiment_report(
        rows,
        known.protocol,
        out,
        study=facts,
        explanations=known.records,
        declared=known.declared,
        is_checked=not file.is_annotations,
    )
    return summary, known.warnings


def replace_primary(known: Background, contrast: Contrast) -> None:
    protocol = known.protocol
    if not has_five_answers(protocol):
        raise StudyError("--primary is for the five questions. Use the protocol's [analysis].")
    sides = {"first": contrast.first.lower(), "second": contrast.second.lower()}
    wanted = Primary(phase=protocol.phases[-1].name, question=contrast.question, **sides)
    if protocol.analysis.primary != wanted:
        known.protocol, known.declared = with_analysis(protocol, primary=wanted), False
        if plan := known.facts.preregistration:
            chosen = f"{contrast.first} against {contrast.second} on {contrast.question}"
            departures = [*plan.departures, f"The main comparison is {chosen}, by `--primary`."]
            known.facts = replace(known.facts, preregistration=replace(plan, departures=departures))
