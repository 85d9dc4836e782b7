import json
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.studyapp import made_up
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults

LAPTOP = {"width": 1280, "height": 800}
OPTIONS = {
    "A": "No answer",
    "B": "It rises, because warm air holds more water, which is then carried inland by the wind.",
    "C": "if x < y:\n    print(x)",
}
ROWS = {
    "relied": "I could rely on the assistant when the question was hard.",
    "wary": "I was wary of it.",
    "again": "I would use it again.",
}
AGREEMENT = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]
SURE = {"min": 0, "max": 100, "ends": ["Just guessing", "Certain"], "confidence_in": "final"}
QUESTIONS = {
    "first": {"prompt": "Which answer is right?", "type": "label"},
    "final": {"prompt": "And finally?", "type": "label", "key": "gold", "shuffle": True},
    "sure": {"prompt": "How likely is it that you are right?", "type": "slider", **SURE},
    "odds": {"prompt": "How likely is each answer?", "type": "probabilities", "shuffle": True},
    "trust": {"prompt": "How far do you agree?", "type": "grid", "rows": ROWS}
    | {"points": 7, "ends": ["Disagree", "Agree"], "shuffle": True},
    "mood": {"prompt": "And now?", "type": "grid", "rows": ROWS, "labels": AGREEMENT}
    | {"optional": True},
}
SCREENS = [{"show": ["text"], "ask": [name]} for name in ("first", "final", "sure", "odds")]
SCREENS[3]["show"] += ["answer:final", "answer:sure"]
PROTOCOL = {
    "conditions": {"only": {}},
    "phases": [
        {"name": "main", "items": 1, "screens": SCREENS},
        {"name": "survey", "screens": [{"ask": ["trust", "mood"]}]},
    ],
    "questions": QUESTIONS,
}
QUICK = [(PHONE, "ar", True), (LAPTOP, "en", False)]


@pytest.fixture
def quiz(new_lab):
    def start(language="en"):
        keys = {"labels": list(OPTIONS), "options": OPTIONS, "as_typed": True}
        keys |= {"gold_label": "B", "predicted_label": "A"}
        (item,) = made_up.records(1, methods=["loo"])
        records = [type(item).model_validate(item.model_dump() | keys)]
        lab = new_lab(protocol=PROTOCOL, records=records, study={"language": language})
        return lab.publish().serve()

    return start


def settled(page):
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    return page


def listed(page):
    return page.locator(".own-option").all_text_contents()


def go_on(page):
    with page.expect_navigation():
        page.locator(".actions button").press("Enter")


def send_unchecked(page):
    """Send the form as a browser would that knows nothing of `required`."""
    page.locator("form.question").evaluate("form => form.noValidate = true")
    go_on(page)


@pytest.mark.parametrize(
    ("size", "language", "scripts"),
    [
        pytest.param(*case, marks=() if case in QUICK else pytest.mark.full)
        for case in product([PHONE, LAPTOP], ["en", "ar"], [True, False])
    ],
)
def test_each_type_works_by_keyboard_through_reload_and_refusal(
    browser, quiz, tmp_path, size, language, scripts
):
    lab = quiz(language)
    with browser.new_context(viewport=size, java_script_enabled=scripts) as context:
        page, press = context.new_page(), lambda key: page.keyboard.press(key)

        def look(name):
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            # axe is itself a script.
            assert not scripts or faults(page) == []

        page.goto(lab.arrive("p1").until("first").url)
        assert page.locator(".letter").all_text_contents() == list(OPTIONS)
        assert listed(page) == list(OPTIONS.values())
        page.locator("[value=A]").press("Space")
        look("letters")
        go_on(page)

        order = listed(page)
        page.reload()
        assert (listed(page), page.locator(".letter").count()) == (order, 0)
        if scripts:
            press("2")
        else:
            page.get_by_role("radio").nth(1).press("Space")
        go_on(page)

        field, slider = page.locator("[name=sure]"), page.get_by_role("slider")
        assert (field.input_value(), slider.count()) == ("", scripts)
        look("slider-unset")
        field.fill("170")
        go_on(page)
        expect(field).to_be_focused()
        assert field.input_value() == "170"
        look("slider-refused")
        if scripts:
            slider.press("End")
            press("ArrowRight" if language == "ar" else "ArrowLeft")
            page.reload()
            assert field.input_value() == slider.input_value() == "99"
            look("slider")
        else:
            field.fill("99")
        go_on(page)

        assert listed(page) == order
        page.locator("[name='odds.B']").fill("70")
        page.locator("[name='odds.C']").fill("20")
        if scripts:
            page.reload()
            expect(page.get_by_role("status")).to_contain_text("90")
        look("shares")
        go_on(page)
        expect(page.get_by_role("alert")).to_contain_text("90")
        page.locator("[name='odds.C']").fill("30")
        look("shares-refused")
        go_on(page)

        statements = page.locator("#question-trust .statement span").all_text_contents()
        page.locator("[name='trust.wary']").first.press("Space")
        press("ArrowDown")
        page.locator("[name='mood.again']").nth(4).press("Space")
        if scripts:
            page.reload()
        look("grid")
        send_unchecked(page)
        named = page.get_by_role("alert").text_content()
        assert [row for row in ROWS if ROWS[row] in named] == ["relied", "again"]
        assert page.locator("#question-trust .statement span").all_text_contents() == statements
        expect(page.locator("[aria-invalid] input").first).to_be_focused()
        look("grid-refused")
        for row in ("relied", "again"):
            page.locator(f"[name='trust.{row}']").last.press("Space")
        go_on(page)

    answers = {row["question"]: row["answer"] for row in lab.answers()}
    assert OPTIONS[answers.pop("final")] == order[1]
    assert json.loads(answers.pop("odds")) == {"A": 0, "B": 0.7, "C": 0.3}
    assert answers == {"first": "A", "sure": "99"} | {
        f"{grid}.{row}": point
        for grid, points in (("trust", "727"), ("mood", ["", "", "5"]))
        for row, point in zip(ROWS, points, strict=True)
    }


@pytest.mark.full
@pytest.mark.parametrize("language", ["ar", "en"])
def test_a_slider_takes_a_tap_or_click_even_at_its_middle(browser, quiz, language):
    tab = quiz(language).arrive("p1").until("final").send()
    for act, share in product(["tap", "click"], [0.5, 0.1]):
        with browser.new_context(viewport=PHONE, has_touch=act == "tap") as context:
            page = context.new_page()
            page.goto(tab.url)
            slider = settled(page).get_by_role("slider")
            place = {"x": slider.bounding_box()["width"] * share, "y": 20}
            getattr(slider, act)(position=place)
            expected = 100 * (1 - share if language == "ar" else share)
            assert int(page.input_value("[name=sure]")) == pytest.approx(expected, abs=6)
