"""The model's own reason for its label."""

import re

from explain.classifiers.base import NoExplanation
from explain.prompts import listed
from explain.prose import Prediction, Prose
from explain.text import joined

REQUEST = "You answered {label}. Now explain why, in two or three sentences."


def justification(
    prediction: Prediction, justification_prompt: str, justification_tokens: int
) -> Prose:
    """Put the request after the model's own prompt, and return what it writes."""
    fields = {
        "{label}": prediction.label,
        "{text}": joined(prediction.text),
        "{options}": listed(prediction.options),
    }
    request = re.sub(r"\{\w+\}", lambda found: fields.get(found[0], found[0]), justification_prompt)
    written = prediction.classifier.write(prediction.text, request, justification_tokens)
    if not written.text:
        raise NoExplanation(
            f"the model's reason for {joined(prediction.text)[:40]!r} was a refusal, filtered or "
            "empty",
        )
    return Prose(
        f"{written.text} …" if written.is_cut else written.text,
        written.facts | {"model_written": True, "is_cut": written.is_cut},
    )
