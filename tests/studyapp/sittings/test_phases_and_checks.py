import pytest

from studyapp.models import Answer, Attempt
from tests.studyapp.sittings.samples import advice

QUIZ = {
    "prompt": "What do you do?",
    "type": "choice",
    "options": ["sing", "label"],
    "correct": "label",
}
AGE = {"prompt": "How old are you?", "type": "number", "min": 18}


def with_quiz(new_lab, quiz=QUIZ):
    phase = {"name": "quiz", "intro": "We never sing.", "screens": [{"ask": ["task", "age"]}]}
    lab = new_lab(protocol=advice(before=[phase], task=quiz, age=AGE)).publish()
    return lab, lab.arrive("p1").until("task")


@pytest.mark.parametrize(("second_try", "reason"), [("label", ""), ("sing", "comprehension check")])
def test_a_comprehension_check_allows_two_tries(new_lab, second_try, reason):
    lab, tab = with_quiz(new_lab)
    wrong = tab.form("sing")
    assert tab.open(tab.url, wrong).page.select_one("[name=age]")["value"] == "20"
    assert "try once more" in tab.open(tab.url, wrong).text
    assert tab.send(second_try).field == "first"
    tab.finish()
    first = lab.answers()[0]
    assert (first["answer"], first["exclusion_reason"]) == (second_try, reason)


def test_the_form_as_it_comes_back_uses_no_try(new_lab):
    _, tab = with_quiz(new_lab)
    first_try = tab.form("sing")
    as_drawn = {"age": "20"}
    for form in (first_try, first_try, as_drawn, as_drawn):
        tab.open(tab.url, tab.hidden | form)
        assert (tab.status, tab.page.select("[checked]")) == (400, [])
        assert tab.page.select_one("[name=age]")["value"] == "20"
        assert "Your first answer was “sing”" in tab.text
    tab.open(tab.url, tab.form("label") | {"age": "ten"})
    assert ("not right" in tab.text, tab.page.select_one("[checked]")["value"]) == (False, "label")
    assert tab.send("label").field == "first"
    assert Attempt.objects.get().comprehension_failed == 0


def test_a_check_can_be_answered_from_its_own_page(new_lab):
    _, tab = with_quiz(new_lab)
    instructions = tab.send("sing").page.select_one("details[open]").get_text()
    assert "Label each text." in instructions
    assert "We never sing." in instructions
    assert "We never sing." not in tab.send("label").text


def test_a_second_try_stored_without_its_first_answer_goes_on(new_lab):
    _, tab = with_quiz(new_lab)
    Attempt.objects.update(retrying="task")
    assert "try once more" in tab.open(tab.url).text
    assert "first answer" not in tab.text
    assert tab.send("label").field == "first"


def test_the_same_wrong_answer_again_uses_no_try_but_another_does(new_lab):
    _, tab = with_quiz(new_lab, QUIZ | {"options": ["sing", "dance", "label"]})
    for _ in range(3):
        assert "try once more" in tab.open(tab.url, tab.form("sing")).text
    assert Attempt.objects.get().comprehension_failed == 0
    assert tab.send("dance").field == "first"
    assert Attempt.objects.get().comprehension_failed == 1


def test_mending_one_check_and_repeating_another_uses_no_try(new_lab):
    quiz = QUIZ | {"options": ["sing", "dance", "label"]}
    phase = {"name": "quiz", "screens": [{"ask": ["task", "job"]}]}
    lab = new_lab(protocol=advice(before=[phase], task=quiz, job=quiz)).publish()
    tab = lab.arrive("p1").until("task")
    for task in ("sing", "label"):
        assert "try once more" in tab.open(tab.url, tab.form(task) | {"job": "sing"}).text
    assert tab.open(tab.url, tab.form("label") | {"job": "label"}).field == "first"
    assert Attempt.objects.get().comprehension_failed == 0


def test_a_slip_in_one_field_saves_nothing_and_loses_nothing(new_lab):
    _, tab = with_quiz(new_lab)
    tab.open(tab.url, tab.form("label") | {"age": "ten"})
    assert (tab.status, Answer.objects.count()) == (400, 0)
    assert tab.page.select_one("[checked]")["value"] == "label"
    assert tab.page.select_one("[name=age]")["value"] == "ten"


def test_an_example_phase_anywhere_is_met_once_and_not_stored(new_lab):
    example = {
        "example": True,
        "intro": "Try it.",
        "screens": [{"show": ["text"], "ask": ["first"]}],
    }
    protocol = advice(before=[example | {"name": "early"}], after=[example | {"name": "late"}])
    lab = new_lab(protocol=protocol, texts=4, design={"sittings_per_person": 2}).publish()

    def practice_pages(tab):
        pages = 0
        while "step" in tab.hidden:
            pages += tab.heading == "Practice" or "Try it." in tab.text
            tab.send()
        return pages

    assert practice_pages(tab := lab.arrive("p1")) == 4
    assert practice_pages(tab.follow("Do another")) == 0
    assert [row["phase"] for row in lab.answers()] == ["main"] * 8


def test_attention_checks_work_with_any_protocol(new_lab):
    lab = new_lab(protocol=advice(), design={"attention_checks": 1}).publish()
    lab.complete("careful")
    tab = lab.arrive("careless").until("check")
    tab.send(str(int(tab.form()["check"]) % 5 + 1)).finish()
    assert [row["exclusion_reason"] for row in lab.answers()] == [""] * 4 + ["attention check"] * 4


def test_an_example_can_show_the_answer_that_was_just_given(new_lab):
    screens = [{"show": ["text"], "ask": ["first"]}, {"show": ["answer:first", "gold"]}]
    lab = new_lab(protocol=advice(before=[{"name": "try", "example": True, "screens": screens}]))
    tab = lab.publish().arrive("p1").until("first").send("sport")
    assert [dd.text for dd in tab.page.select("dd")] == ["sport", "cooking"]
