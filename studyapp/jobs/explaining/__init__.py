"""`secondguess explain`: writing a study's explanations.jsonl, and loading it again."""

from studyapp.jobs.explaining.estimate import estimate_seconds
from studyapp.jobs.explaining.job import explain_study
from studyapp.jobs.explaining.loading import load_explanations, replaced_texts
from studyapp.jobs.explaining.needs import check_protocol
from studyapp.jobs.explaining.usage import estimate_usage

__all__ = [
    "check_protocol",
    "estimate_seconds",
    "estimate_usage",
    "explain_study",
    "load_explanations",
    "replaced_texts",
]
