"""Leave-one-out."""

import numpy as np

from explain.game import Scores, WordGame


def leave_one_out(game: WordGame) -> Scores:
    """Score each word by the confidence lost when it alone is deleted."""
    without_each = ~np.eye(game.size, dtype=bool)
    return Scores(game.confidence - game.values(without_each))
