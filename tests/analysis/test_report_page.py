import pytest
from axe_playwright_python.sync_playwright import Axe


@pytest.fixture(scope="module")
def page(browser, report):
    page = browser.new_page()
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url))
    page.goto((report.folder / "index.html").as_uri())
    page.folded = page.locator("details.fold:not([open]) h2").all_inner_texts()
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page


def test_the_page_needs_no_other_file_and_its_figures_load(page):
    assert len([url for url in page.requests if not url.startswith("data:")]) == 1
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 6


def test_it_opens_with_the_warning_and_then_the_findings(page):
    assert page.inner_text("body").startswith("SIMULATED")
    assert page.locator("h2").first.inner_text() == "Findings"
    assert page.locator("h2").all_inner_texts() == ["Findings", "The method", *page.folded]
    assert "95% CI" in page.inner_text("li.primary")


def test_users_text_shows_as_its_characters(page, report):
    assert page.locator("script").count() == 0
    assert page.inner_text("h1") == "Why <i>unsure</i>?"
    assert report.model in page.inner_text("#table-table1")
    item = page.locator("article").first
    assert item.locator(".text").inner_text() == report.text
    assert item.locator(".important").all_inner_texts() == ["warm"]
    assert item.locator(".uncertain").all_inner_texts() == ["<script>alert(1)</script>", "dull"]


def test_the_appendix_follows_the_checklist_and_admits_its_gaps(page):
    headings = page.locator("#appendix h3").all_inner_texts()
    assert [heading[:2] for heading in headings[:5]] == ["D1", "D2", "D3", "D4", "D5"]
    assert page.inner_text("dt:text('Pay per hour') + dd") == "$14.20"
    assert page.inner_text("dt:text('Approval') + dd") == "Not recorded"


def test_on_a_phone_only_tables_scroll_sideways_and_axe_finds_nothing(page):
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    result = Axe().run(page)
    assert result.violations_count == 0, result.generate_report()
