"""Integrated gradients (Sundararajan, Taly and Yan, 2017)."""

from explain.classifiers.base import Internals
from explain.game import Scores, WordGame

FIRST_STEPS = 16
TOLERANCE = 0.01


def integrated_gradients(game: WordGame, internals: Internals, max_steps: int) -> Scores:
    """Double the steps until the scores sum to the change in confidence from the baseline."""
    change = game.confidence - internals.baseline_confidence()
    steps = min(FIRST_STEPS, max_steps)
    while True:
        scores = internals.attribute(
            "IntegratedGradients", baselines=internals.baseline, n_steps=steps
        )
        gap = float(scores.sum() - change)
        if abs(gap) <= TOLERANCE:
            return Scores(scores, facts={"steps": steps, "gap": gap})
        if steps == max_steps:
            warning = (
                f"ig has not converged: after {steps} steps, its scores miss the change in "
                f"confidence by {abs(gap):.2g}; raise max_steps"
            )
            return Scores(scores, facts={"steps": steps, "gap": gap, "warning": warning})
        steps = min(2 * steps, max_steps)
