import boto3
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from studyapp.dashboard.login import set_password
from studyapp.models import Answer
from tests.studyapp.tab import Tab

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
PHONE = {"width": 360, "height": 640}
EVERY_PAGE = {
    "pay": {"per_item": "0.60"},
    "design": {"practice": True, "attention_checks": 1},
    "datasets": {"reviews": {"content_warning": "Some texts are rude."}},
}


def open_study(page, lab):
    """Return the page or frame that holds the study."""
    if lab.platform == "link":
        page.goto(lab.url)
        page.get_by_role("button", name="Take part").press("Enter")
        page.wait_for_url("**/task/**")
        return page
    page.goto(f"{lab.sandbox.url}/{lab.platform}/")
    if lab.platform == "prolific":
        page.get_by_role("button", name="Take part").press("Enter")
        page.get_by_role("link", name="Open the study").press("Enter")
        page.wait_for_url("**/task/**")
        return page
    page.get_by_role("link", name="Preview").first.press("Enter")
    expect(page.frame_locator("iframe").get_by_text("This is a preview")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Accept").press("Enter")
    frame = page.query_selector("iframe").content_frame()
    frame.wait_for_url("**/task/**")
    return frame


def each_page(frame):
    while frame.locator("[name=step]").count():
        with frame.expect_navigation():
            yield frame.locator("[type=radio]").count() > 0


def by_mouse(frame, is_question):
    # A page ignores the mouse at first, which only the test of a slow double click waits out.
    frame.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    if is_question:
        frame.locator(".option").nth(1).click()
    frame.locator("form button").click()


def by_keyboard(page, frame, is_question):
    if is_question:
        expect(frame.locator("form.question")).to_be_focused()
        page.keyboard.press("2")
    else:
        for _ in range(20):
            page.keyboard.press("Tab")
            if frame.locator("form button:focus").count():
                break
    page.keyboard.press("Enter")


def hand_in(lab, frame):
    if lab.sandbox:
        with frame.expect_navigation():
            frame.locator("form button, a.button").first.press("Enter")


def faults(page):
    found = [violation["id"] for violation in Axe().run(page, options=WCAG).response["violations"]]
    overflows = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return found + ["scrolls sideways"] * overflows


@pytest.mark.parametrize(
    ("way", "platform"),
    [
        ("keyboard", "mturk"),
        ("no javascript", "prolific"),
        ("phone", "link"),
        pytest.param("keyboard", "link", marks=pytest.mark.full),
        pytest.param("keyboard", "prolific", marks=pytest.mark.full),
        pytest.param("no javascript", "link", marks=pytest.mark.full),
        pytest.param("no javascript", "mturk", marks=pytest.mark.full),
        pytest.param("phone", "prolific", marks=pytest.mark.full),
        pytest.param("phone", "mturk", marks=pytest.mark.full),
    ],
)
def test_a_sitting_can_be_completed(browser, new_lab, platform, way):
    lab = new_lab(platform).publish().serve()
    options = {"no javascript": {"java_script_enabled": False}, "phone": {"viewport": PHONE}}
    with browser.new_context(**options.get(way, {})) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and complaints.append(message))
        frame = open_study(page, lab)
        for is_question in each_page(frame):
            if way == "phone":
                assert not frame.evaluate("document.documentElement.scrollWidth > innerWidth")
            if way == "keyboard":
                by_keyboard(page, frame, is_question)
            else:
                by_mouse(frame, is_question)
        hand_in(lab, frame)
        cookies = [
            cookie["path"] for cookie in context.cookies() if cookie["domain"] == "localhost"
        ]
        assert (cookies, complaints) == (["/start/"] * (platform == "link"), [])
    answers = tuple(Answer.objects.order_by("question").values_list("value", flat=True))
    assert answers == ("cheerful", "2", "no", "2", "uncertainty")
    assert "$0.30" in lab.run("pay", "--yes").splitlines()[0]


def test_a_hit_done_in_the_frame_is_listed_and_approved_by_plain_boto3(browser, new_lab):
    lab = new_lab("mturk", texts=1).publish().serve()
    with browser.new_context() as context:
        frame = open_study(context.new_page(), lab)
        frame.evaluate("document.cookie = 'third=party; SameSite=None; Secure'")
        assert frame.evaluate("document.cookie") == ""
        for is_question in each_page(frame):
            by_mouse(frame, is_question)
        hand_in(lab, frame)
    mturk = boto3.client("mturk", endpoint_url=lab.sandbox.url, region_name="us-east-1")
    (hit,) = mturk.list_hits()["HITs"]
    (assignment,) = mturk.list_assignments_for_hit(HITId=hit["HITId"])["Assignments"]
    assert assignment["AssignmentStatus"] == "Submitted"
    mturk.approve_assignment(AssignmentId=assignment["AssignmentId"])
    assert lab.payments() == [(assignment["WorkerId"], "reward", 30)]
    assert "Nothing is due" in lab.run("pay", "--yes")


def test_back_and_a_double_click_land_on_the_current_question(browser, new_lab):
    lab = new_lab().publish().serve()
    url = lab.arrive("p1").until("q1").url
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        page.locator(".option").first.click()
        page.get_by_role("button", name="Next").dblclick()
        expect(page.locator("h1")).to_contain_text("Question 2")
        page.go_back()
        if page.url == "about:blank":
            page.go_forward()
        expect(page.locator("h1")).to_contain_text("Question 2")
        expect(page.locator(":checked")).to_have_count(0)


@pytest.mark.parametrize("java_script", [True, False])
def test_a_slow_double_click_ticks_nothing_on_the_next_page(browser, new_lab, java_script):
    lab = new_lab().publish().serve()
    with browser.new_context(java_script_enabled=java_script) as context:
        page = context.new_page()
        page.goto(lab.arrive("p1").until("q1").url)
        page.locator(".option").first.click()
        with page.expect_navigation():
            page.get_by_role("button", name="Next").click()
        # The page's clock is held at 0.4 seconds, however slow this machine is.
        page.evaluate("document.getAnimations().forEach(a => { a.pause(); a.currentTime = 400; })")
        box = page.locator(".option").nth(1).bounding_box()
        page.mouse.click(box["x"] + 50, box["y"] + 20)
        assert page.locator(":checked").count() == 0
        with page.expect_navigation():
            by_mouse(page, is_question=True)
        expect(page.locator("h1")).to_contain_text("Question 3")


@pytest.mark.full
def test_the_stand_in_keeps_two_participants_in_one_browser_apart(browser, new_lab):
    lab = new_lab("prolific").publish().serve()
    with browser.new_context() as context:
        pages = {name: context.new_page() for name in ("ann", "bob")}
        for name, page in pages.items():
            page.goto(f"{lab.sandbox.url}/prolific/?worker={name}")
            page.get_by_role("button", name="Take part").click()
            page.get_by_role("link", name="Open the study").click()
            page.wait_for_url("**/task/**")
        Tab(over_http=True).open(pages["ann"].url).finish()
        pages["ann"].reload()
        hand_in(lab, pages["ann"])
        pages["ann"].get_by_role("button", name="ann").click()
        expect(pages["ann"].get_by_text("awaiting review")).to_be_visible()
        pages["bob"].goto(f"{lab.sandbox.url}/prolific/preview?posting={lab.prolific_study['id']}")
        expect(pages["bob"].get_by_text("pressed Preview")).to_be_visible()
    lab.run("pay", "--yes")
    assert lab.payments() == [("ann", "reward", 30)]


@pytest.mark.long
@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.full)])
def test_axe_finds_no_violation_on_any_page(browser, new_lab, is_whole):
    """The small version leaves out the questions, which other tests check, and the platforms."""
    lab = new_lab(**EVERY_PAGE).publish().serve()
    set_password("a long password")
    lab.run("preview")
    found = {}
    with browser.new_context(viewport=PHONE) as context:
        page = context.new_page()

        def check(url=None):
            if url:
                page.goto(url)
            found[page.title(), len(found)] = faults(page)

        check(lab.url)
        open_study(page, lab)
        for is_question in each_page(page):
            if is_whole or not is_question:
                check()
            by_mouse(page, is_question)
        check()
        quitter = lab.arrive("p2")
        for url in (f"{quitter.url}stop/", f"{lab.url}/declined/", f"{lab.url}/consent/"):
            check(url)
        quitter.until("q1")
        check(quitter.url + "stop/")
        page.goto(quitter.url)
        page.evaluate("document.forms[0].noValidate = true")
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("alert")).to_be_visible()
        check()
        for path in ("start/?participant=p3", "task/forged/", "nowhere/", "dashboard/"):
            check(f"{lab.url}/{path}")
        page.get_by_label("Password").fill("a long password")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for path in ("", "participants/", "participants/?q=p2", "items/"):
            check(f"{lab.url}/dashboard/{path}")
        check((lab.folder / "preview.html").as_uri())
        lab.run("close")
        check(f"{lab.url}/dashboard/")
        for platform in ("mturk", "prolific") if is_whole else ():
            other = new_lab(platform, **EVERY_PAGE).publish().serve()
            check(other.arrive("p1").finish().url)
            check(f"{other.url}/start/?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=X")
    assert len(found) > (28 if is_whole else 18)
    assert {name: problems for name, problems in found.items() if problems} == {}
