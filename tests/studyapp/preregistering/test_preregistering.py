import json
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from explain import write_records
from protocols import builtin_text
from studyapp.design.departures import change
from studyapp.models import FrozenDesign
from tests.studyapp import made_up
from tests.studyapp.sittings.samples import advice, with_columns

HYPOTHESIS = {"hypothesis": "Shapley <b>helps</b>."}
ASPREDICTED = ["Data collection", "Hypothesis", "Dependent variables", "Conditions", "Analyses"]
ASPREDICTED += ["Outliers and exclusions", "Sample size", "Anything else"]


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)


def page(lab, name):
    return BeautifulSoup((lab.folder / name).read_text(), "html.parser")


def text(lab, name):
    return " ".join(page(lab, name).get_text(" ").split())


def report(lab):
    lab.run("export")
    lab.run("analyze")
    return text(lab, "report/index.html")


def test_it_answers_aspredicteds_questions_from_the_study(new_lab):
    primary = {"question": "q1", "first": "ss", "second": "loo"}
    lab = new_lab(texts=40, study=HYPOTHESIS, design={"raters": 5}, analysis={"primary": primary})
    lab.edit(wording={"q3": "Up or down?"}, exclusions={"min_seconds_per_item": 2})
    lab.run("preregister")
    headings = [h.text for h in page(lab, "preregistration.html").select(".answers h2")]
    assert headings == [f"{n}. {title}" for n, title in enumerate(ASPREDICTED, start=1)]
    detects = re.search(r"Detects +(.*)", lab.run("plan"))[1]
    assert "preregistration" not in lab.publish().printed
    written = text(lab, "preregistration.html")
    for fact in (
        *("Nobody has answered yet", "Shapley <b>helps</b>.", "Up or down?", "under 2 seconds"),
        *("accuracy on “q1”, method “ss” minus “loo”", "200 annotations", detects),
        FrozenDesign.objects.get().hash,
    ):
        assert fact in written


def test_a_protocols_conditions_measures_and_stored_answers_are_described(new_lab):
    survey = {"name": "survey", "screens": [{"ask": ["age", "why"]}]}
    asked = {"age": {"prompt": "Age?", "type": "number"}, "why": {"prompt": "Why?", "type": "text"}}
    plan = {"reliance": {"initial": "first", "final": "final"}}
    lab = new_lab("prolific", protocol=advice(after=[survey], **asked) | {"analysis": plan})
    lab.edit(study=HYPOTHESIS, ethics={"approval": "X-17"}, pay={"per_sitting": "1.50"})
    lab.run("preregister")
    written = text(lab, "preregistration.html")
    for fact in (
        "3 conditions. The condition varies between people",
        "RAIR",
        "No comparison is primary",
    ):
        assert fact in written
    for_the_board = text(lab, "ethics.html")
    assert for_the_board.startswith("For ethics review")
    for fact in (
        *("X-17", "$1.50, and up to $0.10", "id on Prolific", "not about a text: Age?"),
        *("in answer to: Why?", "You may stop at any time.", "A program gives reasons.", "funny"),
    ):
        assert fact in for_the_board


def test_without_a_declared_primary_the_five_questions_are_planned_for_q3_against_q1(new_lab):
    keys = tomllib.loads(builtin_text("uncertainty"))
    declared = new_lab(protocol=keys, texts=40).run("plan")
    lab = new_lab(protocol=keys | {"analysis": {}}, texts=40, study=HYPOTHESIS)
    detects = re.search(r"Detects +(.*)", lab.run("plan"))[1]
    assert detects in declared
    lab.run("preregister")
    for fact in ("between Q3 and Q1, the primary comparison", "The primary comparison is"):
        assert fact in text(lab, "preregistration.html")


def test_it_needs_a_hypothesis_but_the_boards_document_does_not(new_lab):
    lab = new_lab()
    assert "[study] hypothesis" in lab.fails("preregister")
    assert not list(lab.folder.glob("*.html"))
    lab.run("preregister", "--ethics-only")
    assert [path.name for path in lab.folder.glob("*.html")] == ["ethics.html"]


def test_an_earlier_version_is_never_overwritten(new_lab):
    lab = new_lab(study=HYPOTHESIS)
    (first := lab.folder / "preregistration.html").write_text("Mine")
    assert "Move it away" in lab.fails("preregister")
    first.unlink()
    lab.run("preregister")
    written = first.read_bytes()
    lab.edit(ethics={"approval": "X-17"})
    assert "still describes the study" in lab.run("preregister")
    assert "X-17" in text(lab, "ethics.html")
    lab.edit(design={"raters": 2})
    assert "[design] raters was 1 and is now 2" in lab.fails("preregister")
    lab.run("preregister", "--amend")
    assert first.read_bytes() == written
    assert "raters was 1 and is now 2" in text(lab, "preregistration-2.html")
    assert "preregistration" not in lab.publish().printed


def test_publish_warns_of_each_change_and_the_report_lists_it_after_a_restore(new_lab, tmp_path):
    lab = new_lab(study=HYPOTHESIS)
    lab.run("preregister")
    lab.edit(wording={"q3": "Up or down?"}, ethics={"board": "Review Board", "approval": "X-17"})
    write_records(lab.folder / "explanations.jsonl", made_up.records(3))
    assert lab.publish().printed.count("since the preregistration") == 2
    lab.complete("p1", "p2")
    lab.edit(study={"hypothesis": "Nothing helps."})
    lab.run("preregister", "--amend")
    assert "after 2 people had answered" in text(lab, "preregistration-2.html")
    lab.run("backup", tmp_path / "study.zip")

    new = new_lab()
    new.run("restore", tmp_path / "study.zip", "--yes")
    assert text(new, "preregistration.html") == text(lab, "preregistration.html")
    written = report(new)
    for fact in (
        *("departs from its preregistration in 4 ways", "is now “Nothing helps.”"),
        *("is now “Up or down?”", "The items differ", "Only 2 of the 3 sittings"),
        *("The study is not held to it", "Board: Review Board; Number: X-17"),
    ):
        assert fact in written


@pytest.mark.full
def test_moving_the_server_is_no_departure(new_lab):
    lab = new_lab("prolific", study=HYPOTHESIS, recruit={"url": "http://127.0.0.1:8000"})
    lab.run("preregister")
    lab.edit(recruit={"url": lab.url})
    assert "preregistration" not in lab.publish().printed
    lab.complete("p1", "p2")
    written = report(lab)
    assert "Departures None" in written
    assert "differ only through an address" in written


def test_it_says_truly_whether_anyone_has_answered(new_lab):
    lab = new_lab(study=HYPOTHESIS).publish()
    lab.arrive("looked").until("q1")
    lab.arrive("began").until("q2")
    lab.edit(design={"raters": 2})
    assert "frozen at publish" in lab.fails("preregister")
    lab.edit(design={"raters": 1})
    assert "after 1 person had answered" in lab.run("preregister")
    assert "written after people had begun to answer" in report(lab)

    copy = new_lab(study=HYPOTHESIS)
    (copy.folder / "plan.json").write_bytes((lab.folder / "plan.json").read_bytes())
    assert "its database is not here" in copy.fails("preregister")
    (copy.folder / "plan.json").unlink()
    (copy.folder / "answers.csv").write_text("participant,simulated\na,false\nb,true\nc,false\n")
    assert "after 2 people had answered" in copy.run("preregister")


@pytest.mark.parametrize(
    ("stored", "message"), [("[]", "is not as `preregister`"), (json.dumps({"format": 2}), "newer")]
)
def test_a_record_that_cannot_be_read_is_never_passed_over(new_lab, stored, message):
    lab = new_lab(study=HYPOTHESIS)
    (lab.folder / "preregistration.json").write_text(stored)
    assert message in lab.fails("preregister", "--amend")
    assert message in lab.fails("publish", "--yes")
    assert (lab.folder / "preregistration.json").read_text() == stored


def test_a_copy_without_the_database_still_knows_of_unfilled_sittings(new_lab):
    lab = new_lab(texts=4, study=HYPOTHESIS)
    lab.run("preregister")
    lab.publish().complete("p1", "p2")
    lab.arrive("p3").until("q2")
    lab.run("export")
    laptop = new_lab()
    laptop.tables = lab.tables
    for path in lab.folder.iterdir():
        if path.suffix in (".toml", ".jsonl", ".json", ".csv"):
            shutil.copy(path, laptop.folder)
    laptop.run("analyze")
    assert "Only 2 of the 4 sittings were filled" in text(laptop, "report/index.html")
    laptop.edit(design={"raters": 7})
    assert "changed since it was published" in laptop.fails("archive")


def test_a_restored_study_does_not_take_on_the_folders_preregistration(new_lab, tmp_path):
    new_lab().publish().run("backup", tmp_path / "other.zip")
    lab = new_lab(study=HYPOTHESIS)
    lab.run("preregister")
    lab.run("restore", tmp_path / "other.zip", "--yes")
    assert not (lab.folder / "preregistration.json").exists()
    (kept,) = (lab.folder / "backups").iterdir()
    assert "preregistration.json" in zipfile.ZipFile(kept).namelist()


def test_both_documents_describe_factors_branches_and_what_screens_record(new_lab):
    protocol = tomllib.loads((Path(__file__).parents[1] / "advice_protocol.toml").read_text())
    records = with_columns(12, justification=["Because."])
    lab = new_lab(protocol=protocol, records=records, study={"hypothesis": "Reasons mislead."})
    lab.run("preregister")
    plan, ethics = (
        (lab.folder / f"{name}.html").read_text() for name in ("preregistration", "ethics")
    )
    assert "in a rotation" in plan
    for words in (
        "“reason” varies within people, at random from trial to trial",
        "has a wait of 10 seconds; is met only if forcing is wait",
        "shows on request prediction, explanation",
        "wary: “I was wary of it.”",
    ):
        assert words in plan
    for words in (
        *("never below zero", "pressed the button", "followed a link"),
        *("That was too soon", "Time ran out on the previous page", "after the button is pressed"),
    ):
        assert words in ethics


def test_a_changed_bonus_is_a_departure_and_outdates_the_boards_document(new_lab):
    lab = new_lab(study=HYPOTHESIS)
    lab.run("preregister")
    assert "ethics.html" not in lab.run("publish")
    lab.edit(pay={"bonus": "0.50"})
    assert "[pay] bonus was “0.00” and is now “0.50”" in lab.fails("preregister")
    printed = lab.run("publish")
    assert "since the preregistration, [pay] bonus" in printed
    assert "ethics.html is out of date" in printed
    lab.run("preregister", "--amend")
    assert "ethics.html" not in lab.run("publish")


def test_a_change_inside_a_table_is_told_in_words():
    before = [{"show": ["text"], "ask": ["a"]}]
    after = [{"show": ["text", "gold"], "ask": ["a"], "wait": 5}, {"ask": ["b"]}]
    assert change("screens", before, after) == (
        "in screens, “show” of number 1 was “text” and is now “text” / “gold”, and “wait” of "
        "number 1 was unset and is now 5, and number 2 is new"
    )


def test_the_answers_to_paste_are_short_prose_and_the_board_gets_few_pages(new_lab, browser):
    lab = new_lab()
    shutil.rmtree(lab.folder)
    lab.run("init", lab.folder, "--preset", "advice")
    toml = lab.folder / "study.toml"
    hypothesis = (
        "A justification makes people follow wrong advice more, and a reminder undoes that."
    )
    toml.write_text(
        toml.read_text().replace('# hypothesis = "..."', f'hypothesis = "{hypothesis}"')
    )
    lab.run("explain")
    lab.run("preregister")
    pasted = " ".join(page(lab, "preregistration.html").select_one(".answers").text.split())
    assert len(pasted) <= 3200
    assert not set(pasted) & set("`[]{}_=")
    for fact in (
        *("3 statements, 1 reversed; 1 “Disagree” to 5 “Agree”", "4 conditions (2 × 2)"),
        *("the main effect of “reason”", "in a rotation", "right on 32 and wrong on 16"),
    ):
        assert fact in pasted
    assert "HTTP" not in text(lab, "ethics.html")
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto((lab.folder / "ethics.html").as_uri())
        assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) <= 15
