import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from studyapp.design.consent import consent_text
from studyapp.design.draft import draft_design
from studyapp.folder.study import load_study
from studyapp.participant_pages.preview import preview_page
from tests.studyapp.languages.template import PRESETS
from tests.studyapp.tab import Tab


def preview(lab):
    lab.run("preview")
    return BeautifulSoup((lab.folder / "preview.html").read_text("utf-8"), "html.parser")


def outline(element):
    """A page's headings, questions and controls, which do not depend on its text."""
    parts = element.select("h1:not(.place), h2, legend, button, a, dt, label[for]")
    return [" ".join(part.get_text().split()) for part in parts]


@pytest.mark.parametrize(
    ("platform", "protocol"),
    [
        ("link", None),
        ("prolific", "decision"),
        pytest.param("mturk", "simulation", marks=pytest.mark.full),
        pytest.param("link", "comparison", marks=pytest.mark.full),
    ],
)
def test_every_page_that_the_server_sends_is_in_the_preview(new_lab, platform, protocol):
    lab = new_lab(
        platform,
        protocol=protocol,
        texts=20 if protocol else 2,
        design={"attention_checks": 1, "assistance": "pledge"},
        datasets={"reviews": {"content_warning": "Some texts are rude."}},
        pay={"per_item": "0.90"},
    )
    previewed = [outline(page) for page in preview(lab).select(".page .screen")]
    lab.publish()
    tab, met = lab.arrive("p1"), []
    met.append(outline(Tab().open(tab.url + "stop/").page.main))
    while "step" in tab.hidden:
        if tab.field != "check":
            met.append(outline(tab.page.main))
        tab.send()
    met.append(outline(tab.page.main))
    for path in ("task/forged/", "nowhere/", "declined/", "start/?participant=<"):
        met.append(outline(Tab().open(f"{lab.url}/{path}").page.main))
    assert [page for page in met if page not in previewed] == []


def test_each_condition_has_its_own_pages(new_lab):
    page = preview(new_lab(protocol="decision", texts=20))
    groups = {h.get_text(): h.find_next("div") for h in page.select("h2[id^=group]")}
    names = [f"The task: {name}" for name in ("alone", "advice", "explained")]
    assert list(groups) == ["Arriving", *names, "Stopping and finishing", "Being turned away"]
    assert ["The program’s label" in groups[name].get_text() for name in names] == [0, 1, 1]
    assert [bool(groups[name].select("mark")) for name in names] == [0, 0, 1]
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))


def test_without_the_items_it_holds_no_key(new_lab):
    study = load_study(new_lab().folder)
    html = preview_page(draft_design(study), consent_text(study), with_items=False)
    assert "I agree to take part" in html
    assert "the key to" not in html
    assert "gold:" not in html


@pytest.mark.full
def test_the_list_is_compact_and_searchable_and_no_button_leads_away(browser, new_lab):
    lab = new_lab(texts=30)
    first_id = preview(lab).select_one(".listed code").get_text()
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, url = context.new_page(), (lab.folder / "preview.html").as_uri()
        page.goto(url)
        assert page.locator("#group-1").bounding_box()["y"] < 4 * 800
        rows, search = page.locator(".listed:visible"), page.get_by_label("Search by word")
        for words, found in (("TEXT 17a", 1), (f" {first_id}", 1), ("ss", 15), ("zebra", 0)):
            search.fill(words)
            expect(rows).to_have_count(found)
        expect(page.get_by_role("status")).to_have_text("0 of 30 texts")
        search.fill("17a")
        rows.locator("summary").click()
        expect(rows.get_by_text("the key to q1")).to_be_visible()
        page.get_by_role("button", name="I agree to take part").click()
        page.get_by_role("link", name="I do not agree").click()
        assert page.url == url


def test_the_ethics_table_ends_the_consent_text_and_fills_the_templates_blank(new_lab):
    ethics = {"board": "The *Review* <b>Board</b>", "approval": 2027, "contact": "a_b_@example.org"}
    lab = new_lab(ethics=ethics)
    (lab.folder / "consent.md").write_text((PRESETS / "consent.md").read_text("utf-8"))
    tab = lab.publish().arrive("p1")
    assert "Ethical review: [FILL IN" not in tab.text
    assert [item.get_text() for item in tab.page.select("li")] == [
        "Ethics board: The *Review* <b>Board</b>",
        "Approval number: 2027",
        "To reach the board: a_b_@example.org",
    ]
