"""A protocol that uses every part of the language, and a record to ask it about."""

import re
import tomllib

from protocols import protocol_from

EVERYTHING = """
instructions = "Judge the reviews."

[conditions.alone]
hide = ["prediction", "confidence"]
[conditions.top]
explanation = "ss"
[conditions.heatmap]
explanation = "loo"
display = "heatmap"
[conditions.bars]
explanation = "loo"
display = "bars"
[conditions.words]
explanation = "loo"
display = "words"
[conditions.pair]
explanation = ["loo", "ss"]
[conditions.prose]
explanation = "column:rationale"

[[phases]]
name = "practice"
example = true
screens = [{ show = ["text", "column:source", "explanation"], ask = ["first"] }]

[[phases]]
name = "main"
items = 4
screens = [
  { show = ["text", "column:source"], ask = ["first"] },
  { show = ["answer:first"], ask = ["reason"] },
  { show = ["text", "prediction", "confidence", "explanation"], ask = ["final", "sure"] },
  { show = ["answer:reason", "answer:sure", "gold"], ask = ["stars"] },
]

[[phases]]
name = "compare"
repeat = "main"
conditions = ["pair"]
screens = [{ show = ["text", "prediction", "explanation"], ask = ["better"] }]

[[phases]]
name = "survey"
screens = [{ ask = ["understood", "used", "age", "remarks"] }]

[questions]
first = { prompt = "Which label?", type = "label", key = "gold" }
final = { prompt = "And now?", type = "label", key = "gold", bonus = "0.05" }
sure = { prompt = "How sure are you?", type = "scale", points = 7, ends = ["Guessing", "Certain"] }
reason = { prompt = "Which words?", type = "words" }
stars = { prompt = "How many stars?", type = "number", min = 1, max = 5, key = "column:stars" }
better = { prompt = "Which is better?", type = "side" }
understood = { prompt = "Who decides?", type = "choice", options = ["You", "Us"], correct = "You" }
used = { prompt = "What did you use?", type = "choice", options = ["tone", "end"], several = true }
age = { prompt = "How old are you?", type = "number", min = 18, max = 110, optional = true }
remarks = { prompt = "Any remarks?", type = "text", optional = true }
"""


def everything(**keys):
    return protocol_from(tomllib.loads(EVERYTHING) | keys)


def record(text="The cast is warm and funny, but the slow plot drags badly.", **fields):
    spans = [list(word.span()) for word in re.finditer(r"\S+", text)]
    scores = [0.0, 0.06, 0.01, 0.4, 0.02, 0.28, -0.12, 0.0, -0.2, -0.03, -0.3, -0.07]
    return {
        "dataset": "reviews",
        "model": "bert",
        "method": "loo",
        "text_id": "a1",
        "text": text,
        "spans": spans,
        "labels": ["gloomy", "cheerful"],
        "gold_label": "gloomy",
        "predicted_label": "cheerful",
        "confidence": 0.73,
        "scores": (scores + [0.0] * len(spans))[: len(spans)],
        "important": [3, 5, 1],
        "uncertain": [10, 8, 6],
        "confidence_after": 0.88,
        "columns": {"source": "A newspaper", "stars": "2.0", "rationale": "It praises the acting."},
    } | fields
