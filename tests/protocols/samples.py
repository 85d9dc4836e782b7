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


FACTORIAL = """
instructions = "Answer 12 questions. A right final answer earns 5 cents, and a wrong one costs 2."
markdown = ["justification"]

[headings]
text = "Question"
prediction = "The assistant suggests"

[factors.reason]
assign = "trial"
levels.none = {}
levels.given = { explanation = "column:justification", title = "With a justification" }

[factors.forcing]
assign = "between"
levels.none = {}
levels.wait = {}
levels.demand = { instructions = "Press the button if you want advice." }

[[phases]]
name = "main"
items = 12
screens = [
  { show = ["text"], ask = ["first"], time_limit = 90 },
  { when = { forcing = "none" }, show = ["text", "prediction", "explanation"], ask = "final" },
  { when = { forcing = "wait" }, show = ["text", "explanation"], ask = "final", wait = 10 },
  { when = { forcing = "demand" }, show = "text", reveal = ["prediction"], ask = "final" },
  { ask = ["sure"] },
  { show = ["verdict:final", "earnings"] },
]

[[phases]]
name = "survey"
screens = [{ ask = ["trust", "used"] }, { when = { "answer:used" = "yes" }, ask = ["which"] }]

[questions.first]
prompt = "Which answer is right?"
type = "label"
key = "gold"

[questions.final]
prompt = "What is your final answer?"
type = "label"
key = "gold"
bonus = "0.05"
penalty = "0.02"

[questions.sure]
prompt = "How likely is it that you are right, in percent?"
type = "slider"
min = 0
max = 100
confidence_in = "final"

[questions.trust]
prompt = "How far do you agree?"
type = "grid"
points = 5
ends = ["Disagree", "Agree"]
rows = { relied = "I relied on it.", wary = "I was wary of it.", again = "I would use it again." }
reversed = ["wary"]
shuffle = true

[questions.used]
prompt = "Have you used a chatbot this month?"
type = "choice"
options = { yes = "Yes", no = "No" }
describe = true

[questions.which]
prompt = "Which one?"
type = "text"
"""
