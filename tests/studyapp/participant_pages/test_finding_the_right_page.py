import time
from unittest.mock import patch

import pytest

from studyapp.models import Answer, Attempt, FrozenDesign
from tests.studyapp.tab import Tab


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_reload_a_second_tab_and_coming_back_land_on_the_same_page(new_lab, database, platform):
    lab = new_lab(platform).publish()
    tab = lab.arrive("p1").until("q3")
    assert tab.open(tab.url).field == "q3"
    assert Tab().open(tab.entry).field == "q3"
    lab.let_time_pass(days=3)
    assert Tab().open(tab.entry).field == "q3"
    tab.finish().hand_in()
    assert Tab().open(tab.entry).heading == tab.heading
    assert Attempt.objects.count() == 1


def test_back_or_a_double_click_cannot_change_a_saved_answer(new_lab, database):
    tab = new_lab().publish().arrive("p1").until("q1")
    first, second = tab.form("gloomy"), tab.form("cheerful")
    assert [tab.open(tab.url, form).field for form in (first, first, second)] == ["q2"] * 3
    tab.finish().open(tab.url, second)
    assert Answer.objects.get(question="q1").value == "gloomy"


def test_an_old_tab_is_told_what_was_dropped_and_a_double_click_is_not(new_lab):
    lab = new_lab(texts=4, design={"items_per_sitting": 2, "attention_checks": 1}).publish()
    tab = lab.arrive("p1")

    def is_told(form):
        return "was not saved" in tab.open(tab.url, form).text

    forms = {}
    while "step" in tab.hidden:
        forms[tab.field] = form = tab.form()
        assert [is_told(form), is_told(form)] == [False, False]
    assert is_told(forms["q2"] | {"q2": "3"})
    assert not is_told(forms["q2"])
    lab.let_time_pass(minutes=1)
    assert is_told(forms["check"])

    tab = lab.arrive("p2").until("q1")
    form = tab.form("gloomy")
    tab.send("cheerful")
    assert (is_told(form), tab.field) == (True, "q2")
    form = tab.form()
    tab.stop()
    assert is_told(form)


def test_a_forged_token_is_refused(new_lab):
    lab = new_lab().publish()
    mine, theirs = lab.arrive("p1").until("q1"), lab.arrive("p2").until("q1")
    my_key, their_key = Attempt.objects.order_by("pk").values_list("key", flat=True)
    for url in (mine.url.replace(my_key, their_key), f"{lab.url}/task/{their_key}/"):
        for form in (None, theirs.form()):
            assert Tab().open(url, form).status == 403
        assert Tab().open(url + "stop/", {}).heading == "This link is not valid"
    assert Answer.objects.count() == 0
    assert Attempt.objects.filter(ended_at=None).count() == 2


def test_an_expired_token_is_refused_and_the_entry_link_gives_a_new_one(new_lab):
    tab = new_lab().publish().arrive("p1").until("q2")
    with patch("time.time", return_value=time.time() + 15 * 86_400):
        assert (tab.send().status, tab.heading) == (403, "This link has expired")
        assert Tab().open(tab.entry).field == "q2"


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_the_completion_code_needs_finishing(new_lab, platform):
    lab = new_lab(platform, texts=4, design={"items_per_sitting": 2}).publish()
    code = FrozenDesign.objects.get().completion_code
    quitter, finisher = lab.arrive("p1").answer(1), lab.arrive("p2")
    assert code not in quitter.stop().html
    while "step" in finisher.hidden:
        assert code not in finisher.html
        finisher.send()
    assert code in finisher.html


@pytest.mark.parametrize("platform", ["prolific", "mturk"])
def test_knowing_someones_worker_id_does_not_open_their_attempt(new_lab, platform):
    lab = new_lab(platform, design={"raters": 2}).publish()
    theirs = lab.arrive("p1").until("q2")
    mine = lab.arrive("p2", theirs.posting)
    posing = Tab().open(mine.entry.replace(mine.worker.id, theirs.worker.id))
    assert "step" not in posing.hidden


def test_a_forged_submit_address_is_refused(new_lab):
    lab = new_lab("mturk").publish()
    worker = lab.worker("p1")
    entry = worker.accept(worker.available()[0])
    forged = entry.replace("127.0.0.1", "forged.example")
    assert Tab().open(forged).status == 400
    assert Tab().open(entry + "&turkSubmitTo=https://forged.example").status == 400
    assert Attempt.objects.count() == 0


def test_before_publish_the_pages_say_so(new_lab):
    tab = new_lab().arrive("p1")
    assert (tab.status, tab.heading) == (503, "This study is not open yet")
