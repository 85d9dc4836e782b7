import pytest
from bs4 import BeautifulSoup

from tests.protocols.samples import record
from tests.studyapp.participant_pages.drawing import PROTOCOL, html, view_of

MARKING = next(name for name, each in PROTOCOL.questions.items() if each.type == "words")
HEATMAP = next(name for name, each in PROTOCOL.conditions.items() if each.display == "heatmap")


def page(*arguments, **options):
    return BeautifulSoup(html(view_of(*arguments, **options)), "html.parser")


@pytest.mark.parametrize(("show", "ask"), [("text", ""), ("text explanation", ""), ("", MARKING)])
def test_each_part_of_a_pair_stands_under_its_name(show, ask):
    text, cut = record()["text"], record()["spans"][3][0]
    parts = [
        {"name": "premise", "start": 0, "end": cut - 1},
        {"name": "the_claim", "start": cut, "end": len(text)},
    ]
    passage = page(HEATMAP, show, ask, fields={"parts": parts}).select_one("p.text")
    for name in passage.select(".part-name"):
        name.replace_with(f"[{name.text}]")
    assert passage.text.strip() == f"[Premise]{text[: cut - 1]}[The claim]{text[cut:]}"


def test_a_target_is_named_only_where_its_words_are_shown():
    fields = {"target": "zebra"}
    assert "for or against “zebra”" in page(HEATMAP, "text explanation", fields=fields).text
    assert "zebra" not in page(HEATMAP, "text", fields=fields).text
    assert "for or against" not in page(HEATMAP, "text explanation").text
