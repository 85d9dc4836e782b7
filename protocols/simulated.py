"""How a simulated worker chooses: a test signal, not a model of people."""

import random
from dataclasses import dataclass

#: The chance that a mistake is to follow wrong advice, where there are other ways to be wrong.
LURED = 0.7


@dataclass(frozen=True)
class Habits:
    rng: random.Random
    #: The chance of giving the right answer.
    right_chance: float
    #: From -1 to 1: the planted effect on a question that has no right answer.
    lean: float
    #: Advice that the worker has been given. If it is wrong, it draws most of their mistakes.
    lure: str | None = None

    def along(self, low: float, high: float, usual: float = 0.5) -> float:
        """Draw a number about a share `usual` of the way from `low` to `high`, plus the lean."""
        share = min(max(self.rng.gauss(usual + self.lean, 0.22), 0), 1)
        return low + share * (high - low)

    def guess(self, right: str, options: list[str]) -> str:
        """Return `right` with the worker's chance of being right, and otherwise another option."""
        if self.rng.random() < self.right_chance:
            return right
        wrong = [option for option in options if option != right]
        if self.lure in wrong and len(wrong) > 1 and self.rng.random() < LURED:
            return str(self.lure)
        return self.rng.choice(wrong)
