"""The worked example and the practice item: invented, and on a topic that teaches no answer."""

import re
from typing import Any


def invented(
    text: str, label: str, confidence: float, important: str, uncertain: str
) -> dict[str, Any]:
    words = text.split()
    return {
        "text": text,
        "spans": [word.span() for word in re.finditer(r"\S+", text)],
        "labels": ["cooking", "sport"],
        "predicted_label": label,
        "confidence": confidence,
        "important": [words.index(word) for word in important.split()],
        "uncertain": [words.index(word) for word in uncertain.split()],
    }


WORKED_EXAMPLE = invented(
    "The crowd cheered a late goal and then queued for hot soup outside.",
    label="sport",
    confidence=0.74,
    important="crowd goal",
    uncertain="then soup",
)
PRACTICE_ITEM = invented(
    "Beat the eggs with the sugar, then race them into the oven before the mixture sinks.",
    label="cooking",
    confidence=0.81,
    important="eggs oven",
    uncertain="race before",
)
