"""What a method in prose is given and returns, and how a text is quoted in Markdown."""

import re
from dataclasses import dataclass, field
from typing import Any

from explain.classifiers.base import Classifier
from explain.game import WordGame
from explain.text import Span, Text

_SIGN = re.compile(r"[\\`*_~=\[\]<>&|#$]")
_LIST_MARK = re.compile(r"^[ \t]*(?:\d+(?=[.)])|(?=[-+]))", re.MULTILINE)


@dataclass(frozen=True)
class Prediction:
    """One model's label for one text."""

    classifier: Classifier
    text: Text
    game: WordGame
    #: What prose calls each of the classifier's labels.
    names: list[str]
    options: dict[str, str]

    @property
    def label(self) -> str:
        return self.names[self.game.predicted]


@dataclass(frozen=True)
class Prose:
    markdown: str
    #: How it was made, for the explanation's provenance.
    facts: dict[str, Any] = field(default_factory=dict)
    deleted: list[int] = field(default_factory=list)
    #: The index of the label that the text gets without the `deleted` words.
    label_after: int | None = None


def quoted(text: str) -> str:
    """Return Markdown that reads as exactly `text`."""
    return _LIST_MARK.sub(r"\g<0>\\", _SIGN.sub(r"\\\g<0>", text))


def labelled(markdown: str, label: str) -> str:
    """Put a label after a text. It takes no words, so it suits a study in any language."""
    return f"{markdown}\n→ **{quoted(' '.join(label.split()))}**"


def struck(text: str, spans: list[Span], deleted: list[int]) -> str:
    """Return the text as Markdown, with each run of `deleted` words between ~~ and ~~."""
    runs: list[tuple[int, int]] = []
    for word in deleted:
        start, end = spans[word]
        # What lies between words is kept, so only blanks may be struck out with them.
        if runs and not text[runs[-1][1] : start].strip():
            start = runs.pop()[0]
        runs.append((start, end))
    markdown, done = "", 0
    for start, end in runs:
        by_line = re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", quoted(text[start:end]))
        markdown += quoted(text[done:start]) + by_line
        done = end
    return markdown + quoted(text[done:])
