import pytest
from bs4 import BeautifulSoup

from protocols import limits
from studyapp.participant_pages.rich_text import rich_text


def drawn(text):
    return BeautifulSoup(rich_text(text), "html.parser")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("It ==is **so**== and ==so==.", ["is so", "so"]),
        ("这是==重点。==而==那个==不是", ["重点。", "那个"]),
        ("الأول و==الثاني== معا", ["الثاني"]),
        ("[a ==b==](https://example.org)", ["b"]),
        ("if a == b or c == d", []),
        ("x==1 and f(y)==2, a===b===c", []),
        ("`==code==` and ==open", []),
    ],
)
def test_highlights(text, marked):
    assert [mark.text for mark in drawn(text).select("mark")] == marked


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x> &amp;",
        "[a](javascript:alert(1)) [b](http://example.org) [c](/stop/) [d](https:///x)",
        "<mailto:a@example.org> <a@example.org>",
        "# Not a heading",
        "[1]: https://example.org",
        "2*3*4, (a)*(b)*(c) and x**2 + y**2",
        "It`s the students` view of the `80s and `90s",
    ],
)
def test_anything_else_stays_as_it_was_typed(text):
    page = drawn(text)
    assert ([tag.name for tag in page.find_all()], page.text.strip()) == (["p"], text)


def test_an_image_is_never_fetched():
    text = "![a](https://example.org/a.png) <https://example.org>"
    assert [tag.name for tag in drawn(text).find_all()] == ["p", "a", "a"]


def test_signs_at_the_edge_of_a_word_are_markup():
    page = drawn("**L**ight, *3* and **91** aren`t `a*b`, ``c`` or 用`d`来")
    assert [tag.text for tag in page.select("p > *")] == ["L", "3", "91", "a*b", "c", "d"]


def test_line_breaks_and_a_lists_numbers_are_kept():
    page = drawn("A) One\nB) Two\n\n3. Three\n5. Five")
    assert (len(page.select("br")), [entry["value"] for entry in page.select("li")]) == (
        1,
        ["3", "5"],
    )


def test_emphasis_needs_no_spaces_in_chinese_and_a_number_keeps_its_order_in_arabic():
    assert drawn("**风险。**据说").strong.text == "风险。"
    assert drawn("اتصل على **+966 11 467** الآن").bdo.text == "+966 11 467"


@pytest.mark.parametrize(
    "text",
    ["[*a*<" * (limits.MARKDOWN_BRACKETS + 1), "*a* " * limits.MARKDOWN_CHARACTERS],
    ids="12",
)
def test_a_text_that_would_be_slow_to_parse_is_shown_whole_as_typed(text):
    assert drawn(text).text == text
