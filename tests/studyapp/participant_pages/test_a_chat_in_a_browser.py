"""A chat in Chromium at a phone's width, with and without JavaScript."""

import pytest
from playwright.sync_api import expect

from tests.studyapp.participant_pages.chat_study import chat_lab, model, settled  # noqa: F401
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults

REPLY = (
    "I would say **gloomy**, because:\n\n- the tone is *flat*\n- see https://example.org/"
    + "a" * 60
)


@pytest.mark.parametrize("java_script", [True, pytest.param(False, marks=pytest.mark.full)])
def test_asking_failing_and_going_on(browser, new_lab, model, java_script, tmp_path):  # noqa: F811
    lab = chat_lab(new_lab, model).publish().serve()
    model.answer = lambda messages: REPLY
    with browser.new_context(java_script_enabled=java_script, viewport=PHONE) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(lab.arrive("ann").until("first").url)
        box, log = page.get_by_label("Your message"), page.locator(".said")

        def press(name):
            page.get_by_role("button", name=name).press("Enter")

        def see(words, name):
            expect(page.get_by_text(words).last).to_be_visible(timeout=20_000)
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            # axe is a script itself.
            assert not (java_script and faults(page))

        def let_the_model_answer():
            expect(page.get_by_text("Waiting for the reply")).to_be_visible(timeout=20_000)
            model.answering.set()
            settled()
            model.answering.clear()
            if not java_script:
                press("Check for the reply")

        model.answering.clear()
        page.get_by_role("radio").last.press("Space")
        box.fill("Which label would you give?")
        press("Send message")
        see("Waiting for the reply", "waiting")
        expect(box).to_have_value("")
        with page.expect_navigation():
            press("Next")
        see("Please wait for the reply", "refused")
        box.fill("Are you sure?")
        let_the_model_answer()
        see("the tone is", "replied")
        expect(page.locator(".error:visible")).to_have_count(0)
        expect(box).to_have_value("Are you sure?")

        model.failures = [(500, {})]
        press("Send message")
        let_the_model_answer()
        see("You can try again, or go on", "failed")
        press("Ask again")
        let_the_model_answer()
        expect(log).to_have_count(4, timeout=20_000)
        expect(box).to_be_hidden()
        expect(page.locator(".said:focus")).to_have_count(1)
        page.reload()
        see("Messages left: 0", "ended")
        expect(log).to_have_count(4)
        expect(page.get_by_role("radio").last).to_be_checked()

        with page.expect_navigation():
            press("Next")
        expect(log).to_have_count(0)
        page.go_back()
        assert (len(model.requests), errors) == (3, [])
