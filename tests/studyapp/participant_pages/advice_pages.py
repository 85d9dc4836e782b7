"""Screens of a quiz with an adviser, drawn with no study behind them."""

import re

from bs4 import BeautifulSoup

from protocols import Protocol, Screen
from studyapp.participant_pages.screens import screen_view
from tests.studyapp.participant_pages.drawing import html

HEADINGS = {"text": "Question", "prediction": "The assistant suggests", "explanation": "Why"}
TEXT = "Which is larger?\n  a <b> 2"
REASON = "It is **far** ==larger==.\n\n- See [this](https://example.org/a?b=1&c=2)\n- <i>Sure</i>"


def quiz(*, shuffle=False, **keys):
    final = {"prompt": "Your *final* answer?", "type": "label", "key": "gold", "shuffle": shuffle}
    table = {
        "markdown": ["gpt_reason"],
        "headings": HEADINGS,
        "conditions": {
            "plain": {},
            "reasoned": {"explanation": "column:gpt_reason"},
            "renamed": {"headings": {"prediction": "An expert says", "column:topic": ""}},
            "marked": {"explanation": "loo"},
        },
        "phases": [{"name": "main", "items": 4, "screens": [{"show": "text", "ask": "final"}]}],
        "questions": {"final": final},
    }
    return Protocol.model_validate(table | keys)


def item(text=TEXT, **fields):
    return {
        "text": text,
        "spans": [word.span() for word in re.finditer(r"\S+", text)],
        "labels": ["A", "B", "C"],
        "options": {"A": "Mars", "B": "Jupiter", "C": "<Venus>"},
        "gold_label": "B",
        "predicted_label": "C",
        "confidence": 0.8,
        "important": [2],
        "uncertain": [],
        "columns": {"gpt_reason": REASON, "topic": "*space*"},
    } | fields


def view(show, *, condition="reasoned", protocol=None, record=None, ask="", reveal="", **options):
    screen = Screen(show=show.split(), ask=ask.split(), reveal=reveal.split())
    answers = options.pop("answers", {})
    return screen_view(
        protocol or quiz(), screen, condition, [record or item()], answers, **options
    )


def drawn(show, **options):
    return BeautifulSoup(html(view(show, **options)), "html.parser")


def texts(soup, selector):
    return [" ".join(found.get_text().split()) for found in soup.select(selector)]
