import pytest

from studyapp.design.published import load_published
from studyapp.models import Attempt
from studyapp.results.flags import flags
from tests.studyapp.participant_pages.test_in_a_browser import by_mouse

COUNTS = ["copies", "tab_leaves", "sitting_copies", "sitting_tab_leaves"]


def send_counts(tab, copies, leaves):
    return tab.open(tab.url, tab.form() | {"_copies": copies, "_tab_leaves": leaves})


def test_nothing_is_asked_or_counted_by_default(new_lab):
    lab = new_lab().publish()
    tab = lab.arrive("p1")
    assert "count" not in tab.text
    assert tab.send().hidden["step"] == "instructions"
    assert "assistance.js" not in tab.until("q1").html
    send_counts(tab, 3, 3).finish()
    assert Attempt.objects.get().copies is None
    assert set(COUNTS).isdisjoint(lab.exported()[0])


def test_the_pledge_is_named_in_the_consent_text_and_asked_once(new_lab):
    tab = new_lab(design={"assistance": "Pledge"}).publish().arrive("p1")
    assert "without a chatbot" in tab.text
    assert "we count" not in tab.text
    assert tab.send().heading == "Please answer by yourself"
    assert "_copies" not in tab.until("q1").hidden
    assert tab.finish().follow("Do another").field == "q1"


def test_counts_are_exported_and_exclude_nobody_without_a_rule(new_lab, database):
    lab = new_lab(design={"assistance": ["count"]}).publish()
    tab = lab.arrive("p1")
    assert "how often you copy text" in tab.text
    send_counts(send_counts(tab.until("q1"), 2, 1), "9" * 5000, "a copied text").finish()
    lab.complete("no-script")
    assert [[row[name] for name in (*COUNTS, "excluded")] for row in lab.exported()] == [
        ["1001", "1", "1001", "1", "false"],
        ["", "", "", "", "false"],
    ]
    shown = flags(Attempt.objects.earliest("pk"), load_published().rules)
    assert shown == [("1,001 copies", False), ("1 time away from the tab", False)]
    by_screen = [(row["copies"], row["tab_leaves"]) for row in lab.table("answers.csv")]
    assert by_screen[:3] == [("2", "1"), ("999", ""), ("", "")]


def test_a_refused_form_keeps_its_counts_and_a_double_click_adds_none(new_lab):
    tab = new_lab(design={"assistance": "count"}).publish().arrive("p1").until("q1")
    tab.open(tab.url, tab.hidden | {"_copies": 2, "_tab_leaves": 0})
    assert (tab.status, tab.hidden["_copies"]) == (400, "2")
    form = tab.form()
    tab.open(tab.url, form).open(tab.url, form)
    assert Attempt.objects.get().copies == 2


def test_what_is_counted_on_an_attention_check_is_in_the_sittings_counts(new_lab):
    lab = new_lab(design={"assistance": "count", "attention_checks": 1}).publish()
    send_counts(lab.arrive("p1").until("check"), 2, 1).finish()
    assert [lab.exported()[0][name] for name in COUNTS] == ["", "", "2", "1"]


def test_a_frozen_rule_excludes_but_withholds_no_pay(new_lab):
    tables = {"design": {"assistance": "count"}, "exclusions": {"tab_leaves": 3}}
    lab = new_lab("prolific", **tables).publish()
    for name, leaves in (("ann", 3), ("bob", 2)):
        send_counts(lab.arrive(name).until("q1"), 50, leaves).finish().hand_in()
    lab.edit(exclusions={"copies": 1})
    assert "[exclusions] copies was None" in lab.fails("publish", "--yes")
    assert [row["exclusion_reason"] for row in lab.exported()] == ["left the tab", ""]
    lab.run("pay", "--yes")
    assert [amount for *_, amount in lab.payments()] == [30, 30]


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"design": {"assistance": True}}, 'takes "pledge", "count", or both'),
        ({"design": {"assistance": ["pledges"]}}, 'takes "pledge", "count", or both'),
        ({"exclusions": {"copies": 2}}, "needs counts that are not taken"),
    ],
)
def test_a_slip_in_the_keys_names_its_fix(new_lab, tables, words):
    assert words in new_lab(**tables).fails("plan")


def test_the_browser_sends_how_often_and_never_what(browser, new_lab):
    lab = new_lab(design={"assistance": "count"}).publish().serve()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(lab.arrive("p1").until("q1").url)
        page.locator(".text").select_text()
        page.keyboard.press("ControlOrMeta+c")
        # A headless page never loses the focus, so these are the events of switching tabs twice.
        page.evaluate("""for (const hidden of [true, false, true, false]) {
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            dispatchEvent(new Event(hidden ? "blur" : "focus"));
            document.dispatchEvent(new Event("visibilitychange"));
        }""")
        with page.expect_navigation(), page.expect_request("**/task/**") as sent:
            by_mouse(page, is_question=True)
        assert sent.value.post_data == "step=0&_copies=1&_tab_leaves=2&q1=cheerful"
        with page.expect_navigation():
            by_mouse(page, is_question=True)
    assert [(row["copies"], row["tab_leaves"]) for row in lab.answers()] == [("1", "2"), ("0", "0")]
