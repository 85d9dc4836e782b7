"""How a simulated worker answers: imperfectly, and unlike the next one.

It is a test signal for the pipeline, not a model of people. Conditions differ only by `effects`,
and by the time that a `wait` takes.
"""

import json
import random
from collections.abc import Mapping

from protocols import Protocol, Screen, read_form, simulated_form
from protocols.answers import is_right
from protocols.limits import SHARED_POINTS
from protocols.records import Records
from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.rehearsal.effects import is_reached, names_of, weighs_advice
from studyapp.sittings.steps import Step

BASE_ACCURACY = 0.65
#: Of getting a comprehension check right at one try.
UNDERSTANDING = 0.85
#: How far one person's, and one text's, chance of a right answer can lie from the base.
SPREAD = 0.1
CARELESS_SHARE = 0.05
#: The usual confidence, as a share of its range, and its gap between right and wrong answers.
CONFIDENCE, CONFIDENCE_GAP = 0.7, 0.15
WEIGHT_ON_ADVICE = 0.4
#: The usual chances of pressing a reveal button, following a link, and running out of time.
REVEALING, CLICKING, LAPSING = 0.55, 0.25, 0.03

Fields = dict[str, list[str]]


class Person:
    def __init__(self, number: int, effects: Mapping[str, float], seed: int) -> None:
        self.number, self.effects, self.seed = number, effects, seed
        self.rng = rng = random.Random(f"{seed} person {number}")
        self.skill = rng.uniform(-SPREAD, SPREAD)
        self.generosity = rng.gauss(0, SPREAD)
        self.pace = rng.lognormvariate(0, 0.4)
        self.is_careless = rng.random() < CARELESS_SHARE
        self.curiosity = random.Random(f"{seed} curiosity {number}").uniform(0.4, 1.6)
        #: By trial and question, the answer as it is stored.
        self.said: dict[tuple[PlannedTrial, str | None], str] = {}

    def answer(
        self, protocol: Protocol, step: Step, name: str, field: str, records: Records
    ) -> Fields:
        """Return the fields that this person sends, under `field`, for the question `name`."""
        question, effect = protocol.questions[name], self.effect(protocol, step, name, records)
        reliance, advice = protocol.analysis.reliance, None
        if reliance and name == reliance.final:
            advice = records[0]["predicted_label"]
        before = self.said.get((step.trial, reliance.initial)) if reliance else None
        if before and weighs_advice(protocol, name):
            points = self.towards(advice, json.loads(before), effect)
            form = {f"{field}.{label}": [str(number)] for label, number in points.items()}
        else:
            chance, lean = self.chance(protocol, step, name, records), effect + self.generosity
            form = simulated_form(question, field, records, self.rng, chance, lean, lure=advice)
        if question.key or question.gives_shares:
            self.said[step.trial, name] = read_form(question, form, field, records)
        return form

    def chance(self, protocol: Protocol, step: Step, name: str, records: Records) -> float:
        """Return the chance of a right answer or, for a confidence, the chance that is felt."""
        question = protocol.questions[name]
        if question.correct:
            return UNDERSTANDING
        if about := question.confidence_in:
            said = self.said.get((step.trial, about), "")
            was_right = is_right(protocol.questions[about], said, records[0] if records else None)
            if was_right is None:
                return CONFIDENCE
            surprise = was_right - self.chance(protocol, step, about, records)
            return CONFIDENCE + CONFIDENCE_GAP * surprise
        text = records[0]["text_id"] if records else ""
        ease = random.Random(f"{self.seed} text {text}").uniform(-SPREAD, SPREAD)
        return BASE_ACCURACY + self.skill + ease + self.effect(protocol, step, name, records)

    def towards(
        self, advice: str | None, before: Mapping[str, float], effect: float
    ) -> dict[str, int]:
        """Return each label's points, after moving some from the other labels to the advice."""
        weight = self.rng.gauss(WEIGHT_ON_ADVICE + self.generosity + effect, 0.15)
        kept = 1 - min(max(weight, 0), 1) if advice else 1
        points = {label: round(SHARED_POINTS * share * kept) for label, share in before.items()}
        if advice:
            points[advice] += SHARED_POINTS - sum(points.values())
        return points

    def effect(self, protocol: Protocol, step: Step, name: str, records: Records) -> float:
        if not is_reached(protocol, step.trial.phase, name):
            return 0
        if protocol.questions[name].compares_methods:
            first, second = (self.effects.get(record["method"], 0) for record in records)
            return (first - second) / 100
        names = names_of(protocol, step.trial.condition)
        return sum(points for own, points in self.effects.items() if own in names) / 100

    def check(self, wanted: int) -> str:
        return str(self.rng.randint(1, 5) if self.is_careless else wanted)

    def reveals(self) -> bool:
        return self.rng.random() < REVEALING * self.curiosity

    def clicks(self) -> bool:
        return self.rng.random() < CLICKING * self.curiosity

    def seconds(self, typical: float) -> float:
        return round(typical * self.pace * self.rng.lognormvariate(0, 0.3), 2)

    def seconds_by_the_clock(self, screen: Screen, typical: float) -> float:
        """Return the time on a timed screen: past its wait, and its whole limit after a lapse."""
        wait, limit = screen.wait or 0, screen.time_limit
        if limit and self.rng.random() < LAPSING:
            return limit
        beyond = max(self.seconds(typical) - wait, self.seconds(1))
        # People hurry as a limit nears. The last second is left for the rehearsal's own requests.
        return round(wait + min(beyond, max(limit - wait - 1, 0) * 0.9 if limit else beyond), 2)
