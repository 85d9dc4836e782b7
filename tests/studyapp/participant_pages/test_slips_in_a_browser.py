"""Wrong answers, reloads, Back and Enter, in a Chromium that keeps its back/forward cache."""

from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from studyapp.models import Answer, Attempt
from tests.conftest import QUIET_CHROMIUM, unavailable
from tests.find_browser import find_browser
from tests.studyapp.lab import Lab
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults
from tests.studyapp.sittings.samples import LABEL

SCALE = {"type": "scale", "ends": ["Not at all", "Very"], "optional": True}
FILLERS = {f"mood{n}": SCALE | {"prompt": f"How calm are you on day {n}?"} for n in range(5)}
QUIZ = {"type": "choice", "options": ["Sing", "Label", "Count"], "correct": "Label"}
SCREENS = [
    {"show": ["text"], "ask": ["reason", *FILLERS, "age", "task", "remark"]},
    {"show": ["text"], "ask": ["matches"]},
    {"show": ["text"]},
]
PROTOCOL = {
    "instructions": "Label each text.",
    "conditions": {"everyone": {}},
    "phases": [{"name": "main", "items": 1, "intro": "We never sing.", "screens": SCREENS}],
    "questions": FILLERS
    | {
        "reason": {"prompt": "Which words matter?", "type": "words", "optional": True},
        "age": {"prompt": "How old are you?", "type": "number", "min": 18},
        "task": QUIZ | {"prompt": "What do you do here?"},
        "remark": {"prompt": "Any remark?", "type": "text", "optional": True},
        "matches": LABEL,
    },
}
SWITCH_TABS = """for (const hidden of [true, false]) {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    dispatchEvent(new Event(hidden ? "blur" : "focus"));
    document.dispatchEvent(new Event("visibilitychange"));
} delete document.hidden"""
NOTE_RESTORING = "addEventListener('pageshow', e => e.persisted && (sessionStorage.restored = 1))"
PEOPLE = count()


@pytest.fixture(scope="module")
def lab(tmp_path_factory, sqlite):
    folder, design = tmp_path_factory.mktemp("slips"), {"raters": 30, "assistance": "count"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECONDGUESS_STUDY", str(folder))
        lab = Lab(folder / "study", sqlite, "link", None, protocol=PROTOCOL, design=design)
        yield lab.publish().serve()
        lab.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_browser(playwright) or unavailable("Chromium is not installed"),
            args=QUIET_CHROMIUM,
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture
def arrive(browser, lab):
    """Open a new person's first screen, which is several phones long."""
    with ExitStack() as stack:

        def open_screen(java_script=True, viewport=PHONE):
            context = browser.new_context(java_script_enabled=java_script, viewport=viewport)
            page = stack.enter_context(context).new_page()
            page.add_init_script(NOTE_RESTORING)
            page.goto(lab.arrive(f"p{next(PEOPLE)}").until("mood0").url)
            return page

        yield open_screen


def settled(page):
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    return page


def follow(page, words):
    with page.expect_navigation():
        settled(page).get_by_text(words, exact=True).click()


def go_back(page):
    """Playwright's own go_back waits for a load, which a page restored from memory never has."""
    page.evaluate("history.back()")


def answer(page, age="30", task="Label"):
    page.get_by_label("How old").fill(age)
    settled(page).get_by_label(task, exact=True).check()
    follow(page, "Next")


def saved():
    answers = Answer.objects.filter(trial__attempt=Attempt.objects.latest("pk"))
    return dict(answers.values_list("question", "value"))


@pytest.mark.parametrize("java_script", [pytest.param(True, marks=pytest.mark.full), False])
def test_an_error_far_down_is_listed_at_the_top_and_has_the_focus(arrive, java_script):
    page = arrive(java_script)
    answer(page, age="3")
    expect(page.get_by_label("How old")).to_be_focused()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    summary = page.locator(".summary")
    expect(summary).to_contain_text("How old are you? Please type a number of at least 18.")
    assert summary.bounding_box()["y"] + page.evaluate("scrollY") < 100

    answer(page, task="Sing")
    expect(page.get_by_label("Sing")).to_be_focused()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    if java_script:
        assert faults(page) == []
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Next").press("Enter")
    settled(page).get_by_role("link", name="Read the instructions").click()
    expect(page.get_by_text("We never sing.")).to_be_in_viewport()
    answer(page)
    assert "#" not in page.url
    assert (saved()["task"], Attempt.objects.latest("pk").comprehension_failed) == ("Label", 0)


def test_input_and_true_counts_outlast_a_reload_and_both_ways_back_from_stop(arrive):
    page = settled(arrive())
    page.locator(".marking input").nth(1).check()
    page.locator("[name=mood1][value='4']").check()
    page.get_by_label("Any remark").fill("Two\nlines")
    page.locator(".marking").select_text()
    page.keyboard.press("ControlOrMeta+c")
    page.evaluate(SWITCH_TABS)
    page.reload()
    follow(page, "Stop and keep what I have earned")
    go_back(page)
    page.wait_for_function(
        "() => sessionStorage.restored && document.readyState === 'complete'"
        " && performance.getEntriesByType('navigation')[0].type === 'reload'"
    )
    follow(page, "Stop and keep what I have earned")
    follow(page, "No, go back")
    answer(page, task="Sing")
    page.reload()
    expect(page.locator("[name=task]:checked")).to_have_count(0)
    answer(page)
    expect(page.locator(":checked")).to_have_count(0)
    assert saved().items() > {("reason", "[1]"), ("mood1", "4"), ("remark", "Two\nlines")}
    attempt = Attempt.objects.latest("pk")
    assert (attempt.copies, attempt.tab_leaves) == (1, 1)


def test_back_after_a_refusal_shows_the_present_page(arrive):
    page = arrive()
    answer(page, age="3")
    answer(page)
    with page.expect_navigation():
        go_back(page)
    expect(page.locator("h1")).to_have_text("Page 2 of 3")


def test_without_javascript_back_after_a_refusal_shows_that_form_again(arrive):
    page = arrive(java_script=False)
    answer(page, age="3")
    follow(page, "Stop and keep what I have earned")
    page.go_back()
    expect(page.get_by_label("How old")).to_have_value("3")


@pytest.mark.parametrize("java_script", [True, False])
def test_enter_sends_only_from_next_or_a_screen_of_one_choice(arrive, java_script):
    page = settled(arrive(java_script))
    page.get_by_label("Label", exact=True).check()
    page.get_by_label("How old").fill("30")
    for field in ("[name=age]", "[name=reason]", "[name=task]", "form"):
        page.locator(field).first.press("Enter")
    page.get_by_label("Any remark").fill("Typed after Enter")
    with page.expect_navigation():
        page.get_by_role("button", name="Next").press("Enter")
    assert saved()["remark"] == "Typed after Enter"
    page.get_by_label("cheerful").press("Space")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert saved()["matches"] == "cheerful"


def test_the_keyboard_hint_is_in_view_while_the_keys_work(arrive):
    page = arrive(viewport={"width": 900, "height": 260})
    expect(page.get_by_text("Arrow keys move")).to_be_in_viewport(ratio=1)
    answer(page)
    hint = page.get_by_text("Press a number")
    expect(hint).to_be_in_viewport(ratio=1)
    page.mouse.click(5, 5)
    expect(hint).to_be_hidden()
    page.locator("form").focus()
    expect(hint).to_be_visible()
    page.keyboard.press("2")
    page.reload()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert saved()["matches"] == "cheerful"


def test_an_optional_choice_can_be_cleared_without_javascript(arrive):
    page = settled(arrive(java_script=False))
    for name in ("mood0", "mood1"):
        page.locator(f"[name={name}][value='2']").check()
    page.get_by_label("No answer").first.check()
    answer(page)
    assert (saved()["mood0"], saved()["mood1"]) == ("", "2")
