import os
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from studyapp.models import Answer
from tests.studyapp.languages.studies import english_in, lab_in, what_is_read
from tests.studyapp.made_up import record
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, by_mouse, each_page, faults


@pytest.mark.parametrize("code", ["ar", pytest.param("zh", marks=pytest.mark.full)])
def test_a_sitting_shows_no_english_from_the_first_page_to_the_last(browser, new_lab, code):
    lab = lab_in(new_lab, code, texts=1, design={"practice": True}).serve()
    found = []
    with browser.new_context(viewport=PHONE) as context:
        page = context.new_page()

        def check(url=None):
            if url:
                page.goto(url)
            html = BeautifulSoup(page.content(), "html.parser")
            assert (html.html["lang"], html.html["dir"] == "rtl") == (code, code == "ar")
            assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
            found.append(english_in(what_is_read(html)))
            if folder := os.environ.get("SECONDGUESS_SCREENSHOTS"):
                page.screenshot(path=Path(folder) / f"{code}-{len(found):02}.png", full_page=True)

        check(lab.url)
        lab.publish()
        check(lab.url)
        page.locator("form button").first.press("Enter")
        page.wait_for_url("**/task/**")
        task = page.url
        check(task + "stop/")
        page.goto(task)
        for is_question in each_page(page):
            check()
            by_mouse(page, is_question)
        check()
        assert faults(page) == []
        for path in ("start/?participant=2", "start/?participant=<", "task/x/", "x/", "declined/"):
            check(f"{lab.url}/{path}")
        lab.run("close")
        check(f"{lab.url}/start/?participant=3")
    assert len(found) == 25
    assert found == [[]] * 25
    assert Answer.objects.count() == 5


def test_an_arabic_text_that_starts_with_a_latin_word_runs_right_to_left(browser, new_lab):
    lab = new_lab(records=[record("iPhone هاتف رائع جدا لكن بطاريته ضعيفة")]).publish()
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(lab.arrive("p1").until("q5").html)
        first, last = (mark.bounding_box()["x"] for mark in page.locator("form mark").all())
        assert page.locator("form .text").evaluate("p => getComputedStyle(p).direction") == "rtl"
        assert first > last
