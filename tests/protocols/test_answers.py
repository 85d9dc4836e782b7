import random
from statistics import mean

import numpy as np
import pytest

from protocols import (
    BadAnswer,
    builtin,
    confidence_rises,
    key_of,
    measures_of,
    read_answer,
    simulated_values,
)
from tests.protocols.samples import everything, record

QUESTIONS = everything().questions | builtin("uncertainty").questions
RECORDS = [record(method="ss"), record(method="loo")]


@pytest.mark.parametrize(
    ("name", "values", "stored"),
    [
        ("first", ["cheerful"], "cheerful"),
        ("sure", ["7"], "7"),
        ("used", ["end", "tone", "end"], '["tone", "end"]'),
        ("reason", ["10", "3"], "[3, 10]"),
        ("better", ["A"], "ss"),
        ("better", ["B"], "loo"),
        ("better", ["tie"], "tie"),
        ("stars", [" 3,5 "], "3.5"),
        ("stars", ["03.0"], "3"),
        ("age", ["４０"], "40"),
        ("age", ["100"], "100"),
        ("age", [" "], ""),
        ("age", [], ""),
        ("remarks", [" a\r\nb\0 "], "a\nb"),
        ("remarks", ["a\r\n" * 1000], "a\n" * 999 + "a"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_answer_is_stored_in_one_form(name, values, stored):
    assert read_answer(QUESTIONS[name], values, RECORDS) == stored


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("first", []),
        ("first", ["gloomy", "cheerful"]),
        ("sure", ["8"]),
        ("used", []),
        ("used", ["tone", "other"]),
        ("reason", ["12"]),
        ("reason", ["-1"]),
        ("better", ["ss"]),
        *(("stars", [typed]) for typed in ("nan", "inf", "1e0", "1,000", "0.9", "6", "2 3", "")),
        ("age", ["old"]),
        ("remarks", ["a" * 2001]),
    ],
)
def test_anything_else_is_refused_politely(name, values):
    with pytest.raises(BadAnswer, match=r"^Please "):
        read_answer(QUESTIONS[name], values, RECORDS)


def test_each_key():
    keys = {
        name: key_of(QUESTIONS[name], record()) for name in ("first", "q1", "q3", "stars", "q5")
    }
    assert keys == {"first": "gloomy", "q1": "cheerful", "q3": "yes", "stars": "2", "q5": None}
    assert key_of(QUESTIONS["q3"], record(confidence_after=0.73)) == "no"
    assert key_of(QUESTIONS["understood"], None) == "You"
    assert confidence_rises(np.array([0.5, 0.5]), np.array([0.6, 0.5])).tolist() == [True, False]


def test_each_questions_measures():
    names = ("first", "sure", "used", "better", "reason", "remarks")
    assert [" ".join(measures_of(QUESTIONS[name])) for name in names] == [
        *("accuracy", "mean", "share", "share preference", "overlap", ""),
    ]


def simulated(name, right_chance=0.7, lean=0.0):
    rng, question = random.Random(0), QUESTIONS[name]
    forms = (simulated_values(question, RECORDS, rng, right_chance, lean) for _ in range(1500))
    return [read_answer(question, values, RECORDS) for values in forms]


@pytest.mark.parametrize("name", QUESTIONS)
def test_simulated_answers_are_valid_and_varied(name):
    assert len(set(simulated(name))) > 1


@pytest.mark.parametrize("name", ["first", "q3", "stars", "understood"])
def test_simulated_workers_are_right_as_often_as_asked(name):
    right = simulated(name, right_chance=0.8).count(key_of(QUESTIONS[name], record()))
    assert right / 1500 == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sure", lambda answer: int(answer) / 6),
        ("age", lambda answer: float(answer) / 92),
        ("better", {"ss": 1, "loo": -1, "tie": 0}.get),
        ("reason", lambda answer: "3" in answer),
        ("q5", lambda answer: answer == "label"),
    ],
)
def test_a_lean_plants_an_effect_of_its_size(name, value):
    plain, leaning = (mean(map(value, filter(None, simulated(name, lean=by)))) for by in (0, 0.2))
    assert leaning - plain == pytest.approx(0.2, abs=0.06)
