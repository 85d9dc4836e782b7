import io

import pytest
from matplotlib.figure import Figure

from explain import Explainer
from tests.explain.games import REVIEW, sentiment


def test_the_notebook_view_marks_the_shown_words_and_keeps_markup_as_text(browser):
    text = "😍 <script>alert(1)</script> great <img/src=x> slow"
    explainer = Explainer(sentiment, labels=["bad", "<em>good</em>"])
    page = browser.new_page()
    page.set_content(explainer.from_scores(text, [0, 1, 2, 0, -1], method="mine")._repr_html_())
    assert page.locator("p").first.inner_text() == text
    marks = page.locator("mark")
    assert marks.all_inner_texts() == ["<script>alert(1)</script>", "great", "slow"]
    lines = marks.evaluate_all("all => all.map(mark => getComputedStyle(mark).borderBottomStyle)")
    assert lines == ["solid", "solid", "dashed"]
    assert page.locator("script, img, em").count() == 0


def test_the_plot_has_a_signed_bar_and_an_interval_for_each_word():
    found = Explainer(sentiment).explain(f"{REVIEW} $\\oops$", samples=20)
    ax = found.plot(ax=Figure().subplots())
    ax.figure.savefig(io.BytesIO())
    expected = sorted(zip(found.scores, found.std_errors, found.words, strict=True))
    assert [bar.get_width() for bar in ax.patches] == [score for score, _, _ in expected]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == [word for _, _, word in expected]
    widths = [right[0] - left[0] for left, right in ax.collections[0].get_segments()]
    assert widths == pytest.approx([2 * 1.96 * error for _, error, _ in expected])
