import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from hits import Status
from tests.hits.stage import OFFER, query_of


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 360, "height": 700})
    yield context.new_page()
    context.close()


@pytest.fixture
def posting(stage):
    """A posting whose study is one page, on another site, that only hands the work back."""

    class Study(BaseHTTPRequestHandler):
        def do_GET(self):
            arrival = stage.client.arrival(query_of(self.path))
            back = stage.client.hand_back(OFFER, arrival, finished=True)
            fields = "".join(
                f"<input type=hidden name={n} value={v}>" for n, v in back.form.items()
            )
            body = f"<a href={back.url}>Finish</a>"
            if back.form:
                body = f"<form method=post action={back.url}>{fields}<button>Finish</button></form>"
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            head = "<html lang=en><title>Study</title><link rel=icon href=data:,>"
            self.wfile.write((head + ("A preview" if arrival.is_preview else body)).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Study) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://localhost:{server.server_port}/start/"
        yield stage.publish(offer=replace(OFFER, entry_url=url))
        server.shutdown()


def test_a_person_does_the_work_on_accessible_pages_at_a_phones_width(stage, posting, page):
    def check_then_click(role, name):
        page.get_by_role(role, name=name).wait_for()
        tags = {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"]}
        found = Axe().run(page, options={"runOnly": tags, "iframes": False})
        assert found.violations_count == 0, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role(role, name=name).click()

    page.goto(stage.sandbox.url)
    if stage.service == "mturk":
        check_then_click("link", "MTurk worker site")
        check_then_click("link", "Preview")
        frame = page.frame_locator("iframe[sandbox]")
        frame.get_by_text("A preview").wait_for()
        check_then_click("button", "Accept")
        frame.get_by_text("Finish").click()
        frame.get_by_text("HIT submitted").wait_for()
    else:
        page.get_by_text("Prolific participant site").click()
        page.get_by_label("Participant ID").fill("AWORKER1")
        page.keyboard.press("Enter")
        page.wait_for_url("**/?worker=AWORKER1")
        check_then_click("button", "Take part")
        check_then_click("link", "Open the study")
        page.get_by_text("Finish").click()
        page.get_by_text("Submission received").wait_for()
    assert stage.statuses(posting) == {"AWORKER1": Status.SUBMITTED}
