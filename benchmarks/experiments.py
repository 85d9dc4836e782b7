"""Simulated answers to any protocol with [conditions], with a known effect in one of them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.inference.power import PERSON, PERSON_BY_METHOD, TEXT, TEXT_BY_METHOD
from benchmarks.simulation import intercept
from protocols import Phase, Protocol

LABELS = np.array(["negative", "positive"])
TIES, WORDS = 0.2, 12


@dataclass(frozen=True)
class Experiment:
    """`levels` gives, by (phase, question, condition), whatever differs from its default.

    That is an accuracy (0.7), a first option's or a first method's share (0.5), or the shift of a
    rating or a number in standard deviations (0). `follows` gives, by condition, how often a final
    answer takes the model's where the first answer differed; without it, that too is an accuracy.
    """

    protocol: Protocol
    texts: int
    raters: int
    levels: Mapping[tuple[str, str, str], float] = field(default_factory=dict)
    follows: Mapping[str, float] | None = None
    model_accuracy: float = 0.8
    text_by_condition: float = TEXT_BY_METHOD


class Trials(NamedTuple):
    """One phase's trials, as numbers. `arm` is the condition's place in the protocol."""

    person: np.ndarray
    text: np.ndarray
    arm: np.ndarray
    gold: np.ndarray
    predicted: np.ndarray
    said: dict[str, np.ndarray]
    """By question."""


def layout(e: Experiment, phase: Phase) -> np.ndarray:
    """Each list goes to `raters` people a condition. Within people, its blocks rotate."""
    protocol, arms = e.protocol, len(e.protocol.conditions)
    size, per_list = protocol.texts_per_sitting, e.raters * arms
    source = protocol.phase(phase.repeat) if phase.repeat else phase
    start = sum(p.items or 0 for p in protocol.phases[: protocol.phases.index(source)])
    slots = source.items or (arms if phase.per_block else 1)
    person, slot = np.indices((e.texts // size * per_list, slots)).reshape(2, -1)
    arm = (person + (slot * arms // slots if protocol.in_blocks else 0)) % arms
    text = (person // per_list * size + start + slot) * phase.has_text
    takes_part = np.array([name in protocol.conditions_of(phase) for name in protocol.conditions])
    return np.array([person, text, arm])[:, takes_part[arm]]


def simulate(e: Experiment, rng: np.random.Generator) -> dict[str, Trials]:
    """By phase. A text's and a person's effects on a question last from one phase to the next."""
    protocol, arms = e.protocol, len(e.protocol.conditions)
    people = e.texts // protocol.texts_per_sitting * e.raters * arms
    gold = rng.integers(2, size=e.texts)
    # Evenly spaced, as a stratified draw gives them.
    wrong = np.diff(np.floor(np.arange(e.texts + 1) * (1 - e.model_accuracy) + 1e-9)) > 0
    predicted = np.where(wrong, 1 - gold, gold)
    lasting = {
        name: (rng.normal(0, TEXT, e.texts), rng.normal(0, PERSON, people))
        for name in protocol.questions
    }
    phases = {}
    for phase in protocol.phases:
        person, text, arm = layout(e, phase)
        phases[phase.name] = trials = Trials(person, text, arm, gold[text], predicted[text], {})
        for name in phase.asked:
            effects = lasting[name][1][person]
            effects += rng.normal(0, PERSON_BY_METHOD, (people, arms))[person, arm]
            spreads = [PERSON, PERSON_BY_METHOD]
            if phase.has_text:
                effects += lasting[name][0][text]
                effects += rng.normal(0, e.text_by_condition, (e.texts, arms))[text, arm]
                spreads += [TEXT, e.text_by_condition]
            spread = float(np.linalg.norm(spreads))
            trials.said[name] = Draw(e, phase, name, trials, effects, spread, rng).answers()
    return phases


def answers(e: Experiment, rng: np.random.Generator) -> pd.DataFrame:
    """A whole answers.csv."""
    protocol, parts = e.protocol, []
    for phase, trials in zip(protocol.phases, simulate(e, rng).values(), strict=True):
        has_condition = phase.has_text or phase.per_block or not protocol.in_blocks
        shared = {
            "participant": np.char.add("p", trials.person.astype(str)),
            "condition": np.array(list(protocol.conditions))[trials.arm] if has_condition else "",
            "phase": phase.name,
        }
        if phase.has_text:
            shared["text_id"] = np.char.add("t", trials.text.astype(str))
            shared["gold_label"] = LABELS[trials.gold]
            shared["predicted_label"] = LABELS[trials.predicted]
        for name, said in trials.said.items():
            kind, part = protocol.questions[name].type, pd.DataFrame(shared | {"question": name})
            if kind == "words":
                part["top_words"] = json.dumps({"loo": [0, 1, 2], "random": [5, 8, 11]})
                said = np.array([json.dumps(sorted(words)) for words in said])
            parts.append(part.assign(answer=LABELS[said] if kind == "label" else said.astype(str)))
    return pd.concat(parts, ignore_index=True).assign(simulated=True)


@dataclass(frozen=True)
class Draw:
    """The answers to one question in one phase."""

    e: Experiment
    phase: Phase
    name: str
    trials: Trials
    effects: np.ndarray
    spread: float
    rng: np.random.Generator

    def levels(self, default: float) -> np.ndarray:
        keys = [(self.phase.name, self.name, c) for c in self.e.protocol.conditions]
        return np.array([self.e.levels.get(key, default) for key in keys])

    def happens(self, chances: np.ndarray) -> np.ndarray:
        means = np.array([intercept(chance, self.spread) for chance in chances])[self.trials.arm]
        return means + self.effects + self.rng.logistic(size=len(means)) > 0

    def standard(self) -> np.ndarray:
        noisy = self.effects + self.rng.normal(0, 1.7, len(self.effects))
        return noisy / np.hypot(self.spread, 1.7) + self.levels(0)[self.trials.arm]

    def answers(self) -> np.ndarray:
        """A label is its place in LABELS."""
        protocol, size = self.e.protocol, len(self.effects)
        gold, predicted, said = self.trials[3:]
        question, reliance = protocol.questions[self.name], protocol.analysis.reliance
        if self.e.follows is not None and reliance and self.name == reliance.final:
            chances = np.array([self.e.follows.get(name, 0.5) for name in protocol.conditions])
            return np.where(self.happens(chances), predicted, said[reliance.initial])
        if question.type == "label":
            key = predicted if question.key == "prediction" else gold
            return np.where(self.happens(self.levels(0.7)), key, 1 - key)
        if question.type == "choice":
            return np.where(self.happens(self.levels(0.5)), *list(question.options)[:2])
        if question.type == "side":
            pairs = np.array([c.methods for c in protocol.conditions.values()])
            chosen = pairs[self.trials.arm, 1 - self.happens(self.levels(0.5))]
            return np.where(self.rng.random(size) < TIES, "tie", chosen)
        if question.type == "scale":
            cuts = ndtri(np.arange(1, question.scale_points) / question.scale_points)
            return 1 + np.digitize(self.standard(), cuts)
        if question.type == "number":
            return (60 + 8 * self.standard()).round(2)
        if question.type == "words":
            # A careful person, or a clear text, marks more of the three telling words.
            telling = self.effects[:, None] + self.rng.logistic(size=(size, 3)) > 0
            marked = np.hstack([telling, self.rng.random((size, WORDS - 3)) < 0.15])
            return np.array([frozenset(np.flatnonzero(row).tolist()) for row in marked])
        return np.full(size, "Nothing to add.")
