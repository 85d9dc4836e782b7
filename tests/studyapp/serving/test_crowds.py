import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from studyapp.models import Answer, Attempt, Sitting
from tests.studyapp.tab import Tab

pytestmark = pytest.mark.usefixtures("database")


def at_once(act, things):
    things = list(things)
    gate = threading.Barrier(len(things))

    def wait_then_act(thing):
        gate.wait()
        return act(thing)

    with ThreadPoolExecutor(len(things)) as pool:
        return list(pool.map(wait_then_act, things))


@pytest.mark.postgresql_too
@pytest.mark.parametrize(
    ("people", "texts"), [(20, 3), pytest.param(200, 30, marks=pytest.mark.full)]
)
def test_a_crowd_fills_each_place_once_and_dropouts_are_replaced(new_lab, people, texts):
    lab, places = new_lab(texts=texts, design={"raters": 5}).publish().serve(), 5 * texts
    tabs = at_once(lab.arrive, (f"p{number}" for number in range(people)))
    assert Counter((tab.status, tab.heading) for tab in tabs) == {
        (200, "Why is the model unsure?"): places,
        (200, "All places are taken"): people - places,
    }
    assert Counter(Attempt.objects.values_list("sitting", flat=True)) == dict.fromkeys(
        Sitting.objects.values_list("pk", flat=True), 1
    )

    rng, dropouts = random.Random(0), 0
    while seated := [tab for tab in tabs if "step" in tab.hidden]:
        quitters = rng.sample(seated, int(0.3 * len(seated)))
        at_once(lambda tab, q=quitters: tab.until("q3") if tab in q else tab.finish(), seated)
        lab.let_time_pass(minutes=31)
        tabs = at_once(lab.arrive, (f"p{people + n}" for n in range(len(quitters) + 2)))
        people, dropouts = people + len(tabs), dropouts + len(quitters)
    rows = lab.exported()
    counted = Counter(row["text_id"] for row in rows if row["excluded"] == "false")
    assert list(counted.values()) == [5] * texts
    assert len(rows) == places + dropouts
    assert dropouts > 0.3 * places


@pytest.mark.postgresql_too
def test_one_persons_simultaneous_clicks_make_one_attempt_and_one_answer(new_lab):
    lab = new_lab(texts=8).publish().serve()
    tab, *_ = at_once(lab.arrive, ["p1"] * 8)
    assert Attempt.objects.count() == 1
    form = tab.until("q1").form()
    after = at_once(lambda _: Tab(over_http=True).open(tab.url, form), range(8))
    assert [(page.status, page.field) for page in after] == [(200, "q2")] * 8
    assert Answer.objects.count() == 1
