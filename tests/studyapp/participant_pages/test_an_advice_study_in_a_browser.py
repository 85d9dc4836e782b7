"""A whole sitting of each group, by keyboard alone, with a reload, Back and a second tab.

test_an_advice_study.py has the small version.
"""

import pytest
from playwright.sync_api import expect

from tests.studyapp.participant_pages.advice_study import WAIT, advice_lab
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults
from tests.studyapp.participant_pages.test_sliders_grids_and_shares_in_a_browser import LAPTOP

pytestmark = pytest.mark.full
WAS_RELOADED = "() => performance.getEntriesByType('navigation')[0].type === 'reload'"


class Walker:
    def __init__(self, context, url, pictures, *, scripts):
        self.page, self.pictures, self.scripts = context.new_page(), pictures, scripts
        self.page.goto(url)

    def has(self, selector):
        return bool(self.page.locator(selector).count())

    def reach(self, selector):
        for _ in range(40):
            if self.has(f":is({selector}):focus"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    def choose(self, field, arrows):
        self.reach(f"[name='{field}']")
        for key in ["Space", *["ArrowDown"] * arrows]:
            self.page.keyboard.press(key)

    def type(self, field, text):
        self.reach(f"[name={field}]")
        self.page.keyboard.type(text)

    def press(self, selector=".actions button"):
        self.reach(selector)
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def look(self, name):
        """Check a new kind of screen, and that a reload, Back and a second tab each give it."""
        if (picture := self.pictures / f"{name}.png").exists():
            return
        page, seen = self.page, shown(self.page)
        page.screenshot(path=picture, full_page=True)
        # axe is itself a script.
        assert not self.scripts or faults(page) == []
        page.reload()
        assert shown(page) == seen
        self.press("[href='stop/']")
        page.evaluate("history.back()")
        expect(page.locator("[name=step]")).to_have_count(1)
        # A timed screen answers Back by loading itself again.
        if self.scripts and self.has("[role=timer]"):
            page.wait_for_function(WAS_RELOADED)
        assert shown(page) == seen
        with page.context.new_page() as second:
            second.goto(page.url)
            assert shown(second) == seen


def shown(page):
    page.wait_for_load_state()
    return page.locator("h1, .card, .reveal, legend, .statement").all_text_contents()


def decide(lab, person):
    if has_button := person.has("[name=reveal]"):
        assert not person.has(".advice")
        person.look("button")
        person.choose("final", 1)
        person.press("[name=reveal]")
        expect(person.page.locator("[name=final][value=B]")).to_be_checked()
    assert person.has(".advice")
    if person.has(".prose"):
        person.look("revealed" if has_button else "wait")
    if not person.has("[name=final]:checked"):
        person.choose("final", 1)
    person.type("sure", "70")
    if person.has("#wait"):
        if not person.scripts:
            person.press()
            assert person.has("#too-early")
        lab.let_time_pass(seconds=WAIT)
        if person.scripts:
            person.page.reload()
    person.press()


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_both_groups_finish_and_the_export_holds_what_they_chose(
    browser, new_lab, tmp_path, viewport, language, scripts
):
    lab = advice_lab(new_lab, language).publish().serve()
    for name in ("p1", "p2"):
        with browser.new_context(viewport=viewport, java_script_enabled=scripts) as context:
            url = lab.arrive(name).send().url
            person = Walker(context, url, tmp_path, scripts=scripts)
            person.look("instructions")
            person.press()
            for _ in range(2):
                person.look("limit")
                person.choose("first", 0)
                person.press()
                decide(lab, person)
                assert person.has(".outcome.right")
                person.look("verdict")
                person.press()
            person.look("survey")
            for row in person.page.locator(".grid-row label:first-child input").all():
                person.choose(row.get_attribute("name"), 3)
            person.choose("used", 0)
            person.press()
            person.type("days", "2.5")
            person.press()
            expect(person.page.locator("[name=days][aria-invalid]")).to_be_focused()
            person.look("whole")
            person.reach("[name=days]")
            person.page.keyboard.press("Control+A")
            person.type("days", "3")
            person.press()
            assert "0.60" in person.page.inner_text("main").replace("٫", ".")

    rows = lab.answers()
    assert {row["factor:zq_forcing"] for row in rows} == {"zq_wait", "zq_demand"}
    expected = {"first": "A", "final": "B", "sure": "70", "used": "yes", "days": "3"}
    expected |= {"trust.relied": "4", "trust.wary": "4"}
    assert {(row["question"], row["answer"]) for row in rows} == set(expected.items())
    assert len(rows) == 2 * (2 * 3 + 4)
