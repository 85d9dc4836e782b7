import random
from collections import Counter

import pytest
from django.utils import timezone

from studyapp.models import Attempt, Sitting
from tests.studyapp.serving.test_crowds import at_once
from tests.studyapp.sittings.samples import THREE_CONDITIONS, advice


def taken(**among):
    counts = Counter(dict.fromkeys(THREE_CONDITIONS, 0))
    for sitting in Sitting.objects.filter(**among):
        counts[sitting.condition] += sitting.is_filled or sitting.held_until > timezone.now()
    return counts


@pytest.mark.full
def test_90_people_with_30_percent_dropping_out_fill_three_conditions_evenly(new_lab):
    lab = new_lab(protocol=advice(1), texts=3, design={"raters": 7}).publish()
    rng = random.Random(0)
    dropouts = set(rng.sample(range(89), 27))
    for number in range(90):
        before = taken()
        tab = lab.arrive(f"p{number}")
        assert before[Attempt.objects.latest("pk").sitting.condition] == min(before.values())
        if number not in dropouts:
            tab.finish()
        elif number % 2:
            tab.until("final").stop()
        if number % 5 == 4 or number > 75:
            lab.let_time_pass(minutes=31)
    counted = [
        row for row in lab.answers() if row["excluded"] == "false" and row["question"] == "final"
    ]
    assert list(Counter((row["condition"], row["text_id"]) for row in counted).values()) == [7] * 9
    assert lab.run("status").count("21 of 21 sittings") == 3


@pytest.mark.postgresql_too
def test_people_who_arrive_at_once_are_balanced_too(new_lab, database):
    lab = new_lab(protocol=advice(), design={"raters": 20}).publish().serve()
    at_once(lab.arrive, (f"p{number}" for number in range(30)))
    assert list(taken().values()) == [10] * 3


@pytest.mark.parametrize(("platform", "postings"), [("prolific", 1), ("mturk", 2)])
def test_a_posting_has_raters_times_conditions_places_and_is_balanced(new_lab, platform, postings):
    lab = new_lab(platform, protocol=advice(), texts=4, design={"raters": 2}).publish()
    assert f"12 places, in {postings} new" in lab.printed
    lab.complete("p1", "p2", "p3")
    among = {"list_number": Attempt.objects.first().sitting.list_number} if postings == 2 else {}
    assert list(taken(**among).values()) == [1] * 3


def test_one_sitting_a_person_unless_more_are_allowed_and_then_in_one_condition(new_lab):
    once = new_lab(protocol=advice(), texts=4).publish()
    assert "Do another" not in once.arrive("p1").finish().text
    lab = new_lab(protocol=advice(), texts=4, design={"sittings_per_person": 2}).publish()
    lab.arrive("p1").send().stop().follow("Do another").finish().follow("Do another").finish()
    assert len(set(Attempt.objects.values_list("sitting__condition"))) == 1


def test_a_late_finisher_fills_no_place_of_another_condition(new_lab):
    lab = new_lab(protocol=advice()).publish()
    late = lab.arrive("late").until("final")
    lab.let_time_pass(minutes=31)
    others = [lab.arrive(name).until("first") for name in ("p1", "p2", "p3")]
    same = Attempt.objects.get(participant__worker="late").sitting.holder.participant.worker
    next(tab for tab in others if not tab.entry.endswith(same)).stop()
    late.finish()
    assert not Sitting.objects.filter(is_filled=True).exists()


def test_the_instructions_and_example_are_those_of_the_persons_condition(new_lab):
    lab = new_lab(protocol=advice()).publish()
    for name in ("p1", "p2", "p3"):
        text = lab.arrive(name).send().text
        own = Attempt.objects.latest("pk").sitting.condition
        assert [c for c in THREE_CONDITIONS if THREE_CONDITIONS[c]["instructions"] in text] == [own]
        assert ("Blue words" in text, "program’s label" in text) == (
            own == "explained",
            own != "alone",
        )


def test_within_people_each_block_is_opened_by_its_instructions_and_ends_in_its_questions(new_lab):
    survey = {"name": "after", "per_block": True, "screens": [{"ask": ["ease"]}]}
    ease = {"prompt": "How easy?", "type": "scale", "ends": ["Hard", "Easy"]}
    lab = new_lab(protocol=advice(3, assign="within", after=[survey], ease=ease), texts=3).publish()
    tab, opened = lab.arrive("p1"), []
    while "step" in tab.hidden:
        if not tab.field:
            opened += [
                c for c, keys in THREE_CONDITIONS.items() if keys["instructions"] in tab.text
            ]
        tab.send()
    lab.complete("p2", "p3")
    rows = lab.answers()
    assert [(r["condition"], r["block"], r["question"]) for r in rows[:9]] == [
        (condition, str(block), question)
        for block, condition in enumerate(opened, start=1)
        for question in ("first", "final", "ease")
    ]
    finals = Counter((r["condition"], r["text_id"]) for r in rows if r["question"] == "final")
    assert list(finals.values()) == [1] * 9
