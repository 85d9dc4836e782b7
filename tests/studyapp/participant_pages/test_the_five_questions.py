import re

import pytest

from studyapp.models import Answer
from studyapp.participant_pages.blocks import percent
from tests.studyapp.made_up import record, records


def marks(tab):
    return [(mark["class"][0], mark.text) for mark in tab.page.select("mark")]


def test_each_page_shows_its_own_facts_and_no_later_ones(new_lab, database):
    text = "Honestly a warm cast but a dull plot."
    tab = new_lab(records=[record(text, model="secretmodel")]).publish().arrive("p1").until("q1")
    pages = []
    for _ in range(5):
        verdict = [dd.text for dd in tab.page.select("dd")]
        pages.append((tab.field, list(tab.options), marks(tab), verdict))
        assert tab.passage == text
        assert ("73%" in tab.html) == (tab.field not in ("q1", "q2"))
        for secret in ("secretmodel", "loo", "88", "reviews"):
            assert not re.search(rf"\b{secret}\b", tab.html)
        assert "Set-Cookie" not in tab.headers
        tab.send()
    blue, green = ("important", "warm"), ("uncertain", "plot.")
    assert pages == [
        ("q1", ["gloomy", "cheerful"], [blue], []),
        ("q2", ["1", "2", "3", "4", "5"], [blue], ["gloomy"]),
        ("q3", ["yes", "no"], [green], ["gloomy", "73%"]),
        ("q4", ["1", "2", "3"], [green], ["gloomy", "73%"]),
        ("q5", ["label", "uncertainty", "both"], [blue, green], ["gloomy", "73%"]),
    ]


def test_q1_is_the_same_page_whatever_the_key(new_lab):
    text = "Honestly a warm cast but a dull plot."
    first, second = (
        new_lab(records=[record(text, number=number)]).publish().arrive("p1").until("q1").html
        for number in (0, 5)
    )
    assert first == second


@pytest.mark.postgresql_too
def test_answers_are_exported_as_given_under_a_pseudonym(new_lab, database):
    lab = new_lab(texts=1).publish()
    tab = lab.arrive("person@example.org").until("q1")
    for answer in ("cheerful", "4", "no", "2", "both"):
        lab.let_time_pass(seconds=7)
        tab.send(answer)
    (row,) = lab.exported()
    assert [row[f"q{n}"] for n in range(1, 6)] == ["cheerful", "4", "no", "2", "both"]
    assert 7 <= float(row["seconds_q3"]) < 30
    assert (row["excluded"], row["simulated"], row["confidence_after"]) == (
        "false",
        "false",
        "0.88",
    )
    assert "example.org" not in (lab.folder / "annotations.csv").read_text()


@pytest.mark.parametrize("answer", [[], ["neutral"], ["gloomy", "cheerful"], ["\0"], [""]])
def test_an_answer_outside_the_options_changes_nothing(new_lab, answer):
    tab = new_lab().publish().arrive("p1").until("q1")
    tab.open(tab.url, tab.hidden | {"q1": answer})
    assert (tab.status, tab.field, Answer.objects.count()) == (400, "q1", 0)
    assert "choose one of the answers" in tab.text


def test_a_later_question_cannot_be_answered_early(new_lab):
    tab = new_lab().publish().arrive("p1").until("q1")
    tab.open(tab.url, {"step": "4", "q5": "both"})
    assert (tab.field, Answer.objects.count()) == ("q1", 0)


def test_markup_and_other_scripts_show_as_typed(new_lab):
    text = '<script>alert(1)</script> 👩‍👩‍👧 שלום &amp; {{ 7*7 }} é "><b>x</b>'
    lab = new_lab(records=[record(text)], study={"title": "<i>Title</i>"})
    (lab.folder / "consent.md").write_text("<script>x</script> [a](javascript:alert(1))")
    tab = lab.publish().arrive("p1")
    assert (tab.heading, tab.page.select("script, i, [href^=javascript]")) == ("<i>Title</i>", [])
    assert tab.until("q5").passage == text
    assert marks(tab) == [("important", "שלום"), ("uncertain", '"><b>x</b>')]
    lab.run("preview")
    assert (lab.folder / "preview.html").read_text().count("<script") == 1


def test_nobody_sees_a_text_twice_under_any_model_or_method(new_lab, database):
    explanations = records(3, models=("bert", "roberta"))
    tab = new_lab(records=explanations, design={"methods": "crossed"}).publish().arrive("p1")
    seen = [tab.until("q1").passage]
    while "Do another" in tab.finish().text:
        seen.append(tab.follow("Do another").until("q1").passage)
    assert len(seen) == len(set(seen)) == 3
    assert "already seen" in tab.open(tab.url + "another/").heading


@pytest.mark.parametrize(
    ("confidence", "shown"), [(0.514, "51%"), (0.9949, "99.4%"), (0.99999, "99.9%"), (1, "99.9%")]
)
def test_confidence_is_never_shown_as_certainty(confidence, shown):
    assert percent(confidence) == shown
