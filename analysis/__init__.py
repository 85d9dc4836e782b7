"""Answers in; tables, figures and the report out."""

from analysis.answers.annotations import check_annotations
from analysis.answers.checking import ANSWER_COLUMNS
from analysis.api import (
    check_answers,
    comparisons,
    exploratory,
    measures,
    people,
    trials,
    write_diagnosis,
    write_experiment_report,
    write_report,
)
from analysis.diagnostics import Diagnosis
from analysis.facts import Materials, Preregistration, StudyFacts, Translation
from analysis.inference.power import detectable_effect, power
from analysis.measuring.forecast import Forecast, family_size
from analysis.paper.contrasts import Contrast
from analysis.paper.views import (
    accuracy,
    agreement,
    confidence_change,
    contrasts,
    exclusions,
    majority,
    preference,
    ratings,
    regression,
)
from analysis.spreadsheet import restore_text, write_csv

__all__ = [
    "ANSWER_COLUMNS",
    "Contrast",
    "Diagnosis",
    "Forecast",
    "Materials",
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
    "exploratory",
    "family_size",
    "majority",
    "measures",
    "people",
    "power",
    "preference",
    "ratings",
    "regression",
    "restore_text",
    "trials",
    "write_csv",
    "write_diagnosis",
    "write_experiment_report",
    "write_report",
]
