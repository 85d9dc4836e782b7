"""Attention, as it is usually shown."""

from explain.classifiers.base import Internals
from explain.game import Scores, WordGame


def last_attention(game: WordGame, internals: Internals) -> Scores:
    """Score each word by the last layer's attention to it from the token that the head reads."""
    return Scores(internals.attention())
