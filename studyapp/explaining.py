"""The released names of `studyapp.jobs.explaining`, for programs that import them from here."""

from studyapp.jobs.explaining import (
    check_protocol,
    estimate_seconds,
    explain_study,
    load_explanations,
    replaced_texts,
)

__all__ = [
    "check_protocol",
    "estimate_seconds",
    "explain_study",
    "load_explanations",
    "replaced_texts",
]
