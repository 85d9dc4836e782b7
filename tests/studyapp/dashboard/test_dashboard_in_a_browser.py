import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from studyapp.models import Participant
from tests.studyapp import made_up
from tests.studyapp.participant_pages.test_in_a_browser import PHONE, faults

#: The words of a table that lie on two lines. A hyphen is a fair place to break.
BROKEN_WORDS = """() => [...document.querySelectorAll("table, table *")]
  .flatMap((element) => [...element.childNodes].filter((node) => node.nodeType === 3))
  .flatMap((node) => [...node.data.matchAll(/\\w+/g)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map((word) => word[0]))"""


@pytest.fixture
def lab(new_lab):
    records = made_up.records(4, datasets=["entertainment_reviews"], models=["distilbert_uncased"])
    lab = new_lab(records=records, exclusions={"min_seconds_per_item": 5}).publish()
    (tab,) = lab.complete("ann")
    tab.open(tab.url, {"feedback": "Incomprehensibility notwithstanding, I finished."})
    lab.run("pay", "--yes")
    return lab.serve()


@pytest.fixture
def page(browser, lab, dashboard):
    session = dashboard().client.cookies["sessionid"].value
    with browser.new_context(viewport=PHONE) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": lab.url}])
        page = context.new_page()
        page.clock.install()
        page.goto(f"{lab.url}/dashboard/")
        yield page


def test_the_counts_update_or_say_why_not(lab, page):
    def after_a_wait(selector):
        page.clock.fast_forward(15_000)
        return expect(page.locator(selector))

    lab.complete("bob")
    after_a_wait("#live").to_contain_text("2 of 4 filled")
    page.context.set_offline(True)
    after_a_wait(".trouble:visible").to_contain_text("the server is down or out of reach")
    page.context.set_offline(False)
    after_a_wait(".trouble:visible").to_have_count(0)
    page.route("**/dashboard/", lambda route: route.fulfill(status=502), times=1)
    after_a_wait(".trouble:visible").to_contain_text("the server is down")
    session = Session.objects.get()
    Session.objects.all().delete()
    after_a_wait(".trouble:visible").to_contain_text("your login has ended")
    session.save()
    lab.run("close")
    after_a_wait("a.button >> nth=0").to_have_text("Download annotations.csv")


@pytest.mark.full
def test_a_search_leads_to_a_person_and_no_table_breaks_a_word_on_a_phone(lab, page):
    found = {"progress": page.evaluate(BROKEN_WORDS)}
    page.get_by_label("Find a participant").fill("ann")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("h1")).to_contain_text(Participant.objects.get().pseudonym)
    found["person"] = page.evaluate(BROKEN_WORDS) + list(faults(page))
    lab.run("close")
    for path in ("participants/", ""):
        page.goto(f"{lab.url}/dashboard/{path}")
        found[path] = page.evaluate(BROKEN_WORDS)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert not any(found.values()), found
