import random

import pytest
from bs4 import BeautifulSoup

from protocols import (
    BUILTIN,
    Screen,
    builtin,
    check_records,
    read_answer,
    shown_facts,
    simulated_values,
)
from studyapp.participant_pages.screens import check_view, screen_view
from studyapp.participant_pages.worked_example import worked_example
from studyapp.sittings.invented_texts import example_records
from tests.protocols.samples import everything, record
from tests.studyapp.participant_pages.drawing import LONG_TEXT, PROTOCOL, html, records_for, view_of

FIVE = builtin("uncertainty")
#: For each fact, the fields that nothing else may depend on.
OTHER_VALUES = {
    "gold": {"gold_label": "cheerful"},
    "prediction": {"predicted_label": "gloomy"},
    "confidence": {"confidence": 0.51},
    "column:source": {"columns": record()["columns"] | {"source": "A blog"}},
    "explanation": {
        "scores": [0.1] * 12,
        "important": [0],
        "columns": record()["columns"] | {"rationale": "Other."},
    },
    "uncertain": {"uncertain": [9]},
    "never": {"model": "x", "method": "x", "text_id": "x", "dataset": "x", "confidence_after": 0},
}


def page(view=None, worked=None):
    return BeautifulSoup(html(view, worked), "html.parser")


def texts(soup, selector):
    return [element.get_text() for element in soup.select(selector)]


@pytest.mark.parametrize("fact", OTHER_VALUES)
def test_a_view_depends_on_a_fact_only_where_it_is_shown(fact):
    for phase, screen, condition in PROTOCOL.screens_met():
        one, other = (
            screen_view(PROTOCOL, screen, condition, records_for(condition, **fields), {})
            for fields in ({}, OTHER_VALUES[fact])
        )
        shown = fact in shown_facts(PROTOCOL, screen, condition)
        assert (one != other) == shown, (phase.name, condition)


def test_the_five_questions_show_what_they_did():
    screens = FIVE.phase("main").screens
    pages = [page(screen_view(FIVE, screen, "loo", [record()], {})) for screen in screens]
    blue, green = ["cast", "warm", "funny,"], ["but", "slow", "drags"]
    assert [texts(p, ".card p.text mark.important") for p in pages] == [blue, blue, [], [], blue]
    assert [texts(p, ".card p.text mark.uncertain") for p in pages] == [[], [], *[green] * 3]
    assert [texts(p, "dl.verdict dd") for p in pages] == [
        [],
        ["cheerful"],
        *[["cheerful", "73%"]] * 3,
    ]
    for number, (soup, options) in enumerate(zip(pages, (2, 5, 2, 3, 3), strict=True), start=1):
        assert texts(soup, "p.text[translate=no][dir=auto]") == [record()["text"]]
        assert texts(soup, "fieldset > legend") == [FIVE.questions[f"q{number}"].prompt]
        option = f"label.option > input[type=radio][name=q{number}][required] + span + kbd"
        assert len(soup.select(option)) == options


def test_the_practice_item_and_the_attention_check_keep_their_fields():
    screen, records = FIVE.phase("practice").screens[4], example_records(FIVE, "")
    soup = page(screen_view(FIVE, screen, "", records, {}, field="practice"))
    assert texts(soup, "mark") == ["eggs", "race", "oven", "before"]
    assert {radio["name"] for radio in soup.select("input")} == {"practice"}
    soup = page(check_view(2, FIVE.questions["q2"].labels))
    assert texts(soup, "legend") == ["To show that you are reading, choose “Little sense”."]
    assert [radio["value"] for radio in soup.select("[name=check]")] == list("12345")


def test_each_display():
    shown = {name: page(view_of(name, "text explanation")) for name in PROTOCOL.conditions}
    assert texts(shown["alone"], "mark") == []
    assert texts(shown["top"], "p.text mark") == ["cast", "warm", "funny,"]
    assert texts(shown["heatmap"], "mark.strength-3") == ["warm", "funny,", "drags"]
    assert texts(shown["heatmap"], "mark.uncertain.strength-2") == ["slow"]
    assert texts(shown["bars"], "tbody th")[:3] == ["warm", "drags", "funny,"]
    assert shown["bars"].select_one(".against rect")["width"] == "75%"
    assert texts(shown["words"], "mark") == ["warm", "funny,", "cast"]
    assert "plot" not in str(shown["words"])
    sides = [texts(side, "h2, mark") for side in shown["pair"].select(".side")]
    assert sides == [["A", "cast", "warm", "funny,"], ["B", "funny,", "plot"]]
    assert texts(shown["prose"], ".columns dd") == ["It praises the acting."]
    assert "rationale" not in str(shown["prose"]).lower()


def test_a_method_that_scores_no_word_says_so():
    nothing = {"scores": [0.0] * 12, "important": []}
    assert texts(page(view_of("heatmap", "explanation", fields=nothing)), "mark") == []
    assert "No word stood out." in html(view_of("bars", "explanation", fields=nothing))


@pytest.mark.parametrize(
    ("name", "stored", "shown"),
    [
        ("better", "ss", "B"),
        ("better", "tie", "Neither"),
        ("reason", "[3, 10]", "warm · drags"),
        ("used", '["tone", "end"]', "tone · end"),
        ("sure", "4", "4 of 7"),
        ("age", "", "No answer"),
    ],
)
def test_an_earlier_answer_is_shown_as_it_was_given(name, stored, shown):
    answers = {"remarks": "Not to be shown", name: stored}
    assert texts(page(view_of("pair", f"answer:{name}", answers=answers)), "dd") == [shown]


def test_a_refused_form_keeps_what_was_entered():
    typed = {"used": ["end"], "reason": ["3"], "sure": ["2"], "age": ['1"x'], "remarks": ["<b>"]}
    soup = page(view_of("top", ask=" ".join(typed), typed=typed, errors={"age": "Please."}))
    assert [box["value"] for box in soup.select("[checked]")] == ["end", "3", "2"]
    assert (soup.select_one("[aria-invalid]")["value"], soup.textarea.string) == ('1"x', "<b>")
    assert texts(soup, "#notes-age [role=alert]") == ["Please."]


def test_the_text_stands_above_the_first_question_and_is_repeated_only_to_be_marked():
    for ask, order in (
        ("first reason", ["p", "legend", "legend", "p"]),
        ("reason", ["legend", "p"]),
    ):
        soup = page(view_of("top", "text", ask))
        assert [element.name for element in soup.select("p.text, legend")] == order


@pytest.mark.parametrize(("points", "keys"), [(9, list("123456789")), (10, [])])
def test_number_keys_are_offered_only_where_each_option_has_one(points, keys):
    sure = PROTOCOL.questions["sure"].model_copy(update={"points": points, "optional": True})
    protocol = PROTOCOL.model_copy(update={"questions": {"sure": sure}})
    view = screen_view(protocol, Screen(ask=["sure"]), "top", [], {})
    assert [box["aria-keyshortcuts"] for box in page(view).select("[aria-keyshortcuts]")] == keys
    assert view.has_shortcuts == bool(keys)


@pytest.mark.parametrize("condition", PROTOCOL.conditions)
def test_markup_in_a_text_stays_text(condition):
    text = '<i>a</i> "><i> & ' * 30
    fields = {"text": text, "columns": dict.fromkeys(PROTOCOL.columns, text), "labels": [text, "b"]}
    soup = page(view_of(condition, "column:source text explanation", "first reason", fields=fields))
    assert not soup.select("i, [style]")
    assert set(texts(soup, "p.text")) == {text}


def test_only_a_long_text_gets_excerpts():
    assert not page(view_of("top", "explanation")).select(".scrolling, .excerpts")
    fields = {"text": LONG_TEXT, "important": [1, 3, 17]}
    assert texts(page(view_of("top", "explanation", fields=fields)), ".excerpts") == [
        "The cast is warm and funny, … for a while longer, and …"
    ]


def test_the_worked_example_explains_only_what_a_condition_meets():
    examples = {name: worked_example(PROTOCOL, name) for name in PROTOCOL.conditions}
    assert {name: (*worked.displays, *worked.key) for name, worked in examples.items()} == {
        "alone": (),
        "top": ("top", "important"),
        "heatmap": ("heatmap",),
        "bars": ("bars",),
        "words": ("words", "important"),
        "pair": ("top", "important", "sides"),
        "prose": ("prose",),
    }
    assert "program" not in html(worked=worked_example(PROTOCOL, "alone"))
    soup = page(worked=worked_example(FIVE, ""))
    assert texts(soup, "mark, dd") == ["crowd", "goal", "then", "soup", "sport", "74%"]
    assert "rate the blue words" in soup.get_text()


def test_within_people_the_opening_example_holds_only_what_every_block_shows():
    phases = PROTOCOL.model_dump(exclude_unset=True)["phases"]
    phases[1]["items"] = 7
    worked = worked_example(everything(assign="within", phases=phases), "")
    assert (worked.key, [block.kind for block in worked.view.blocks]) == ((), ["text"])


@pytest.mark.parametrize("protocol", [PROTOCOL, *map(builtin, BUILTIN)])
def test_every_screen_can_be_drawn_and_answered_on_the_invented_text(protocol):
    answers = {}
    for _, screen, condition in protocol.screens_met():
        records = example_records(protocol, condition)
        check_records(protocol, records)
        soup = page(screen_view(protocol, screen, condition, records, answers))
        assert {field["name"] for field in soup.select("form [name]")} == set(screen.ask)
        for name in screen.ask:
            values = simulated_values(protocol.questions[name], records, random.Random(1), 0.7)
            answers[name] = read_answer(protocol.questions[name], values, records)
