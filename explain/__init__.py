"""Score the words of a text by what they do to a classifier's prediction.

Start with `Explainer`. This package needs no Django, and works from a notebook.
"""

from explain.calibration import expected_calibration_error, fit_temperature
from explain.classifiers.base import NoExplanation
from explain.explainer import METHODS, Explainer
from explain.explanation import Explanation
from explain.frame import to_frame
from explain.measures import plausibility
from explain.record import Record, read_records, text_id, write_records
from explain.served.endpoint import ServerError

__all__ = [
    "METHODS",
    "Explainer",
    "Explanation",
    "NoExplanation",
    "Record",
    "ServerError",
    "expected_calibration_error",
    "fit_temperature",
    "plausibility",
    "read_records",
    "text_id",
    "to_frame",
    "write_records",
]
