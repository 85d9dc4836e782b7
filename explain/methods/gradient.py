"""Gradient times input."""

from explain.classifiers.base import Internals
from explain.game import Scores, WordGame


def gradient_times_input(game: WordGame, internals: Internals) -> Scores:
    """Score each word by its embeddings times the confidence's gradient by them."""
    return Scores(internals.attribute("InputXGradient"))
