"""A protocol file, from `plan` to `forget`."""

import csv
from collections import Counter
from io import StringIO

import pytest

from explain import write_records
from protocols import BUILTIN
from studyapp.dashboard.login import set_password
from tests.studyapp import made_up
from tests.studyapp.dashboard.test_dashboard import PASSWORD, log_in, quick_hashes, visitor  # noqa: F401
from tests.studyapp.sittings.samples import LABEL, advice

GOLD_FIRST = {
    "name": "early",
    "items": 1,
    "screens": [{"show": ["text", "gold"], "ask": ["first"]}],
}
WHY = LABEL | {"key": "column:why"}
COLUMN = {"name": "late", "repeat": "main", "screens": [{"show": ["column:genre"]}]}


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        (advice(after=[{"name": "x", "screens": [{"show": ["txet"]}]}]), "`text`"),
        (advice(after=[{"name": "x", "screens": [{"ask": ["frist"]}]}]), "`first`"),
        (advice(1, before=[GOLD_FIRST]), "key"),
        (advice(unused=LABEL), "unused"),
        (advice() | {"conditions": {"a": {"explanation": "lime"}}}, "unknown method `lime`"),
        (
            advice() | {"conditions": {"a": {"explanation": "ss", "hide": ["important"]}}},
            "hide `explanation`",
        ),
        (
            advice(final=WHY) | {"conditions": {"a": {"explanation": "column:why"}}},
            "the key of `final`",
        ),
        (advice(after=[COLUMN]), "genre"),
        (advice(3), "examples = 3"),
    ],
)
def test_a_fault_gets_the_same_message_at_plan_preview_and_publish(new_lab, protocol, words):
    lab = new_lab(protocol=protocol)
    (message,) = {lab.fails(*command) for command in (["plan"], ["preview"], ["publish", "--yes"])}
    assert "protocol.toml" in message
    assert words in message


def test_plan_counts_lists_conditions_and_bonuses(new_lab):
    plan = new_lab(protocol=advice(), texts=6, design={"raters": 5}).run("plan")
    assert "alone, advised, explained, between people" in plan
    assert "45, each of up to 2 trials" in plan
    assert "at least 45" in plan
    assert "$31.50 plus $0.00 in fees" in plan


def test_the_protocol_is_frozen_and_a_broken_file_holds_up_nobodys_pay(new_lab):
    lab = new_lab(protocol=advice()).publish()
    lab.write_protocol(advice() | {"format": 1})
    lab.publish().write_protocol(advice(bonus="0.50"))
    assert "[questions.final] bonus was" in lab.fails("publish", "--yes")
    (lab.folder / "protocol.toml").write_text("[[phases")
    lab.complete("p1")
    assert "1 sitting: $0.70" in lab.run("pay", "--yes")


@pytest.mark.parametrize(("display", "is_frozen"), [("heatmap", True), ("top", False)])
def test_scores_are_frozen_where_a_screen_draws_them(new_lab, display, is_frozen):
    conditions = {"shown": {"explanation": "ss", "display": display}}
    lab = new_lab(protocol=advice() | {"conditions": conditions}).publish()
    doubled = [
        r.model_copy(update={"scores": [2 * s for s in r.scores]}) for r in made_up.records()
    ]
    write_records(lab.folder / "explanations.jsonl", doubled)
    if is_frozen:
        assert "items in explanations.jsonl differ" in lab.fails("publish", "--yes")
    else:
        assert "is open" in lab.publish().printed


@pytest.mark.parametrize(
    "name", [n if n == "comparison" else pytest.param(n, marks=pytest.mark.full) for n in BUILTIN]
)
def test_each_built_in_protocol_is_previewed_and_rehearsed(new_lab, name):
    lab = new_lab(protocol=name, texts=20 if name in ("simulation", "decision") else 10)
    lab.run("preview")
    assert (lab.folder / "preview.html").read_text().count("warm") >= 10
    lab.run("rehearse")
    rows = lab.table("answers.csv")
    assert {(row["simulated"], row["excluded"]) for row in rows} == {("true", "false")}
    assert (lab.folder / "annotations.csv").exists() == (name == "uncertainty")
    if name == "comparison":
        sides = [row for row in rows if row["question"] == "better"]
        assert {(row["method"], row["side_a"]) for row in sides} == {
            ("loo|ss", "loo"),
            ("loo|ss", "ss"),
        }
    if name == "rationales":
        assert rows[1]["top_words"] == '{"loo": [2], "ss": [3]}'


@pytest.mark.full
def test_an_effect_is_planted_in_its_condition_and_after_the_first_answer(new_lab):
    protocol = advice(20) | {"analysis": {"reliance": {"initial": "first", "final": "final"}}}
    lab = new_lab(protocol=protocol, texts=20, design={"raters": 4})
    assert "one of advised, alone, explained" in lab.fails("rehearse", "--effect", "ss=10")
    lab.run("rehearse", "--effect", "advised=-30", "--effect", "explained=30")
    rows = lab.table("answers.csv")
    right = Counter((r["question"], r["condition"]) for r in rows if r["answer"] == r["key"])
    assert right["final", "explained"] - right["final", "advised"] > 35
    assert abs(right["first", "explained"] - right["first", "advised"]) < 20


def test_the_dashboard_follows_the_protocol_and_hides_conditions_until_the_end(new_lab):
    lab = new_lab(protocol="comparison", texts=10, design={"raters": 2}).publish()
    lab.complete("p1")
    set_password(PASSWORD)
    log_in(researcher := visitor())

    def download():
        return b"".join(researcher.get("/dashboard/answers.csv").streaming_content).decode()

    assert b"1 of 2 sittings" in researcher.get("/dashboard/").content
    assert b"Which explains" in researcher.get("/dashboard/items/").content
    assert not {"loo", "ss", "pair"} & {
        cell for row in csv.reader(StringIO(download())) for cell in row
    }
    assert researcher.get("/dashboard/annotations.csv").status_code == 404
    lab.run("close")
    assert list(csv.DictReader(StringIO(download()))) == lab.answers()


def test_backup_and_forget_follow_the_protocol(new_lab, tmp_path):
    survey = {"name": "survey", "screens": [{"ask": ["remarks"]}]}
    lab = new_lab(protocol=advice(after=[survey], remarks={"prompt": "Well?", "type": "text"}))
    leaver = lab.publish().arrive("leaver").until("first").send().send().send().send()
    leaver.open(leaver.url, leaver.hidden | {"remarks": "=A private remark"})
    lab.complete("stayer")
    rows = lab.answers()
    assert rows[4]["answer"] == "'=A private remark"
    lab.run("backup", tmp_path / "study.zip")
    lab.run("forget", "leaver", "--yes")
    assert lab.table("answers.csv") == rows[5:]
    assert not any(b"private remark" in path.read_bytes() for path in lab.folder.iterdir())

    other = new_lab()
    other.run("restore", tmp_path / "study.zip", "--yes")
    assert other.publish().answers() == rows
