"""How a simulated worker answers: imperfectly, and unlike the next one.

It is a test signal for the pipeline, not a model of people. Conditions differ only by `effects`.
"""

import random
from collections.abc import Mapping

from protocols import Protocol, simulated_form
from protocols.records import Records
from studyapp.sittings.steps import Step

BASE_ACCURACY = 0.65
#: Of getting a comprehension check right at one try.
UNDERSTANDING = 0.85
#: How far one person's, and one text's, chance of a right answer can lie from the base.
SPREAD = 0.1
CARELESS_SHARE = 0.05


class Person:
    def __init__(self, number: int, effects: Mapping[str, float], seed: int) -> None:
        self.number, self.effects, self.seed = number, effects, seed
        self.rng = rng = random.Random(f"{seed} person {number}")
        self.skill = rng.uniform(-SPREAD, SPREAD)
        self.generosity = rng.gauss(0, SPREAD)
        self.pace = rng.lognormvariate(0, 0.4)
        self.is_careless = rng.random() < CARELESS_SHARE

    def answer(
        self, protocol: Protocol, step: Step, name: str, field: str, records: Records
    ) -> dict[str, list[str]]:
        """Return the fields that this person sends, under `field`, for the question `name`."""
        question, effect = protocol.questions[name], self.effect(protocol, step, name, records)
        text = records[0]["text_id"] if records else ""
        ease = random.Random(f"{self.seed} text {text}").uniform(-SPREAD, SPREAD)
        chance = UNDERSTANDING if question.correct else BASE_ACCURACY + self.skill + ease + effect
        return simulated_form(question, field, records, self.rng, chance, effect + self.generosity)

    def effect(self, protocol: Protocol, step: Step, name: str, records: Records) -> float:
        reliance, gain = protocol.analysis.reliance, protocol.analysis.gain
        # These are the baselines, answered before the condition can have helped.
        if (reliance and name == reliance.initial) or (gain and step.trial.phase == gain.before):
            return 0
        if protocol.questions[name].compares_methods:
            first, second = (self.effects.get(record["method"], 0) for record in records)
            return (first - second) / 100
        return self.effects.get(step.trial.condition, 0) / 100

    def check(self, wanted: int) -> str:
        return str(self.rng.randint(1, 5) if self.is_careless else wanted)

    def seconds(self, typical: float) -> float:
        return round(typical * self.pace * self.rng.lognormvariate(0, 0.3), 2)
