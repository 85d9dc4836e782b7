from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

from studyapp.participant_pages.worked_example import worked_example
from studyapp.serving.middleware import content_policy
from tests.studyapp.participant_pages.advice_pages import view as quiz_view
from tests.studyapp.participant_pages.drawing import LONG_TEXT, PROTOCOL, html, view_of

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
PHONE = {"width": 360, "height": 640}
ADVICE = "text prediction confidence explanation"
EVERY_TYPE = "first sure reason better understood used age remarks"


@pytest.fixture
def show(browser):
    """Open a page on a phone, under the server's content policy and with no network."""
    contexts = []

    def open_page(body, **options):
        def respond(route):
            path = urlsplit(route.request.url).path
            if path.startswith("/static/"):
                return route.fulfill(path=settings.PACKAGE / path[1:])
            headers = {"Content-Security-Policy": content_policy(), "Content-Type": "text/html"}
            return route.fulfill(body=body, headers=headers)

        contexts.append(browser.new_context(viewport=PHONE, **options))
        page = contexts[-1].new_page()
        page.route("**/*", respond)
        page.goto("http://127.0.0.1/")
        return page

    yield open_page
    for context in contexts:
        context.close()


def faults(page):
    found = [violation["id"] for violation in Axe().run(page, options=WCAG).response["violations"]]
    overflows = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return found + ["scrolls sideways"] * overflows


def sent_by_next(page):
    page.get_by_role("button").focus()
    return sent_by_enter(page)


def sent_by_enter(page):
    with page.expect_request(lambda request: request.method == "POST") as sent:
        page.keyboard.press("Enter")
    return parse_qs(sent.value.post_data)


@pytest.mark.parametrize("condition", list(PROTOCOL.conditions)[1:])
def test_each_display_is_accessible(show, condition):
    view = view_of(condition, f"column:source {ADVICE}", "final", fields={"text": LONG_TEXT})
    assert faults(show(html(view))) == []


def test_each_question_type_and_the_worked_example_are_accessible(show):
    errors = dict.fromkeys(EVERY_TYPE.split(), "Please try again.")
    view = view_of("pair", ask=EVERY_TYPE, typed={"reason": ["3"]}, errors=errors)
    assert faults(show(html(view))) == []
    assert faults(show(html(worked=worked_example(PROTOCOL, "heatmap")))) == []


def test_on_a_phone_a_long_text_leaves_highlights_and_question_on_the_first_screen(show):
    fields = {"text": LONG_TEXT, "important": [3, 90, 220], "uncertain": [40, 130, 180]}
    view = view_of("top", f"{ADVICE} uncertain", "final", fields=fields)
    page = show(html(view), java_script_enabled=False)
    legend = page.locator("legend").bounding_box()
    assert legend["y"] + legend["height"] < PHONE["height"]
    assert page.locator(".excerpts span:visible").count() == 6
    page.set_viewport_size({"width": 1000, "height": 800})
    assert page.locator(".excerpts").is_hidden()


def test_a_number_key_answers_a_lone_question_whatever_its_name(show):
    page = show(html(view_of("top", "text", "sure", field="matches")))
    every_name = "{ const all = []; for (const name in document.forms[0]) all.push(name); all }"
    names = [name for name in page.evaluate(every_name) if name.isalpha() and name != "matches"]
    assert {"focus", "closest", "elements", "addEventListener"} < set(names)
    fields = "".join(f'<input type="hidden" name="{name}">' for name in names)
    body = html(view_of("top", "text", "sure", field="matches"))
    page = show(body.replace("</form>", f"{fields}</form>"))
    page.keyboard.press("6")
    assert sent_by_enter(page) == {"matches": ["6"]}


def test_keys_leave_several_questions_and_typing_alone(show):
    page = show(html(view_of("top", ask="sure remarks age")))
    page.keyboard.press("2")
    page.locator("textarea").press_sequentially("1\n2")
    assert page.locator(":checked").count() == 0
    page.locator(".option").first.click()
    page.locator("[name=age]").press_sequentially("35")
    assert sent_by_next(page) == {"sure": ["1"], "remarks": ["1\r\n2"], "age": ["35"]}


def test_arrow_keys_move_between_words(show):
    page = show(html(view_of("top", ask="reason")))
    for key in ("ArrowRight", "ArrowDown", "Space", "ArrowUp", "ArrowRight", "Space"):
        page.keyboard.press(key)
    first, below = map(int, sent_by_next(page)["reason"])
    assert (first, below > 2) == (1, True)


def test_words_can_be_marked_without_javascript(show):
    page = show(html(view_of("top", ask="reason")), java_script_enabled=False)
    page.get_by_label("drags").click()
    assert sent_by_next(page) == {"reason": ["10"]}


def test_advice_and_a_verdict_are_accessible(show):
    facts = f"{ADVICE} verdict:final gold earnings"
    assert faults(show(html(quiz_view(facts, answers={"final": "A"}, earnings="$1")))) == []


@pytest.mark.parametrize("scripts", [True, False])
def test_the_reveal_button_needs_no_answer_and_enter_never_presses_it(show, scripts):
    body = html(quiz_view("text", ask="final", reveal="prediction"))
    page = show(body, java_script_enabled=scripts)
    page.get_by_role("button", name="Show the suggestion").focus()
    assert sent_by_enter(page) == {"reveal": ["1"]}
    page = show(body, java_script_enabled=scripts)
    page.get_by_label("Jupiter").press("Space")
    assert sent_by_enter(page) == {"final": ["B"]}


def test_the_focus_moves_to_what_was_revealed(show):
    page = show(html(quiz_view("text", ask="final", reveal="prediction", revealed=True)))
    assert page.locator(":focus").inner_text().startswith("The assistant suggests")
