"""Consent, warnings, practice, checks, stopping and comments."""

import pytest

from hits.sandbox import Fault
from studyapp.models import Answer, Attempt
from tests.studyapp.tab import Tab


def test_consent_warning_instructions_and_practice_come_before_any_text(new_lab):
    warning = {"reviews": {"content_warning": "Some texts are abusive."}}
    lab = new_lab(texts=4, design={"items_per_sitting": 2}, datasets=warning).publish()
    tab, headings = lab.arrive("p1"), []
    while tab.field != "q1":
        assert "warm funny" not in tab.text
        headings.append(tab.heading)
        tab.send()
    practice = [f"Practice · Question {n} of 5" for n in range(1, 6)]
    assert headings == [
        "Why is the model unsure?",
        "Content warning",
        "What you will do",
        *practice,
    ]
    assert Answer.objects.count() == 0
    assert tab.answer(1).heading == "Text 2 of 2 · Question 1 of 5"

    assert "Some texts are abusive." in tab.finish().follow("Do another").text
    assert tab.send().field == "q1"


def test_failed_checks_and_speed_exclude_answers_but_never_pay(new_lab, database):
    lab = new_lab(
        texts=3, design={"attention_checks": 1}, exclusions={"min_seconds_per_item": 1000}
    ).publish()
    for name, careful, slow in [("p1", True, True), ("p2", False, True), ("p3", False, False)]:
        tab = lab.arrive(name).until("q2")
        lab.let_time_pass(seconds=1000 * slow)
        right = tab.until("check").form()["check"]
        tab.send(right if careful else str(int(right) % 5 + 1))
    assert [(row["excluded"], row["exclusion_reason"]) for row in lab.exported()] == [
        ("false", ""),
        ("true", "attention check"),
        ("true", "attention check; too fast"),
    ]
    assert "3 sittings: $0.90" in lab.run("pay")


def test_a_comment_is_optional_and_limited(new_lab, database):
    (tab,) = new_lab().publish().complete("p1")
    assert tab.open(tab.url, {"feedback": " "}).page.textarea is not None
    assert Attempt.objects.get().feedback is None
    assert tab.open(tab.url, {"feedback": "x" * 2001}).status == 400
    assert tab.page.textarea.text == "x" * 2001
    assert "Thank you for your comment" in tab.open(tab.url, {"feedback": "Fun\0\r\nindeed"}).text
    assert Attempt.objects.get().feedback == "Fun\nindeed"


def test_the_mturk_preview_shows_the_work_but_no_item(new_lab):
    lab = new_lab("mturk").publish()
    tab = Tab().open(f"{lab.url}/start/?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=X")
    assert "Accept the HIT" in tab.text
    assert "An example" in tab.text
    assert (tab.page.form, "warm funny" in tab.text, Attempt.objects.count()) == (None, False, 0)


@pytest.mark.parametrize("platform", ["prolific", "mturk"])
def test_a_platform_that_is_down_gives_a_page_to_reload(new_lab, platform):
    lab = new_lab(platform).publish()
    lab.sandbox.on_request = lambda request: Fault(status=500)
    tab = lab.arrive("p1")
    assert (tab.status, Attempt.objects.count()) == (503, 0)
    lab.sandbox.on_request = None
    tab.open(tab.entry).until("q1")
    lab.sandbox.on_request = lambda request: Fault(status=500)
    assert tab.finish()
