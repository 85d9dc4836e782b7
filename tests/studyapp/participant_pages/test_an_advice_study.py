import json

from bs4 import BeautifulSoup

from studyapp.participant_pages.worked_example import worked_example
from tests.studyapp.languages.studies import OWN, english_in, what_is_read
from tests.studyapp.participant_pages.advice_pages import drawn, item, quiz, texts
from tests.studyapp.participant_pages.advice_study import SECRET, WAIT, advice_lab, record
from tests.studyapp.participant_pages.drawing import html
from tests.studyapp.sittings.samples import LABEL, one_phase
from tests.studyapp.tab import Tab


def pages_of(lab, person):
    """Yield each page of a sitting, pressing every button and sitting out every wait."""
    tab = lab.arrive(person)
    while "step" in tab.hidden:
        yield tab
        if tab.page.select("[name=reveal]"):
            yield tab.open(tab.url, tab.hidden | {"reveal": "1"})
        lab.let_time_pass(seconds=WAIT if tab.page.select("#wait") else 0)
        rows = {box["name"]: "3" for box in tab.page.select(".grid input")}
        assert tab.open(tab.url, tab.form() | rows).status == 200
    yield tab


def test_no_page_names_a_level_column_or_model_and_the_instructions_never_change(new_lab):
    lab = advice_lab(new_lab).publish()
    for person in ("p1", "p2"):
        instructions, reasons = set(), []
        for tab in pages_of(lab, person):
            # A token is random, and may hold any two letters.
            for link in tab.page.select("[href^='link/']"):
                del link["href"]
            assert SECRET not in str(tab.page).lower()
            instructions.update(map(str, tab.page.select("#instructions")))
            if tab.page.select("form .advice"):
                reasons.append("Teachers use far more ink" in tab.text)
        assert (len(instructions), sorted(reasons)) == (1, [False, True])


def test_every_page_is_translated(new_lab):
    lab = advice_lab(new_lab, "ar", study={"title": "اختبار"}, recruit={"description": "اختبار"})
    (lab.folder / "consent.md").write_text(OWN["ar"]["consent"], "utf-8")
    lab.run("preview")
    preview = BeautifulSoup((lab.folder / "preview.html").read_text("utf-8"), "html.parser")
    assert preview.select("#time-limit, [id$=too-early]") and preview.select(".page .warning")
    countdowns = [
        words
        for timer in preview.select(".page [role=timer]")
        for name, words in timer.attrs.items()
        if name.startswith("data-")
    ]
    read = " ".join([*map(what_is_read, preview.select(".page .screen")), *countdowns])
    assert english_in(read.replace("{time}", "")) == []


def test_shared_points_earn_a_bonus_when_the_right_answer_alone_has_most(new_lab):
    odds = {"prompt": "How likely?", "type": "probabilities", "key": "gold", "bonus": "0.05"}
    screens = {"show": ["text"], "ask": ["odds"]}, {"show": ["verdict:odds", "earnings"]}
    records = [record("Which one?"), record("And now?")]
    lab = new_lab(protocol=one_phase(*screens, odds=odds), records=records).publish()
    tab = lab.arrive("p1").send()
    assert "if the right answer alone has the most" in tab.text
    tab.send()
    for on_b, verdict in ((51, "right"), (50, "wrong")):
        tab.open(tab.url, tab.hidden | {"odds.A": 100 - on_b, "odds.B": on_b})
        assert texts(tab.page, "form dd") == [f"Your answer was {verdict}.", "$0.05"]
        tab.send()
    assert [json.loads(row["answer"])["B"] for row in lab.answers()] == [0.51, 0.5]


def test_only_a_group_that_can_earn_a_bonus_hears_of_one(new_lab):
    screens = [
        {"when": {"condition": group}, "show": ["text"], "ask": [name]}
        for group, name in (("unpaid", "first"), ("paid", "final"))
    ]
    groups, final = {"unpaid": {}, "paid": {}}, LABEL | {"bonus": "0.05"}
    lab = new_lab(protocol=one_phase(*screens, conditions=groups, final=final)).publish()
    assert "bonus" not in Tab().open(f"{lab.url}/start/").text
    heard = {}
    for person in ("p1", "p2"):
        pages = [(tab.field, "bonus" in tab.text) for tab in pages_of(lab, person)]
        heard[pages[-2][0]] = [is_told for _, is_told in pages]
    assert heard == {"first": [False] * 5, "final": [False] + [True] * 4}


def test_the_label_that_words_count_for_is_shown_in_its_wording():
    page = drawn("text explanation", condition="marked", record=item(target="B"))
    assert "“Jupiter”" in page.select_one(".target").text


def test_the_worked_example_follows_the_screens_order_and_explains_each_trials_display():
    displays = {name: {"explanation": "loo", "display": name} for name in ("bars", "heatmap")}
    screen = {"show": ["prediction", "text", "explanation"], "ask": "final"}
    phases = [{"name": "main", "items": 2, "screens": [screen]}]
    worked = worked_example(quiz(conditions=displays, assign="trial", phases=phases), "")
    assert [block.fact for block in worked.view.blocks] == screen["show"]
    assert "A bar to the right" in html(worked=worked)
    assert "The darker the word" in html(worked=worked)


def test_the_consent_and_stop_pages_of_a_quiz_count_questions(new_lab):
    tab = advice_lab(new_lab).publish().arrive("p1")
    assert "2 questions" in tab.text
    said = [tab.text, tab.send().follow("Stop").text]
    assert "these questions" in said[1]
    assert not [page for page in said if "text" in page.replace("Consent text", "")]
