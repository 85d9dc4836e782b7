import pytest

from tests.studyapp.sittings.samples import advice

RIGHT, WRONG = "gloomy", "cheerful"


def answer(tab, *finals):
    for final in finals:
        tab.until("final").send(final)
    return tab


@pytest.mark.parametrize("platform", ["prolific", "mturk"])
def test_the_rule_is_told_first_and_the_amount_last_and_it_is_paid_once(new_lab, platform):
    lab = new_lab(platform, protocol=advice(3), texts=3, pay={"bonus": "0.20"}).publish()
    tab = lab.arrive("p1")
    assert "Each right answer to “And finally?” earns a bonus of $0.05" in tab.send().text
    assert "earned $1.20. Of that, $0.10 is your bonus" in answer(tab, RIGHT, WRONG, RIGHT).text
    tab.hand_in()
    for _ in range(2):
        lab.run("pay", "--yes")
    assert [payment[1:] for payment in lab.payments()] == [("bonus", 30), ("reward", 90)]
    assert f"${lab.charged / 100:.2f} of" in lab.run("status")


def test_the_budget_reserves_the_largest_bonus(new_lab):
    lab = new_lab(protocol=advice(), pay={"budget": "2.09"})
    assert "costs $2.10" in lab.fails("publish", "--yes")


def test_practice_is_paid_but_earns_no_bonus(new_lab):
    screens = [{"show": ["text"], "ask": ["final"]}]
    practice = {"name": "practice", "items": 1, "scored": False, "screens": screens}
    tab = new_lab(protocol=advice(1, before=[practice])).publish().arrive("p1")
    assert "except in practice" in tab.send().text
    assert "earned $0.65" in answer(tab, RIGHT, RIGHT).text


def test_a_stopper_gets_their_share_and_the_stop_page_gives_no_key_away(new_lab):
    lab = new_lab(protocol=advice(4), texts=4, pay={"per_sitting": "2"}).publish()
    right, wrong = (answer(lab.arrive(final), final).follow("Stop") for final in (RIGHT, WRONG))
    assert right.html == wrong.html
    assert "earned $0.55" in right.open(right.url, {}).text
    lab.let_time_pass(hours=1)
    assert "2 sittings: $1.05" in lab.run("pay")


def test_everyone_who_finishes_gets_the_pay_of_the_longest_condition(new_lab):
    extra = {
        "name": "more",
        "repeat": "main",
        "conditions": ["explained"],
        "screens": [{"show": ["text"]}],
    }
    lab = new_lab(protocol=advice(bonus=0, after=[extra])).publish()
    assert all("earned $1.20" in tab.text for tab in lab.complete("p1", "p2", "p3"))
