"""What every kind of model offers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from explain.text import Span, Text

Need = Literal["gradients", "attention", "prompt"]
Lack = Literal["no answer", "no counterfactual", "no similar text"]


@dataclass(frozen=True)
class Aim:
    """The calibrated probability of one class."""

    target: int
    temperature: float
    # Set where the two classes are the absence and the presence of one output.
    output: int | None = None


class DoubtfulModelWarning(UserWarning):
    """The model runs, but its probabilities may mean little."""


class NoExplanation(ValueError):
    """One text cannot be explained, though others may be. `reason` says what it lacks."""

    def __init__(self, message: str, reason: Lack = "no answer") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Written:
    """What a language model wrote, and whether its limit of tokens ended it."""

    text: str
    is_cut: bool
    facts: dict[str, Any]


class Internals(Protocol):
    """A network's workings on one text. Scores are one a word, summed over its tokens."""

    @property
    def baseline(self) -> Any:
        """The embeddings with padding in place of every word."""

    def baseline_confidence(self) -> float: ...

    def attribute(self, algorithm: str, **options: Any) -> np.ndarray:
        """Run the captum algorithm of that name on the word embeddings."""

    def attention(self) -> np.ndarray: ...


class Classifier:
    labels: list[str] | None = None
    token_limit: int | None = None
    # True where each output has a sigmoid of its own, in place of one softmax over all.
    independent_outputs = False
    takes_options = False
    # False where `logits` only marks the label that the model gave.
    has_probabilities = True
    has_layers = False
    is_served = False
    # How many threads may use it at once.
    concurrency = 1
    provenance: dict[str, Any]

    def count_tokens(self, text: Text) -> int:
        raise NotImplementedError

    def offering(self, listing: str) -> AbstractContextManager[None]:
        """Put `listing` in place of the prompt's {options}, for the length of a `with`."""
        raise NotImplementedError

    def check_room(self, max_tokens: int) -> None:
        """Refuse a limit that leaves no room for a text."""

    def doubt(self) -> str | None:
        """Try the model, and give the reason to distrust its probabilities, if there is one."""
        return None

    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        """Give a row a text. `rough` allows bf16 or int8, and shifts that a softmax ignores."""
        raise NotImplementedError

    def answered(self, text: Text, labels: Sequence[str] = ()) -> dict[str, Any]:
        """Give the provenance of the answer on `text`; raise NoExplanation if it is no label."""
        return {}

    def lacks(self, need: Need) -> str | None:
        """Say why the model cannot give what a method needs; None if it can."""
        return "it gives probabilities only"

    def write(self, text: Text, request: str, max_tokens: int) -> Written:
        """Give the likeliest reply to the prompt for `text`, followed by `request`."""
        raise NotImplementedError

    def last_layer(self, texts: list[Text]) -> np.ndarray:
        """Give a vector for each text, if the model `has_layers`."""
        raise NotImplementedError

    def internals(self, text: Text, spans: list[Span], aim: Aim) -> Internals:
        raise NotImplementedError
