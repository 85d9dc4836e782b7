import pytest
from bs4 import BeautifulSoup

from protocols.advice import as_advised
from protocols.answers import shown_order
from studyapp.design.own_texts import protocol_texts
from studyapp.participant_pages.headings import text_place
from studyapp.participant_pages.screens import with_focus_on_first_error
from studyapp.participant_pages.worked_example import worked_example
from studyapp.sittings.invented_texts import example_records
from tests.studyapp.participant_pages.advice_pages import TEXT, drawn, item, quiz, texts, view
from tests.studyapp.participant_pages.drawing import html

ADVICE = "text prediction confidence explanation"


def test_the_advice_is_one_card_under_the_protocols_headings():
    page = drawn(ADVICE, ask="final")
    question, advice = page.select(".card")
    assert (texts(question, ".heading"), question.select_one(".text").text) == (["Question"], TEXT)
    assert "advice" in advice["class"]
    assert texts(advice, "dt") == ["The assistant suggests", "How sure it is", "Why"]
    assert texts(advice, "dd")[:2] == ["C <Venus>", "80%"]
    assert "gpt" not in str(page).lower()


def test_a_condition_has_its_own_headings_and_an_empty_one_hides_the_columns_name():
    page = drawn("text column:topic prediction", condition="renamed")
    assert texts(page, "dt") == ["", "An expert says"]
    assert "topic" not in str(page).lower()
    assert "renamed" not in str(page)


def test_the_texts_heading_counts_the_trials():
    assert text_place(quiz(), "plain", 3, 12) == "Question 3 of 12"
    assert text_place(quiz(headings={"text": ""}), "plain", 3, 12) == "Text 3 of 12"


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ({}, ["gold", "explanation", "prediction", "text"]),
        (None, ["explanation", "text", "gold", "prediction"]),
    ],
)
def test_facts_follow_show_only_in_a_protocol_with_headings(headings, expected):
    shown = view("gold explanation prediction text", protocol=quiz(headings=headings), ask="final")
    assert [block.fact for block in shown.blocks] == expected


def test_an_earlier_answer_joins_the_item_but_never_the_advice():
    for show, cards in (
        ("text answer:final prediction", [["text", "answer:final"], ["prediction"]]),
        ("text prediction answer:final", [["text"], ["prediction"], ["answer:final"]]),
    ):
        shown = view(show, ask="final", answers={"final": "A"})
        assert [[block.fact for block in card.blocks] for card in shown.cards] == cards


def test_options_stand_under_the_text_unless_a_question_lists_them():
    assert texts(drawn("text"), ".item-options li") == ["A Mars", "B Jupiter", "C <Venus>"]
    assert texts(drawn("text", ask="final"), ".item-options") == []
    assert "Mars" not in str(drawn("prediction"))


def test_options_never_stand_above_a_text_whose_words_are_marked():
    protocol = quiz(questions={"final": {"prompt": "Which words?", "type": "words"}})
    page = drawn("text", ask="final", protocol=protocol)
    assert [part.name for part in page.select(".text, .item-options")] == ["p", "ul", "p"]


def test_shuffled_options_keep_the_trials_order_and_lose_their_letters():
    protocol, wordings = quiz(shuffle=True), item()["options"]
    for seed in "abcd":
        page = drawn(
            "text gold answer:final", protocol=protocol, answers={"final": "A"}, order_seed=seed
        )
        order = shown_order(protocol.questions["final"], [item()], seed)
        assert texts(page, ".item-options li") == [wordings[label] for label in order]
        assert texts(page, "dd") == ["Jupiter", "Mars"]


def test_advice_may_lack_a_confidence_or_abstain():
    assert texts(drawn("prediction confidence", record=item(confidence=None)), "dd") == [
        "C <Venus>"
    ]
    for show in ("prediction confidence", "confidence"):
        page = drawn(show, record=item(predicted_label=None, confidence=None))
        assert texts(page, ".card") == ["There is no suggestion this time."]


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({"final": "B"}, ["Your answer was right."]),
        ({"final": "C"}, ["Your answer was wrong."]),
        ({"final": ""}, ["You gave no answer."]),
        ({}, []),
    ],
)
def test_a_verdict_is_said_in_words(answers, said):
    page = drawn("verdict:final earnings", answers=answers, earnings="$0.15")
    assert texts(page, "dd") == [*said, "$0.15"]


def test_only_the_named_columns_are_markdown_and_their_links_are_recorded():
    page = drawn("explanation column:topic", link=lambda address: f"link/?to={address}")
    assert (texts(page, "strong"), texts(page, "mark")) == (["far"], ["larger"])
    assert texts(page, "dd li, dd:not(.prose)") == ["See this", "<i>Sure</i>", "*space*"]
    assert (page.a["href"], page.a["target"]) == (
        "link/?to=https://example.org/a?b=1&c=2",
        "_blank",
    )


def test_prompts_take_emphasis_only_in_a_protocol_with_the_key():
    assert texts(drawn("text", ask="final", protocol=quiz(markdown=[])), "legend em") == ["final"]
    plain = drawn("text", ask="final", protocol=quiz(markdown=None))
    assert texts(plain, "legend") == ["Your *final* answer?"]


@pytest.mark.parametrize("headings", [{}, None])
def test_revealed_facts_are_absent_until_the_button_is_pressed_and_then_take_the_focus(headings):
    keys = {"reveal": "prediction explanation", "protocol": quiz(headings=headings)}
    before = drawn("text", **keys)
    assert texts(before, "button[name=reveal]") == ["Show the suggestion"]
    assert not before.select("dd, [autofocus]")
    after = drawn("text", revealed=True, **keys)
    assert not after.select("[name=reveal]")
    assert len(after.select("[autofocus] dd")) == 2
    assert not after.select("[autofocus] .text")


def test_highlights_are_revealed_on_the_text():
    keys = {"reveal": "explanation", "condition": "marked"}
    assert texts(drawn("text", **keys), "mark") == []
    assert texts(drawn("text", revealed=True, **keys), "[autofocus] mark") == ["larger?"]


def test_a_button_never_reveals_nothing_in_silence():
    assert not view("text", reveal="explanation", condition="plain").offers_reveal
    empty = item(columns={"gpt_reason": ""})
    page = drawn("text", reveal="explanation", record=empty, revealed=True)
    assert texts(page, "[autofocus]") == ["There is nothing more to show."]


def test_an_error_takes_the_focus_from_revealed_facts():
    shown = view("text", ask="final", reveal="prediction", revealed=True, errors={"final": "No."})
    page = BeautifulSoup(html(with_focus_on_first_error(shown)), "html.parser")
    assert [found.name for found in page.select("[autofocus]")] == ["input"]


def mixed():
    screen = {"show": [*ADVICE.split(), "column:topic"], "ask": "final"}
    given = {"explanation": "column:gpt_reason", "instructions": ""}
    right = {"prediction": "column:right", "confidence": "column:sure"}
    factors = {
        "reason": {"assign": "trial", "levels": {"none": {}, "given": given}},
        "adviser": {"levels": {"model": {"instructions": "A model."}, "right": right}},
    }
    table = quiz().model_dump(exclude={"conditions"}, exclude_unset=True)
    phases = [{"name": "main", "items": 4, "screens": [screen]}]
    return type(quiz()).model_validate(table | {"factors": factors, "phases": phases})


def test_the_worked_example_is_a_question_and_shows_what_only_some_trials_have():
    worked = worked_example(mixed().with_own_options(), "right")
    page = BeautifulSoup(html(worked=worked), "html.parser")
    assert texts(page, ".item-options li") == ["A A whisk", "B A racket", "C A ladle"]
    assert texts(page, ".advice dt") == ["The assistant suggests", "How sure it is", "Why"]
    assert "program" not in page.text


def test_the_practice_question_has_the_advice_that_a_condition_takes_from_columns():
    protocol, name = mixed(), "none.right"
    [record] = example_records(protocol.with_own_options(), name)
    advised = as_advised(protocol.condition(name), record)
    assert (advised["options"][advised["predicted_label"]], advised["confidence"]) == (
        "In an oven",
        0.81,
    )


def test_headings_are_the_researchers_own_texts_and_replace_the_columns_name():
    protocol = mixed()
    assert {"Question", "Why", "Topic", "A model."} <= set(protocol_texts(protocol))
    headed = protocol.model_copy(update={"headings": {"column:topic": "Field"}})
    assert {"Field", "Topic"} & set(protocol_texts(headed)) == {"Field"}
