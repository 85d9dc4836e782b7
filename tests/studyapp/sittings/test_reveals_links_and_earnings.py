from urllib.parse import urljoin, urlsplit

import pytest
from django.test import Client

from studyapp.models import Attempt
from tests.studyapp.sittings.samples import LABEL, one_phase, with_columns
from tests.studyapp.tab import Tab

ADDRESS = "https://example.org/why?a=1&b=2"
SCREEN = {"show": ["text"], "reveal": ["column:note"], "ask": ["first"]}


@pytest.fixture
def lab(new_lab):
    records = with_columns(2, note=[f"A secret, with [a source]({ADDRESS})."])
    protocol = one_phase(SCREEN) | {"markdown": ["note"]}
    return new_lab(protocol=protocol, records=records, design={"raters": 2}).publish()


def reveal(tab):
    return tab.open(tab.url, tab.form("cheerful") | {"reveal": "1"})


def click(url, href):
    parts = urlsplit(urljoin(url, href))
    return Client(HTTP_HOST=parts.netloc).get(f"{parts.path}?{parts.query}")


def test_a_reveal_keeps_the_input_and_holds_for_its_own_screen_in_every_tab(lab):
    tab = lab.arrive("p1").until("first")
    old_form = tab.hidden | {"reveal": "1"}
    assert "secret" not in tab.html
    assert ("secret" in reveal(tab).html, tab.status, tab.page.select(".error")) == (True, 200, [])
    assert tab.page.select_one("[checked]")["value"] == "cheerful"
    assert "secret" in Tab().open(tab.entry).html
    assert "secret" not in tab.send().open(tab.url, old_form).html
    assert "out of date" not in tab.text
    tab.finish()
    assert [row["revealed"] for row in lab.answers()] == ["true", "false"]


def test_a_click_counts_for_the_screen_that_has_the_link(lab):
    tab = reveal(lab.arrive("p1").until("first"))
    href = tab.page.select_one(".facts a")["href"]
    reply = click(tab.url, href)
    assert (reply["Location"], reply["Referrer-Policy"]) == (ADDRESS, "no-referrer")
    click(tab.url, href)
    assert click(tab.send().url, href)["Location"] == ADDRESS
    assert click(tab.finish().url, href)["Location"] == ADDRESS
    assert [row["clicks"] for row in lab.answers()] == ["2", "0"]


def test_a_link_leads_only_where_its_own_page_said(lab):
    tab, other = (reveal(lab.arrive(name).until("first")) for name in ("p1", "p2"))
    href = tab.page.select_one(".facts a")["href"]
    for wrong in (
        "link/",
        f"link/?to={ADDRESS}",
        href[:-3],
        other.page.select(".facts a")[0]["href"],
    ):
        assert click(tab.url, wrong).status_code == 404
    assert not Attempt.objects.filter(clicks__gt=0).exists()


def with_stakes(new_lab, **keys):
    screens = {"show": ["text"], "ask": ["final"], "time_limit": 60}, {"show": ["earnings"]}
    lab = new_lab(protocol=one_phase(*screens, items=4, final=LABEL | keys), texts=4).publish()
    return lab, lab.arrive("p1").until("final")


def earnings_after(lab, tab, answers):
    shown = []
    for answer in answers:
        lab.let_time_pass(seconds=0 if answer else 100)
        shown.append(tab.send(answer).page.select_one(".facts dd").text)
        tab.send()
    return shown


def test_the_floor_under_penalties_applies_to_the_sum(new_lab, database):
    lab, tab = with_stakes(new_lab, bonus="0.05", penalty="0.02")
    assert "takes $0.02 off your bonus" in tab.text
    assert "told your bonus at the end" not in tab.text
    shown = earnings_after(lab, tab, ["cheerful", "gloomy", None, "cheerful"])
    assert shown == ["$0.00", "$0.03", "$0.03", "$0.01"]
    assert "earned $1.21" in tab.text


def test_a_step_is_reached_only_out_of_all_the_texts(new_lab):
    lab, tab = with_stakes(new_lab, bonus_steps={"50%": "0.10", "100%": "0.50"})
    assert [rule.text for rule in tab.page.select(".rules")[-1].select("li")] == [
        "If at least 50% of your answers to “Which label?” are right, you earn a bonus of $0.10.",
        "If all your answers to “Which label?” are right, you earn a bonus of $0.50.",
        "Only the highest share that you reach is paid.",
        "A missing answer does not count as right.",
    ]
    shown = earnings_after(lab, tab, ["gloomy", "gloomy", None, "gloomy"])
    assert shown == ["$0.00", "$0.10", "$0.10", "$0.10"]


def test_a_step_leaves_out_the_trials_that_a_branch_skipped(new_lab):
    final = {"when": {"answer:first": "gloomy"}, "show": ["text"], "ask": ["final"]}
    stakes = LABEL | {"bonus_steps": {"100%": "0.50"}}
    protocol = one_phase({"show": ["text"], "ask": ["first"]}, final, final=stakes)
    tab = new_lab(protocol=protocol).publish().arrive("p1").until("first")
    assert "earned $1.10" in tab.send("gloomy").send("gloomy").send("cheerful").text
