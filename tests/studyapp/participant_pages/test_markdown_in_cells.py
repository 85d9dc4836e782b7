import pytest
from bs4 import BeautifulSoup

from protocols import limits
from studyapp.participant_pages.rich_text import rich_text


def drawn(text, **options):
    return BeautifulSoup(rich_text(text, **options), "html.parser")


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
    ],
)
def test_anything_else_stays_as_it_was_typed(text):
    page = drawn(text)
    assert ([tag.name for tag in page.find_all()], page.text.strip()) == (["p"], text)


def test_an_image_is_never_fetched_and_links_can_be_turned_off():
    text = "![a](https://example.org/a.png) <https://example.org>"
    assert [tag.name for tag in drawn(text).find_all()] == ["p", "a", "a"]
    assert drawn(text, draws_links=False).text.strip() == text


def test_line_breaks_and_a_lists_numbers_are_kept():
    page = drawn("A) One\nB) Two\n\n3. Three\n4. Four")
    assert (len(page.select("br")), page.ol["start"]) == (1, "3")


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
