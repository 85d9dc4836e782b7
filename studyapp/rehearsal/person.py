"""How a simulated worker answers: imperfectly, and unlike the next one.

It is a test signal for the pipeline, not a model of people. Methods differ only by `effects`.
"""

import random
from collections.abc import Mapping
from typing import Any

BASE_ACCURACY = 0.65
#: How far one person's, and one text's, chance of a right answer can lie from the base.
SPREAD = 0.1
CARELESS_SHARE = 0.05


class Person:
    def __init__(self, number: int, effects: Mapping[str, float], seed: int) -> None:
        self.number, self.effects, self.seed = number, effects, seed
        self.rng = rng = random.Random(f"{seed} person {number}")
        self.skill = rng.uniform(-SPREAD, SPREAD)
        self.generosity = rng.gauss(0, 0.5)
        self.preference = [rng.expovariate(1) for _ in range(3)]
        self.pace = rng.lognormvariate(0, 0.4)
        self.is_careless = rng.random() < CARELESS_SHARE

    def answer(self, question: str, record: Mapping[str, Any]) -> str:
        rng, change = self.rng, record["confidence_after"] - record["confidence"]
        if question == "q1":
            return self.guess(record, record["predicted_label"], record["labels"])
        if question == "q2":
            return str(within(1, 5, rng.gauss(3.4 + self.generosity, 1)))
        if question == "q3":
            return self.guess(record, "yes" if change > 0 else "no", ["yes", "no"])
        if question == "q4":
            return str(within(1, 3, rng.gauss(1.5 + 4 * abs(change), 0.7)))
        return rng.choices(["label", "uncertainty", "both"], self.preference)[0]

    def guess(self, record: Mapping[str, Any], right: str, options: list[str]) -> str:
        ease = random.Random(f"{self.seed} text {record['text_id']}").uniform(-SPREAD, SPREAD)
        chance = BASE_ACCURACY + self.skill + ease + self.effects.get(record["method"], 0) / 100
        if self.rng.random() < chance:
            return right
        return self.rng.choice([option for option in options if option != right])

    def check(self, wanted: int) -> str:
        return str(self.rng.randint(1, 5) if self.is_careless else wanted)

    def seconds(self, typical: float) -> float:
        return round(typical * self.pace * self.rng.lognormvariate(0, 0.3), 2)


def within(low: int, high: int, value: float) -> int:
    return min(max(round(value), low), high)
