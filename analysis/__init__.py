"""Answers in; tables, figures and the report out."""

from analysis.annotations import check_annotations
from analysis.api import (
    accuracy,
    agreement,
    confidence_change,
    contrasts,
    exclusions,
    majority,
    preference,
    ratings,
    regression,
    write_diagnosis,
    write_report,
)
from analysis.diagnostics import Diagnosis
from analysis.experiment.answers import ANSWER_COLUMNS
from analysis.experiment.api import (
    check_answers,
    comparisons,
    measures,
    people,
    write_experiment_report,
)
from analysis.experiment.power import Forecast
from analysis.facts import Preregistration, StudyFacts, Translation
from analysis.planning import detectable_effect, family_size, power
from analysis.spreadsheet import restore_text, write_csv
from analysis.tables.contrasts import Contrast

__all__ = [
    "ANSWER_COLUMNS",
    "Contrast",
    "Diagnosis",
    "Forecast",
    "Preregistration",
    "StudyFacts",
    "Translation",
    "accuracy",
    "agreement",
    "check_annotations",
    "check_answers",
    "comparisons",
    "confidence_change",
    "contrasts",
    "detectable_effect",
    "exclusions",
    "family_size",
    "majority",
    "measures",
    "people",
    "power",
    "preference",
    "ratings",
    "regression",
    "restore_text",
    "write_csv",
    "write_diagnosis",
    "write_experiment_report",
    "write_report",
]
