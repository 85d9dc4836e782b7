from urllib.parse import urljoin

import pytest

from studyapp.models import Attempt
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab

QUESTION = "Do you want to take part as"


@pytest.fixture
def tab(new_lab):
    """Has begun under the id that the bare link gave it, which is its `own`."""
    lab = new_lab(design=FOUR_SITTINGS).publish()
    tab = Tab().open(f"{lab.url}/start/")
    tab.lab, tab.own = lab, tab.hidden["participant"]
    return tab.take_part().until("q2")


def offered(tab):
    return tab.open(tab.entry).hidden["participant"]


def test_a_slip_or_a_stray_tap_loses_nothing(tab):
    for query in ("typed=oops", "typed=%3C", "someone-else", "someone-else=%3C"):
        tab.open(f"{tab.entry}?{query}")
        assert offered(tab) == tab.own
    assert QUESTION not in tab.text
    other = tab.follow("someone else").hidden["participant"]
    assert tab.open(tab.url).hidden["participant"] == other != tab.own
    assert f"another ID, {tab.own}. {QUESTION} {other} instead?" in tab.text
    assert tab.follow("Keep the ID").take_part().field == "q2"
    assert Attempt.objects.count() == 1


def test_another_id_takes_over_only_once_someone_consents_under_it(tab):
    tab.open(f"{tab.entry}?typed=ann7").take_part()
    tab.open(urljoin(tab.url, "stop/"), {})
    assert offered(tab) == tab.own
    tab.open(f"{tab.entry}?typed=ann7").take_part().send()
    assert offered(tab) == "ann7"
    assert tab.own not in tab.html


def test_a_slip_that_is_someone_elses_id_is_asked_about(tab):
    tab.open(f"{tab.entry}?typed=ann8")
    tab.lab.arrive("ann8").until("q3")
    assert offered(tab) == tab.own
    assert QUESTION in tab.open(f"{tab.entry}?typed=Ann8").text
    assert "Nobody has taken part" not in tab.text
    assert offered(tab) == tab.own
    assert tab.open(f"{tab.entry}?typed=Ann8").take_part().field == "q3"
    assert offered(tab) == "ann8"


def test_a_form_drawn_before_the_id_was_in_use_still_asks(tab):
    assert QUESTION in tab.open(f"{tab.entry}?participant=ann7&replaces=").text
    assert Attempt.objects.count() == 1


def test_a_link_that_carries_an_id_sets_no_cookie(tab):
    for path in ("/start/?participant=ann7", "/?PROLIFIC_PID=bob8&STUDY_ID=1"):
        assert not Tab().open(tab.lab.url + path).finish().cookies
    tab.open(f"{tab.entry}?participant=ann7")
    assert offered(tab) == tab.own


def test_nor_does_one_that_carries_it_under_a_panels_own_name(tab):
    for query in ("id=123", "survey_code=9&utm_source=sona"):
        assert not Tab().open(f"{tab.entry}?{query}").take_part().until("q2").cookies
    page = tab.open(f"{tab.entry}?pid=7")
    assert tab.own not in page.html
    assert page.html.count('name="cookie" value="no"') == page.html.count('action="/start/"') == 2
    assert not Tab().open(f"{tab.entry}?cookie=no&typed={tab.own}").cookies


def test_a_link_that_a_social_site_has_tagged_is_still_bare(tab):
    assert tab.open(f"{tab.entry}?fbclid=x&utm_source=y").hidden["participant"] == tab.own
