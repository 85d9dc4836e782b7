"""The control: highlights that know nothing of the model."""

import numpy as np

from explain.game import Scores, WordGame


def random_scores(
    game: WordGame, rng: np.random.Generator, important: int, uncertain: int
) -> Scores:
    """Give that many words a random positive score, that many a negative one, and the rest 0."""
    if important + uncertain > game.size:
        raise ValueError(
            f"counts: cannot show {important} + {uncertain} words of a text that has {game.size}"
        )
    signs = np.repeat([1, -1, 0], [important, uncertain, game.size - important - uncertain])
    return Scores(rng.permutation(signs) * rng.uniform(0.5, 1, game.size))
