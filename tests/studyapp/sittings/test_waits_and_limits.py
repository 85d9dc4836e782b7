from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from studyapp.models import Attempt, Sitting
from tests.studyapp.sittings.samples import one_phase
from tests.studyapp.tab import Tab

FIRST = {"show": ["text"], "ask": ["first"]}
AGE = {"prompt": "How old are you?", "type": "number", "min": 18}
QUIZ = {"prompt": "What now?", "type": "choice", "options": ["sing", "label"], "correct": "label"}
TOLD = "Time ran out on the previous page"


def at_first_screen(new_lab, **keys):
    screen = {"show": ["text"], "reveal": ["prediction"], "ask": ["first", "age"]} | keys
    lab = new_lab(protocol=one_phase(screen, age=AGE)).publish()
    return lab, lab.arrive("p1").until("first")


def come_back_in_every_way(tab):
    Client(HTTP_HOST="localhost").head(urlsplit(tab.url).path)
    Tab().open(tab.entry)
    tab.open(tab.url).follow("Stop").follow("go back")
    tab.open(tab.url, tab.hidden | {"reveal": "1"})


def stored(lab):
    return [(row["answer"], row["timed_out"]) for row in lab.answers()]


def test_an_early_form_comes_back_with_its_input_and_nothing_moves_the_wait(new_lab, database):
    lab, tab = at_first_screen(new_lab, wait=60)
    assert "You can go on 60 seconds after this page first appeared." in tab.text
    lab.let_time_pass(seconds=45)
    come_back_in_every_way(tab)
    assert "too soon" in tab.send("cheerful").text
    assert (tab.status, tab.page.select_one("[checked]")["value"]) == (400, "cheerful")
    assert tab.page.select_one("[name=age]")["value"] == "20"
    lab.let_time_pass(seconds=15)
    assert tab.send().heading == "Text 2 of 2"
    assert "too soon" in tab.send().text


def test_a_clock_starts_only_when_its_screen_is_sent(new_lab):
    lab = new_lab(protocol=one_phase(FIRST | {"wait": 60})).publish()
    tab = lab.arrive("p1")
    while "What you will do" not in tab.heading:
        tab.send()
    Client(HTTP_HOST="localhost").post(urlsplit(tab.url).path, tab.hidden)
    lab.let_time_pass(minutes=5)
    assert "too soon" in tab.open(tab.url, {"step": "0", "first": "gloomy"}).text


@pytest.mark.parametrize(
    ("more_seconds", "age", "expected"),
    [
        (15, "20", [("gloomy", "false"), ("20", "false")]),
        (15, "", [("gloomy", "true"), ("", "true")]),
        (21, "20", [("", "true"), ("", "true")]),
    ],
)
def test_at_the_limit_a_form_counts_as_it_is_and_later_not_at_all(
    new_lab, more_seconds, age, expected
):
    lab, tab = at_first_screen(new_lab, time_limit=60)
    lab.let_time_pass(seconds=45)
    come_back_in_every_way(tab)
    form = tab.form("gloomy") | {"age": age}
    lab.let_time_pass(seconds=more_seconds)
    assert tab.open(tab.url, form).heading == "Text 2 of 2"
    assert (TOLD in tab.text) == (expected[0][1] == "true")
    assert stored(lab) == expected
    assert TOLD not in tab.send().text


def test_a_screen_is_not_sent_again_after_its_limit(new_lab, database):
    lab, tab = at_first_screen(new_lab, time_limit=60)
    blank = tab.hidden
    lab.let_time_pass(minutes=10)
    assert (tab.open(tab.url).heading, TOLD in tab.text) == ("Text 2 of 2", True)
    assert "out of date" not in tab.open(tab.url, blank).text
    lab.let_time_pass(minutes=2)
    assert TOLD in tab.open(tab.url, tab.hidden | {"reveal": "1"}).text
    assert "earned $0.60" in tab.text
    assert stored(lab) == [("", "true")] * 4


@pytest.mark.parametrize("first_try", [None, "sing"])
def test_a_comprehension_check_that_times_out_is_failed_once(new_lab, first_try):
    quiz = {"name": "quiz", "screens": [{"ask": ["task"], "time_limit": 60}]}
    lab = new_lab(protocol=one_phase(FIRST, before=[quiz], task=QUIZ)).publish()
    tab = lab.arrive("p1").until("task")
    lab.let_time_pass(seconds=40)
    if first_try:
        assert "try once more" in tab.send(first_try).text
    lab.let_time_pass(seconds=40)
    assert tab.send("label").field == "first"
    assert (Attempt.objects.get().comprehension_failed, stored(lab)) == (1, [("", "true")])


def test_a_place_is_held_through_a_wait_that_is_longer_than_the_lease(new_lab):
    lab = new_lab(protocol=one_phase(FIRST | {"wait": 3600}), design={"lease_minutes": 300})
    lab.publish()
    tab = lab.arrive("p1").until("first")
    lab.let_time_pass(minutes=140)
    tab.send()
    lab.let_time_pass(minutes=60 + 140)
    assert Sitting.objects.get().held_until > timezone.now()


def test_each_group_is_told_only_of_its_own_waits_and_limits(new_lab):
    screens = [
        FIRST | {"when": {"condition": "slow"}, "wait": 10},
        FIRST | {"when": {"condition": "fast"}, "time_limit": 20},
    ]
    lab = new_lab(protocol=one_phase(*screens, conditions={"slow": {}, "fast": {}})).publish()
    assert "second" not in Tab().open(f"{lab.url}/start/").text.replace("secondguess", "")
    for name in ("p1", "p2"):
        text = lab.arrive(name).send().text
        is_slow = Attempt.objects.latest("pk").sitting.condition == "slow"
        told = "must wait 10 seconds" in text, "time limit of 20 seconds" in text
        assert told == (is_slow, not is_slow)
