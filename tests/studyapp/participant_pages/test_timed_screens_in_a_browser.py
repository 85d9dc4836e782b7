"""Waits, limits, reveals and links in Chromium, with the server's clock and the page's moved."""

from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect

from studyapp.models import Answer, Attempt
from tests.studyapp.lab import Lab
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults
from tests.studyapp.participant_pages.test_slips_in_a_browser import (
    browser,  # noqa: F401
    follow,
    go_back,
    settled,
)
from tests.studyapp.sittings.samples import one_phase, with_columns

SCREEN = {
    "show": ["text"],
    "reveal": ["column:note"],
    "ask": ["first", "submit"],
    "wait": 100,
    "time_limit": 300,
}
PEOPLE = count()


@pytest.fixture(scope="module")
def lab(tmp_path_factory, sqlite):
    folder, remark = tmp_path_factory.mktemp("timed"), {"prompt": "Any remark?", "type": "text"}
    protocol = one_phase(SCREEN, submit=remark) | {"markdown": ["note"]}
    # Nothing listens there. The request is read as it leaves.
    records = with_columns(2, note=["A secret, with [a source](https://localhost:1/why)."])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECONDGUESS_STUDY", str(folder))
        tables = {"protocol": protocol, "records": records, "design": {"raters": 10}}
        lab = Lab(folder / "study", sqlite, "link", None, **tables)
        yield lab.publish().serve()
        lab.close()


@pytest.fixture
def arrive(browser, lab):  # noqa: F811
    with ExitStack() as stack:

        def open_screen(java_script=True):
            context = browser.new_context(java_script_enabled=java_script, viewport=PHONE)
            page = stack.enter_context(context).new_page()
            page.goto(lab.arrive(f"p{next(PEOPLE)}").until("first").url)
            return page

        yield open_screen


def let_pass(lab, seconds, *pages):
    lab.let_time_pass(seconds=seconds)
    for page in pages:
        page.evaluate(f"{{ const now = Date.now; Date.now = () => now() + {seconds * 1000}; }} 0")


def saved():
    answers = Answer.objects.filter(trial__attempt=Attempt.objects.latest("pk")).order_by("pk")
    return list(answers.values_list("value", "revealed", "clicks", "timed_out"))


@pytest.mark.parametrize("java_script", [pytest.param(True, marks=pytest.mark.full), False])
def test_revealing_and_following_a_link_during_a_wait(arrive, lab, java_script):
    page = arrive(java_script)
    page.get_by_label("Any remark?").fill("Hmm")
    with page.expect_navigation():
        settled(page).locator("[name=reveal]").click()
    expect(page.get_by_label("Any remark?")).to_have_value("Hmm")
    with page.context.expect_event("request", lambda r: "/why" in r.url) as leaving:
        settled(page).get_by_role("link", name="a source").click()
    assert "referer" not in leaving.value.headers
    assert len(page.context.pages) <= 2 and "/task/" in page.url
    page.bring_to_front()
    page.get_by_label("cheerful").check()
    if not java_script:
        follow(page, "Next")
        expect(page.get_by_role("alert")).to_contain_text("too soon")
        expect(page.get_by_label("cheerful")).to_be_checked()
    let_pass(lab, 100, *[page][:java_script])
    follow(page, "Next")
    assert saved() == [("cheerful", True, 1, False), ("Hmm", True, 1, False)]


def test_the_countdowns_stay_true_and_the_page_sends_itself_at_zero(arrive, lab):
    page = arrive()
    limit, next_button = page.locator("#time-limit"), page.get_by_role("button", name="Next")
    expect(next_button).to_be_disabled()
    assert faults(page) == []
    settled(page).get_by_label("cheerful").check()
    follow(page, "Stop and keep what I have earned")
    let_pass(lab, 61)
    go_back(page)
    expect(limit).to_contain_text("Time left: 3:")
    expect(page.get_by_role("status")).to_be_empty()

    let_pass(lab, 60, page)
    expect(page.get_by_role("status")).to_have_text("You can go on now.")
    expect(next_button).to_be_enabled()
    page.reload()
    second = page.context.new_page()
    second.goto(page.url)
    for tab in (page, second):
        expect(tab.locator("#time-limit")).to_contain_text("Time left: 2:")

    # A blank tab in the background must not get its form in first.
    second.evaluate("Object.defineProperty(document, 'hidden', { value: true }); 0")
    elapsed = 300 - float(second.locator("#time-limit").get_attribute("data-seconds"))
    let_pass(lab, 300 - elapsed, second, page)
    expect(page.get_by_role("alert")).to_contain_text("Time ran out")
    expect(second.get_by_role("status")).to_have_text("Time is nearly up.")
    assert saved() == [("cheerful", False, 0, True), ("", False, 0, True)]
