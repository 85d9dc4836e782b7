"""Annotations in; tables, figures and the report out."""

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
from analysis.facts import StudyFacts
from analysis.planning import detectable_effect, power
from analysis.spreadsheet import restore_text, write_csv
from analysis.tables.contrasts import Contrast

__all__ = [
    "Contrast",
    "Diagnosis",
    "StudyFacts",
    "accuracy",
    "agreement",
    "check_annotations",
    "confidence_change",
    "contrasts",
    "detectable_effect",
    "exclusions",
    "majority",
    "power",
    "preference",
    "ratings",
    "regression",
    "restore_text",
    "write_csv",
    "write_diagnosis",
    "write_report",
]
