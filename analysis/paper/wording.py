"""The five questions' names, as the paper's tables print them."""

from typing import Any

from analysis.paper.contrasts import BETWEEN_QUESTIONS
from analysis.rendering.wording import method_name

TOPICS = {
    "q1": "Q1 Label",
    "q2": "Q2 Sense",
    "q3": "Q3 Uncertainty",
    "q4": "Q4 Size of change",
    "q5": "Q5 Preference",
}
OPTION_NAMES = {
    "q2": ("1", "2", "3", "4", "5"),
    "q4": ("Hardly", "Somewhat", "A lot"),
    "q5": ("Label", "Uncertainty", "Both"),
}
MEASURES = {"net": "net of baseline", "yes_rate": "yes-rate", "rating": "mean rating"}


def precision(measure: str) -> tuple[int, int]:
    """Return a measure's digits and scale: ratings keep their own, and shares become points."""
    return (2, 1) if measure == "rating" else (1, 100)


def pair_name(contrast: Any) -> str:
    name = str.upper if contrast.question == BETWEEN_QUESTIONS else method_name
    return f"{name(contrast.first)} − {name(contrast.second)}"


def measure_name(contrast: Any) -> str:
    measure = MEASURES.get(contrast.measure, contrast.measure.replace("_", "-"))
    if contrast.question == BETWEEN_QUESTIONS:
        return measure.capitalize()
    return f"{contrast.question.upper()} {measure}"
