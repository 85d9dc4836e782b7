import pytest
from bs4 import BeautifulSoup

from protocols import BUILTIN
from studyapp.languages import language_named, po_files, speaking
from studyapp.languages.catalogues import built_in_entries, shipped, shipped_codes
from studyapp.languages.direction import text_direction
from studyapp.serving.templating import markdown
from studyapp.sittings.invented_texts import (
    PRACTICE,
    PRACTICE_QUESTION,
    WORKED,
    WORKED_QUESTION,
    invented_records,
)
from tests.protocols.samples import everything
from tests.studyapp.languages.studies import english_in, lab_in, what_is_read
from tests.studyapp.languages.template import template

CODES = ["ar", "de", "es", "fr", "ja", "zh"]


def test_the_template_lists_every_text_that_the_code_has():
    assert po_files.TEMPLATE.read_text("utf-8") == template(), (
        "Run `python -m tests.studyapp.languages.template`, and translate what is new."
    )
    assert shipped_codes() == CODES


@pytest.mark.parametrize("code", CODES)
def test_every_text_has_a_sound_translation(code):
    file, english = shipped(code), built_in_entries()
    assert {entry.msgid for entry in po_files.filled_in(file)} == set(english)
    assert "Model-translated" in file.header
    plurals = po_files.count_of_forms(file.metadata["Plural-Forms"], code)
    for entry in file:
        po_files.check_entry(entry, english[entry.msgid], plurals, code)
        if "**" in entry.msgid:
            assert markdown(entry.msgstr).count("<strong>") == entry.msgid.count("**") // 2
    assert language_named(code).is_right_to_left == (code == "ar")


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize(
    ("source", "counts"),
    [
        (WORKED, (2, 2, 2, 1)),
        (PRACTICE, (2, 2, 2, 1)),
        (WORKED_QUESTION, (2, 1, 1, 1)),
        (PRACTICE_QUESTION, (2, 1, 1, 1)),
    ],
)
def test_an_invented_text_keeps_its_highlights_in_translation(code, source, counts):
    with speaking(language_named(code)):
        first, second = invented_records(source, everything(), "pair")
    assert "{" not in first["text"]
    assert [len(r[kind]) for r in (first, second) for kind in ("important", "uncertain")] == [
        *counts
    ]
    assert all(first["text"][start:end].strip() for start, end in first["spans"])


@pytest.mark.parametrize(
    ("code", "platform", "protocol"),
    [
        ("ar", "prolific", "decision"),
        ("zh", "mturk", None),
        *(pytest.param("zh", "link", name, marks=pytest.mark.full) for name in BUILTIN),
    ],
)
def test_no_page_that_a_participant_can_meet_has_english(new_lab, code, platform, protocol):
    lab = lab_in(new_lab, code, platform, protocol=protocol, texts=20 if protocol else 2)
    assert "Warning" not in lab.run("preview")
    pages = BeautifulSoup((lab.folder / "preview.html").read_text("utf-8"), "html.parser")
    assert len(pages.select(".page .screen")) > 30
    assert [english_in(what_is_read(page)) for page in pages.select(".page .screen")] == [
        [] for _ in pages.select(".page")
    ]


def test_arabic_counts_take_their_six_forms():
    forms = {
        language_named("ar")
        .say_count("{count} text", "{count} texts", count)
        .strip("\u2068\u20690123456789 ")
        for count in (1, 2, 3, 11)
    }
    assert len(forms) == 4


@pytest.mark.parametrize(
    ("text", "in_an_english_page", "in_an_arabic_page"),
    [
        ("iPhone هاتف رائع جدا", "rtl", "rtl"),
        ("Samsung Galaxy S24 Ultra Max ممتاز", "ltr", "rtl"),
        ("שלום is how they greet you there", "ltr", "rtl"),
        ("A warm film.", "auto", "auto"),
        ("温暖的电影", "auto", "auto"),
    ],
)
def test_a_text_runs_the_way_of_its_script_whatever_word_is_first(
    text, in_an_english_page, in_an_arabic_page
):
    assert text_direction(text, page_is_right_to_left=False) == in_an_english_page
    assert text_direction(text, page_is_right_to_left=True) == in_an_arabic_page
