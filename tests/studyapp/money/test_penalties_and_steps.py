import random
from fractions import Fraction

import pytest

from protocols import protocol_from
from protocols.bonuses import earned
from studyapp.design.published import find_published
from studyapp.models import Attempt
from studyapp.money import budget
from tests.studyapp.sittings.samples import LABEL

RIGHT, WRONG = "gloomy", "cheerful"
TEXT = {"gold_label": RIGHT}


def written(cents):
    return f"{cents / 100:.2f}"


def quiz(items, bonus=0, penalty=0, steps=(), **keys):
    pay = {"bonus": written(bonus), "penalty": written(penalty)}
    pay["bonus_steps"] = {f"{percent}%": written(cents) for percent, cents in steps}
    screens = [{"show": ["text"], "ask": ["final"]}]
    return {
        "conditions": {"short": {}, "long": {}},
        "phases": [{"name": "main", "items": items, "screens": screens}],
        "questions": {"final": LABEL | pay | {"optional": True}},
    } | keys


def drawn_rules(rng):
    count = rng.randint(0, 2)
    percents, amounts = rng.sample([25, 50, 67, 75, 100], count), rng.sample(range(1, 40), count)
    steps = list(zip(sorted(percents), sorted(amounts), strict=True))
    return rng.choice([3, 5] if not steps else [0, 5]), rng.choice([0, 2, 7]), steps


def recount(answers, items, bonus, penalty, steps):
    """Work out the bonus as a participant would, from the rules in their instructions."""
    total = bonus * answers.count(RIGHT) - penalty * answers.count(WRONG)
    for percent, cents in reversed(steps):
        if Fraction(answers.count(RIGHT), items) >= Fraction(percent, 100):
            return max(total + cents, 0)
    return max(total, 0)


def scored(answers, name="final"):
    return [(name, answer, TEXT) for answer in answers]


def test_the_bonus_equals_a_plain_recount_wherever_one_stops():
    rng = random.Random(0)
    for _ in range(150):
        items, rules = rng.randint(1, 8), drawn_rules(rng)
        protocol = protocol_from(quiz(items, *rules))
        answers = rng.choices([RIGHT, WRONG, ""], [4, 2, 1], k=items)
        assert protocol.largest_bonus == recount([RIGHT] * items, items, *rules)
        for done in range(items + 1):
            so_far, expected = scored(answers[:done]), recount(answers[:done], items, *rules)
            assert earned(protocol, so_far, ["final"] * (items - done)) == expected
            assert earned(protocol, so_far) == expected <= protocol.largest_bonus


def test_the_floor_applies_once_to_the_sum_over_all_questions():
    table = quiz(2, bonus=5)
    table["questions"]["first"] = LABEL | {"penalty": "0.03"}
    table["phases"][0]["screens"][0]["ask"].append("first")
    protocol, losses = protocol_from(table), scored([WRONG, WRONG], "first")
    assert earned(protocol, losses + scored([RIGHT, RIGHT]), ()) == 4
    assert earned(protocol, losses + scored([RIGHT, WRONG]), ()) == 0


@pytest.mark.parametrize(("also_when", "largest"), [(WRONG, 2 * 7), ([RIGHT, WRONG], 2 * 12)])
def test_the_largest_bonus_counts_only_branches_that_one_trial_can_meet(also_when, largest):
    table = quiz(2, bonus=5)
    table["questions"] |= {"first": LABEL, "other": LABEL | {"bonus": "0.07"}}
    table["phases"][0]["screens"] = [
        {"show": ["text"], "ask": ["first"]},
        {"when": {"answer:first": RIGHT}, "ask": ["final"]},
        {"when": {"answer:first": also_when}, "ask": ["other"]},
    ]
    assert protocol_from(table).largest_bonus == largest


def test_a_step_is_a_share_of_the_persons_own_sitting(new_lab):
    table = quiz(2, steps=[(100, 40)])
    again = {"name": "again", "repeat": "main", "conditions": ["long"]}
    table["phases"].append(again | {"screens": table["phases"][0]["screens"]})
    lab = new_lab(protocol=table).publish()
    lab.complete("p1", "p2")
    bonuses = Attempt.objects.values_list("items_done", "answer_bonus")
    assert sorted(bonuses) == [(2, 40), (4, 40)]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, 9))]
)
def test_finishers_and_stoppers_are_paid_the_recount_within_the_budget(new_lab, seed):
    rng = random.Random(seed)
    rules = drawn_rules(rng) if seed else (5, 7, [(50, 10), (100, 30)])
    pay = {"per_sitting": "2", "bonus": "0.20"}
    lab = new_lab("prolific", protocol=quiz(4, *rules), texts=4, design={"raters": 3}, pay=pay)
    lab.publish()
    terms = find_published().terms
    assert terms.cost.pay == 6 * (220 + recount([RIGHT] * 4, 4, *rules))
    people = [[RIGHT], [WRONG] * 4, [RIGHT] * 4]
    people += [rng.choices([RIGHT, WRONG, ""], [4, 2, 1], k=rng.randint(2, 4)) for _ in range(3)]
    expected = {}
    for number, answers in enumerate(people):
        tab = lab.arrive(f"p{number}")
        for answer in answers:
            tab.until("final").open(tab.url, tab.hidden | {"final": answer})
        if len(answers) == 4:
            tab.hand_in()
        else:
            tab.stop().worker.give_back(tab.posting)
        reward = 220 if len(answers) == 4 else 50 * len(answers)
        expected[tab.worker.id] = reward + recount(answers, 4, *rules)
    projected = budget.projected_cost(terms)
    for _ in range(2):
        lab.run("pay", "--yes")
    paid = dict.fromkeys(expected, 0)
    for worker, _, amount in lab.payments():
        paid[worker] += amount
    assert paid == expected
    assert lab.charged == budget.spent() <= projected
