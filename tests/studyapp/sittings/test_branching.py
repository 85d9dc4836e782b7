import json

import pytest

from studyapp.models import Attempt, Trial
from tests.studyapp.sittings.samples import LABEL, one_phase, with_columns

FIRST, FINAL = ({"show": ["text"], "ask": [name]} for name in ("first", "final"))
USED = {"prompt": "Have you used one?", "type": "choice", "options": ["yes", "no"]}
SCREENER = {"name": "screener", "screens": [{"ask": ["used"]}]}
IF_GLOOMY = {"when": {"answer:first": "gloomy"}}


def questions_in(lab):
    return [row["question"] for row in lab.answers()]


def test_a_screen_follows_the_answer_of_its_own_trial(new_lab, database):
    lab = new_lab(protocol=one_phase(FIRST, FINAL | IF_GLOOMY, items=3), texts=3).publish()
    tab = lab.arrive("p1").until("first").send("gloomy")
    assert (tab.field, tab.heading) == ("final", "Text 1 of 3")
    assert (tab.send().send("cheerful").field, tab.heading) == ("first", "Text 3 of 3")
    assert "finished 2 texts and earned $0.60" in tab.follow("Stop").text
    assert tab.follow("go back").send("cheerful").heading.startswith("Thank you")
    assert questions_in(lab) == ["first", "final", "first", "first"]
    assert list(Trial.objects.values_list("is_complete", flat=True)) == [True] * 3


def test_a_trial_can_begin_on_a_later_screen_chosen_by_a_column(new_lab):
    screens = FIRST | {"when": {"column:kind, rough": "hard"}}, FINAL
    records = with_columns(2, **{"kind, rough": ["hard", "easy"], "unused": ["x"]})
    lab = new_lab(protocol=one_phase(*screens), records=records).publish()
    lab.complete("p1")
    rows = lab.answers()
    assert sorted((row["column:kind, rough"], row["question"]) for row in rows) == [
        ("easy", "final"),
        ("hard", "final"),
        ("hard", "first"),
    ]
    assert list(rows[0])[-2:] == ["simulated", "column:kind, rough"]


def test_a_further_sitting_can_begin_with_an_unmet_screen(new_lab):
    screens = FIRST | {"when": {"column:kind": "hard"}}, FINAL
    records = with_columns(4, kind=["easy", "easy", "easy", "hard"])
    design = {"sittings_per_person": 4}
    lab = new_lab(protocol=one_phase(*screens, items=1), records=records, design=design).publish()
    tab = lab.arrive("p1").finish()
    for _ in range(3):
        tab.follow("Do another").finish()
    assert sorted(questions_in(lab)) == ["final"] * 4 + ["first"]


def test_a_skipped_phase_changes_the_count_of_texts_but_not_the_pay(new_lab):
    extra = {"name": "extra", "items": 2, "intro": "For users.", "screens": [FINAL]}
    before = [SCREENER, extra | {"when": {"answer:used": "yes"}}]
    protocol = one_phase(FIRST, before=before, used=USED)
    lab = new_lab(protocol=protocol, texts=4, design={"raters": 3}).publish()
    user, other, leaver = (lab.arrive(name).until("used") for name in ("p1", "p2", "p3"))
    assert "For users." in user.send("yes").text
    assert (user.send().heading, other.send("no").heading) == ("Text 1 of 4", "Text 1 of 2")
    assert "earned $1.20" in user.finish().text
    assert "earned $1.20" in other.finish().text
    assert "finished 1 text and earned $0.90" in leaver.send("no").send().follow("Stop").text
    assert questions_in(lab).count("final") == 2


def test_someone_who_meets_no_text_gets_the_whole_reward(new_lab):
    protocol = one_phase(FIRST | {"when": {"answer:used": "yes"}}, before=[SCREENER], used=USED)
    tab = new_lab(protocol=protocol).publish().arrive("p1").until("used").send("no")
    assert "earned $0.60" in tab.text


@pytest.mark.parametrize(("answer", "fields"), [("cooking", ["final"]), ("sport", [])])
def test_an_example_branches_too(new_lab, answer, fields):
    screens = [FIRST, FINAL | {"when": {"answer:first": "cooking"}}]
    example = {"name": "try", "example": True, "screens": screens}
    tab = new_lab(protocol=one_phase(FIRST, before=[example])).publish().arrive("p1")
    tab, met = tab.until("first").send(answer), []
    while tab.heading == "Practice":
        met.append(tab.field)
        tab.send()
    assert (met, tab.heading, Attempt.objects.get().example_answers) == (fields, "Text 1 of 2", {})


def test_a_screen_for_another_condition_is_not_counted_among_the_pages(new_lab):
    screens = [FINAL | {"when": {"condition": name}} for name in "ab"]
    lab = new_lab(protocol=one_phase(FIRST, *screens, conditions={"a": {}, "b": {}})).publish()
    for name in ("p1", "p2"):
        tab = lab.arrive(name).until("final")
        assert (tab.heading, tab.page.progress["max"]) == ("Text 1 of 2 · Question 2 of 2", "4")
        tab.finish()
    assert questions_in(lab) == ["first", "final"] * 4


def test_the_export_has_each_factor_the_advice_given_and_the_order_shown(new_lab):
    survey = {"name": "survey", "screens": [{"ask": ["used"]}]}
    screen = {"show": ["text", "prediction"], "ask": ["final"]}
    final = LABEL | {"shuffle": True}
    protocol = one_phase(screen, items=6, after=[survey], used=USED, final=final)
    del protocol["conditions"]
    protocol["factors"] = {
        "advice": {"assign": "trial", "levels": {"own": {}, "set": {"prediction": "column:told"}}},
        "tone": {"levels": {"dry": {}, "warm": {"instructions": "Welcome!"}}},
    }
    lab = new_lab(protocol=protocol, records=with_columns(6, told=["cheerful", ""])).publish()
    tab, shown = lab.arrive("p1").until("final"), []
    while tab.field == "final":
        advice = tab.page.select_one(".verdict dd").text
        shown.append((advice if advice in tab.options else "", list(tab.options)))
        tab.send()
    tab.finish()
    *rows, once = lab.answers()
    assert [(row["predicted_label"], json.loads(row["order"])) for row in rows] == shown
    assert len({row["order"] for row in rows}) == 2
    assert all(r["condition"] == f"{r['factor:advice']}.{r['factor:tone']}" for r in rows)
    assert (once["condition"], once["factor:advice"], once["order"]) == (
        once["factor:tone"],
        "",
        "",
    )
