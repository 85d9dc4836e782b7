"""A factorial study on a real quiz, answered through its pages and checked against the forms."""

import csv
import json
import random
import shutil
import tomllib
import zipfile
from collections import Counter
from pathlib import Path

import pytest

PROTOCOL = Path(__file__).with_name("advice_protocol.toml")
REWARD = 300
QUIZ = {
    "test": "test.csv",
    "text_column": "question",
    "label_column": "correct_answer",
    "options": {letter: f"option{letter}" for letter in "ABCD"},
}
ADVISER = {"columns": {"prediction": "advice_answer"}, "abstains": ["E", "None"]}


def quiz_lab(new_lab, outside_data, platform, items, examples, raters):
    protocol = tomllib.loads(PROTOCOL.read_text())
    protocol["phases"][0]["items"] = items
    protocol["analysis"]["by"].append("column:topic")
    protocol["analysis"]["columns"] = ["justification"]
    lab = new_lab(
        platform,
        protocol=protocol,
        datasets={"quiz": QUIZ},
        models={"adviser": ADVISER},
        explain={"examples": examples, "methods": [], "right_share": 0.5},
        design={"raters": raters},
        pay={"per_sitting": f"{REWARD / 100:.2f}", "budget": "200"},
    )
    (lab.folder / "explanations.jsonl").unlink()
    shutil.copy(outside_data / "quiz" / "test.csv", lab.folder)
    lab.run("explain")
    return lab


def answer_everything(lab, tab, rng):
    """Return each question and answer as sent, with `revealed` and `timed_out` of its screen."""
    sent = []
    while "step" in tab.hidden:
        revealed = bool(tab.page.select("[name=reveal]")) and rng.random() < 0.5
        if revealed:
            tab.open(tab.url, tab.hidden | {"reveal": "1"})
        is_late = bool(tab.page.select("#time-limit")) and rng.random() < 0.2
        if is_late or tab.page.select("#wait"):
            lab.let_time_pass(seconds=100 if is_late else 10)
        offered = {}
        for field in tab.page.select("form.question :is(input, textarea)[name]:not([type=hidden])"):
            value = field["value"] if field.get("type") == "radio" else str(rng.randint(0, 100))
            offered.setdefault(field["name"], []).append(value)
        form = {name: rng.choice(values) for name, values in offered.items()}
        flags = (str(revealed).lower(), str(is_late).lower())
        sent += [(name, "" if is_late else value, *flags) for name, value in form.items()]
        step = tab.hidden
        assert tab.open(tab.url, step | form).hidden != step, tab.text
    tab.hand_in()
    return sent


def unpacked(lab, name, *flags):
    lab.run("archive", lab.folder / name, *flags)
    with zipfile.ZipFile(lab.folder / name) as zipped:
        return {file: zipped.read(file).decode(errors="replace") for file in zipped.namelist()}


@pytest.mark.parametrize(
    ("platform", "items", "examples", "raters"),
    [
        ("prolific", 2, 2, 1),
        pytest.param("link", 12, 24, 1, marks=pytest.mark.full),
        pytest.param("prolific", 12, 12, 2, marks=pytest.mark.full),
    ],
)
def test_the_export_is_what_was_sent_and_the_pay_a_plain_recount(
    new_lab, outside_data, platform, items, examples, raters
):
    lab = quiz_lab(new_lab, outside_data, platform, items, examples, raters).publish()
    rng, people = random.Random(1), 6 * raters * examples // items
    sent = [answer_everything(lab, lab.arrive(f"p{n}"), rng) for n in range(people)]

    rows = lab.answers()
    by_person = {row["participant"]: [] for row in rows}
    for row in rows:
        by_person[row["participant"]].append(row)
    for own, stored in zip(sent, by_person.values(), strict=True):
        columns = ("question", "answer", "revealed", "timed_out")
        assert sorted(own) == sorted(tuple(row[name] for name in columns) for row in stored)
    finals = [row for row in rows if row["question"] == "final"]
    cells = Counter((row["text_id"], row["factor:reason"], row["factor:forcing"]) for row in finals)
    assert list(cells.values()) == [raters] * 6 * examples
    assert all(r["condition"] == f"{r['factor:reason']}.{r['factor:forcing']}" for r in finals)
    survey = [row for row in rows if row["phase"] == "survey"]
    assert all((r["condition"], r["factor:reason"]) == (r["factor:forcing"], "") for r in survey)
    orders = [json.loads(row["order"]) for row in survey if row["question"] == "trust.wary"]
    assert {tuple(sorted(order)) for order in orders} == {("again", "relied", "wary")}
    with (lab.folder / "test.csv").open(encoding="utf-8", newline="") as file:
        columns = ("justification", "topic", "correct_answer", "advice_answer")
        table = {tuple(row[name].strip() for name in columns) for row in csv.DictReader(file)}
    columns = ("column:justification", "column:topic", "gold_label", "predicted_label")
    assert {tuple(row[name].strip() for name in columns) for row in finals} <= table

    def recount(own):
        verdicts = [r["answer"] == r["gold_label"] for r in own if r["question"] == "final"]
        return REWARD + max(5 * verdicts.count(True) - 2 * verdicts.count(False), 0)

    lab.run("pay", "--yes")
    if platform == "link":
        paid = [round(100 * float(row["amount"])) for row in lab.table("payments.csv")]
    else:
        paid = [
            sum(cents for worker, _, cents in lab.payments() if worker == lab.worker(f"p{n}").id)
            for n in range(people)
        ]
    assert sorted(paid) == sorted(map(recount, by_person.values()))
    assert len(set(paid)) > 1

    lines = (lab.folder / "explanations.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    prose = [
        text[:30]
        for r in records
        for text in (r["text"], *r["options"].values(), r["columns"]["justification"])
        if len(text) > 15 and text[:30].replace(" ", "").isalpha()
    ]
    files = unpacked(lab, "public.zip", "--without-texts")
    assert prose
    assert not [(name, text) for name in files for text in prose if text in files[name]]
    header = files["answers.csv"].splitlines()[0].split(",")
    assert set(rows[0]) - set(header) == {"column:justification"}
    assert "I was wary of it." in files["codebook.csv"]
    if items > 2:
        assert "stale" not in lab.run("analyze")
        files = unpacked(lab, "whole.zip")
        assert files["answers.csv"].splitlines()[0].split(",") == list(rows[0])
        archived = map(json.loads, files["explanations.jsonl"].splitlines())
        assert [r["options"] for r in archived] == [r["options"] for r in records]
