"""What a simulated worker puts in a form: a test signal, not a model of people."""

import random
from dataclasses import dataclass

from protocols.answers import Records, options_of
from protocols.keys import key_of
from protocols.numerals import as_typed, written
from protocols.question import Question

REMARKS = (
    "I went by the overall tone.",
    "Some were hard to call, so I guessed.",
    'I looked at words like "but",\nand at how each text ended.',
    "Nothing to add.",
)


@dataclass(frozen=True)
class Habits:
    rng: random.Random
    right_chance: float
    lean: float

    def along(self, low: float, high: float) -> float:
        share = min(max(self.rng.gauss(0.5 + self.lean, 0.22), 0), 1)
        return low + share * (high - low)

    def guess(self, right: str, options: list[str]) -> str:
        if self.rng.random() < self.right_chance:
            return right
        return self.rng.choice([option for option in options if option != right])


def pick_label(question: Question, records: Records, habits: Habits) -> list[str]:
    right = key_of(question, records[0]) or records[0]["gold_label"]
    return [habits.guess(right, records[0]["labels"])]


def pick_choice(question: Question, records: Records, habits: Habits) -> list[str]:
    options, rng = list(question.options), habits.rng
    if question.several:
        return [option for option in options if rng.random() < 0.4] or [rng.choice(options)]
    if right := key_of(question, records[0] if records else None):
        return [habits.guess(right, options)]
    leans_to_first = rng.random() < 1 / len(options) + habits.lean
    return [options[0] if leans_to_first else rng.choice(options[1:])]


def pick_point(question: Question, records: Records, habits: Habits) -> list[str]:
    if records and (right := key_of(question, records[0])):
        return [habits.guess(right, list(options_of(question, records)))]
    return [str(round(habits.along(1, question.scale_points)))]


def type_number(question: Question, records: Records, habits: Habits) -> list[str]:
    right = key_of(question, records[0]) if records else None
    if right and habits.rng.random() < habits.right_chance:
        return [as_typed(right)]
    low, high = question.min, question.max
    if low is None:
        low = 0 if high is None or high > 0 else high - 100
    if high is None:
        high = low + 100
    number = round(habits.along(low, high), 0 if high - low >= 10 else 3)
    return [as_typed(written(min(max(number, low), high)))]


def write_remark(question: Question, records: Records, habits: Habits) -> list[str]:
    return [habits.rng.choice(REMARKS)]


def mark_words(question: Question, records: Records, habits: Habits) -> list[str]:
    words, rng = list(options_of(question, records).values()), habits.rng
    places = range(len(words))
    # Without a method's words, people still need some words to agree on.
    telling = records[0]["important"] or sorted(places, key=lambda place: -len(words[place]))[:3]
    stray = min(1.5 / len(words), 0.3)
    marked = [p for p in places if rng.random() < (0.55 + habits.lean if p in telling else stray)]
    return [str(place) for place in marked or [rng.choice(places)]]


def pick_side(question: Question, records: Records, habits: Habits) -> list[str]:
    if habits.rng.random() < 0.2:
        return ["tie"]
    # Of the 80% who choose, so that A's share minus B's is the lean.
    return ["A" if habits.rng.random() < 0.5 + habits.lean / 1.6 else "B"]
