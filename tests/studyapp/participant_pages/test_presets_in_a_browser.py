import pytest

from protocols import BUILTIN
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults, open_study
from tests.studyapp.tab import Tab


def fill_in(page):
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    for group in page.locator("fieldset").all():
        group.locator("label").nth(1).click()
    for field in page.locator("form.question :is(textarea, [type=text])").all():
        field.fill("33")


@pytest.mark.full
@pytest.mark.parametrize("name", BUILTIN)
def test_each_kind_of_page_of_a_preset_works_on_a_phone_and_passes_axe(browser, new_lab, name):
    lab = new_lab(protocol=name, texts=20).publish().serve()
    found = {}
    with browser.new_context(viewport=PHONE) as context:
        page = open_study(context.new_page(), lab)
        tab = Tab(over_http=True).open(page.url)
        while "step" in tab.hidden:
            kind = tuple(tag.name for tag in tab.page.select("main *:not(mark)"))
            if kind in found:
                tab.send()
                continue
            page.reload()
            found[kind] = faults(page)
            fill_in(page)
            with page.expect_navigation():
                page.locator("form button").first.click()
            step = tab.hidden["step"]
            assert tab.open(tab.url).hidden.get("step") != step
        page.reload()
        found["last"] = faults(page)
        lab.run("preview")
        page.goto((lab.folder / "preview.html").as_uri())
        page.locator(".listed > summary").first.click()
        found["preview"] = faults(page)
    assert len(found) >= 5
    assert [problems for problems in found.values() if problems] == []
