import json

import pytest

from hits import read_answers


def document(*pairs):
    answers = "".join(
        f"<Answer><QuestionIdentifier>{name}</QuestionIdentifier>{value}</Answer>"
        for name, value in pairs
    )
    return f'<QuestionFormAnswers xmlns="urn:any">{answers}</QuestionFormAnswers>'


def test_empty_repeated_and_selected_values_are_all_kept():
    xml = document(
        ("a", "<FreeText/>"),
        ("b", "<FreeText>x &amp; y</FreeText>"),
        ("b", "<FreeText>caf&#233;</FreeText>"),
        ("c", "<SelectionIdentifier>yes</SelectionIdentifier>"),
    )
    assert read_answers(xml) == {"a": "", "b": "x & y|café", "c": "yes"}


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("", "not well-formed"),
        (document(("a", "<FreeText>")), "not well-formed.*line 1"),
        ("<html/>", "holds <html>"),
        (document(("", "")), "number 1 has no"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + document(), "DTD"),
    ],
)
def test_another_document_is_refused(xml, message):
    with pytest.raises(ValueError, match=message):
        read_answers(xml)


def test_real_documents_are_read(outside_data):
    def read(name):
        return read_answers((outside_data / "exports" / f"answer_{name}.xml").read_bytes())

    assert read("single") == {"plausibility": "4"}
    assert list(read("several").values()) == ["BFAKEFAKE00", "Green", "Relaxation", "Authentic"]
    assert json.loads(read("json_in_field")["answer_0"])["good"][0]["model"] == "plain"
    (form,) = json.loads(read("crowd_form_docs_example")["taskAnswers"])
    assert form["country"] == "United States"
