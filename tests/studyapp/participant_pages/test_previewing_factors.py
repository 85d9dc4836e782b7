from bs4 import BeautifulSoup

from protocols import Protocol
from studyapp.participant_pages.captions import who_meets
from tests.studyapp.participant_pages.advice_pages import HEADINGS, texts
from tests.studyapp.participant_pages.advice_study import record

ADVICE = ["prediction", "explanation"]
GIVEN = {"explanation": "column:gpt_reason", "title": "With a reason"}
PROTOCOL = {
    "headings": HEADINGS,
    "factors": {
        "reason": {"assign": "trial", "levels": {"none": {}, "given": GIVEN}},
        "forcing": {"levels": {"wait": {}, "demand": {"instructions": "Press the button."}}},
        "filler": {"levels": {f"f{number}": {} for number in range(9)}},
    },
    "phases": [
        {
            "name": "main",
            "items": 2,
            "screens": [
                {"show": "text", "ask": "first", "time_limit": 90},
                {"when": {"forcing": "wait"}, "show": ADVICE, "ask": "final", "wait": 1},
                {"when": {"forcing": "demand"}, "show": "text", "reveal": ADVICE, "ask": "final"},
                {"when": {"answer:final": "A"}, "show": "verdict:final"},
            ],
        }
    ],
    "questions": {
        name: {"prompt": f"Your {name} answer?", "type": "label", "key": "gold"}
        for name in ("first", "final")
    },
}


def test_36_conditions_share_the_screens_that_look_alike(new_lab):
    records = [record("Which one?"), record("And now?", predicted_label=None, confidence=None)]
    lab = new_lab(protocol=PROTOCOL, records=records)
    lab.run("preview")
    page = BeautifulSoup((lab.folder / "preview.html").read_text("utf-8"), "html.parser")
    groups = {heading.text: heading.find_next("div") for heading in page.select("h2[id^=group]")}
    assert "A racket" in groups["The task"].text
    assert list(groups)[1:3] == ["The task", "The task: main"]
    assert texts(groups["The task"], "figcaption") == [
        "Instructions (forcing: wait)",
        "Instructions (forcing: demand)",
    ]
    assert texts(groups["The task: main"], "figcaption") == [
        "main, screen 1, with a limit of 90 seconds",
        "main, screen 1, with an answer refused",
        "main, screen 2, with a wait of 1 second (reason: none; forcing: wait)",
        "main, screen 2, with a wait of 1 second, sent too soon (reason: none; forcing: wait)",
        "main, screen 2, with a wait of 1 second (reason: With a reason; forcing: wait)",
        "main, screen 3, before the button is pressed (reason: none; forcing: demand)",
        "main, screen 3, after the button is pressed (reason: none; forcing: demand)",
        "main, screen 3, before the button is pressed (reason: With a reason; forcing: demand)",
        "main, screen 3, after the button is pressed (reason: With a reason; forcing: demand)",
        "main, screen 4, if the answer to final is “A”",
        "main, screen 4, after another answer",
    ]
    assert [len(text.select(".screen")) for text in page.select(".listed")] == [8, 8]
    assert "says C: <Venus>, 80% gold: B: Jupiter" in texts(page, ".listed .about")
    assert "None" not in page.main.text
    assert not page.select("[autofocus]")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))


def test_conditions_that_no_levels_describe_are_listed_by_title():
    protocol = Protocol.model_validate(PROTOCOL)
    assert who_meets(protocol, ["given.wait.f0", "none.demand.f0"]) == (
        "With a reason, wait, f0 or none.demand.f0"
    )
