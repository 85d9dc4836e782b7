"""From a study's texts and models to its explanations.jsonl, and back."""

from studyapp.explaining.estimate import estimate_seconds
from studyapp.explaining.job import explain_study
from studyapp.explaining.loading import load_explanations, replaced_texts

__all__ = ["estimate_seconds", "explain_study", "load_explanations", "replaced_texts"]
