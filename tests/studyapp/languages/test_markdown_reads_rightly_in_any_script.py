import os
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from studyapp.serving.templating import markdown
from tests.studyapp.languages.studies import lab_in

#: The characters of a stretch of the page's text, in the order that they are drawn from the left.
AS_DRAWN = """(element, wanted) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), all = [];
  for (let node; (node = walker.nextNode()); )
    for (let i = 0; i < node.length; i++) {
      const range = new Range();
      range.setStart(node, i), range.setEnd(node, i + 1);
      if (!/\\p{Cf}/u.test(node.data[i]))
        all.push([node.data[i].replace("\\n", " "), range.getBoundingClientRect().x]);
    }
  const start = all.map(([character]) => character).join("").indexOf(wanted);
  const drawn = all.slice(start, start + wanted.length).sort((a, b) => a[1] - b[1]);
  return drawn.map(([character]) => character).join("");
}"""
#: From what is typed in consent.md to what must be drawn, from the left.
LEFT_TO_RIGHT = {
    "+966 11 467 0000": "+966 11 467 0000",
    "(011) 467-0001": "(011) 467-0001",
    "٠١١ ٤٦٧ ٠٠٠٢": "٠١١ ٤٦٧ ٠٠٠٢",
    "+20 **2 3567** 0003": "+20 2 3567 0003",
    "+971 4\n123 0004": "+971 4 123 0004",
    "2027.irb@example.edu": "2027.irb@example.edu",
    "<https://example.edu/irb/>": "https://example.edu/irb/",
    "`14-2027/B`": "14-2027/B",
    "Dr. **Lee** (Room 12)": "Dr. Lee (Room 12)",
    "-5": "-5",
    "$0.30": "$0.30",
}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**风险。**据我们所知", "<strong>风险。</strong>据我们所知"),
        ("请按**“同意”**继续", "请按<strong>“同意”</strong>继续"),
        ("これは*「重要」*です", "これは<em>「重要」</em>です"),
        ("**위험(risk)**은", "<strong>위험(risk)</strong>은"),
        ("**风险：**IRB，**报酬。**无", "<strong>风险：</strong>IRB，<strong>报酬。</strong>无"),
        ("三 * 四 * 五，`**码。**字`", "三 * 四 * 五，<code>**码。**字</code>"),
    ],
)
def test_emphasis_needs_no_spaces_where_a_script_has_none(text, html):
    assert markdown(text) == f"<p>{html}</p>\n"


def test_english_is_still_commonmark():
    text = "**Risks.**None, *a*b, 2 * 3, snake_case_name and +1 555 0100."
    assert markdown(text) == MarkdownIt().render(text)


def test_right_to_left_text_stays_text_and_keeps_its_links():
    html = markdown("راسل <b>x</b> أو [الموقع](https://example.edu/1)")
    assert "<b>" not in html and 'href="https://example.edu/1"' in html


def test_arabic_consent_draws_numbers_and_addresses_from_the_left(browser, new_lab):
    lab = lab_in(new_lab, "ar")
    lab.edit(ethics={"contact": "هاتف +966 12 000 0005"})
    lines = [f"للتواصل {typed}، شكرًا." for typed in [*LEFT_TO_RIGHT, "7, 8, 9"]]
    (lab.folder / "consent.md").write_text("\n\n".join(lines), "utf-8")
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(lab.publish().arrive("p1").html)
        if folder := os.environ.get("SECONDGUESS_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / "ar-consent.png", full_page=True)
        wanted = [*LEFT_TO_RIGHT.values(), "+966 12 000 0005", "2027-14", "US$"]
        assert [page.locator("main").evaluate(AS_DRAWN, text) for text in wanted] == wanted
        assert page.locator("main").evaluate(AS_DRAWN, "7, 8, 9") == "9 ,8 ,7"
