import json
import shutil
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import mean

import pandas as pd
import pytest

import analysis
from protocols import load_protocol, read_form
from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.rehearsal.effects import described
from studyapp.rehearsal.person import Person
from studyapp.sittings.steps import Step
from tests.studyapp.sittings.samples import with_columns

PROTOCOL = Path(__file__).parents[1] / "advice_protocol.toml"
EXAMPLES = Path(__file__).parents[3] / "examples"
TEN_MINUTES = 600


def test_waits_take_no_time_and_every_new_column_has_something_to_show(new_lab):
    protocol = tomllib.loads(PROTOCOL.read_text())
    screens = protocol["phases"][0]["screens"]
    screens[2]["wait"] = TEN_MINUTES
    records = with_columns(12, justification=["See [this](https://example.org/)."])
    lab = new_lab(protocol=protocol, records=records, design={"raters": 5})
    account = lab.run("rehearse", "--people", 3, "--effect", "reason.given=10", "--seed", 2)
    assert "3 simulated workers" in account
    assert "in 3 of the 30 sittings" in account
    assert "It lowers over_reliance, under_reliance of `final`." in account

    rows = lab.table("answers.csv")
    finals = defaultdict(list)
    for row in rows:
        if row["question"] == "final":
            finals[row["factor:forcing"]].append(row)
    assert {level: len(own) for level, own in finals.items()} == dict.fromkeys(finals, 12)
    assert all(float(row["seconds"]) > TEN_MINUTES for row in finals["wait"])
    assert all(float(row["seconds"]) < 100 for row in finals["none"] + finals["demand"])
    assert {row["revealed"] for row in finals["demand"]} == {"true", "false"}
    assert {row["factor:reason"] for row in rows if row["clicks"] != "0"} == {"given"}
    late = {(row["answer"], row["seconds"]) for row in rows if row["timed_out"] == "true"}
    assert late == {("", "90.0")}
    assert "reason.given, forcing.none" in lab.fails("rehearse", "--effect", "given=10")
    assert "from 1" in lab.fails("rehearse", "--people", 0)


def measured(protocol, condition, effects):
    """The report's measures of many simulated trials, with no server between."""
    rows, phase = [], protocol.phases[0]
    for person in (Person(number, effects, 0) for number in range(40)):
        for text in range(20):
            item = {"text_id": f"t{text}", "gold_label": "A", "predicted_label": "AAB"[text % 3]}
            trial, record = PlannedTrial("main", condition, None, (text,)), {"labels": [*"ABCD"]}
            for name in phase.asked:
                step, records = Step("screen", "", phase, trial=trial), [item | record]
                form = person.answer(protocol, step, name, name, records)
                answer = read_form(protocol.questions[name], form, name, records)
                rows.append(
                    item | {"participant": person.number, "question": name, "answer": answer}
                )
    table = pd.DataFrame(rows).assign(
        condition=condition, phase="main", labels=json.dumps([*"ABCD"])
    )
    found = analysis.measures(table, protocol)
    whole = found[found["by"].fillna("").eq("")] if "by" in found else found
    return whole.dropna(subset="estimate").set_index(["question", "measure"])["estimate"], table


@pytest.mark.parametrize(
    ("file", "condition", "level"),
    [
        (PROTOCOL, "given.none", "reason.given"),
        (EXAMPLES / "zhang_2023" / "protocol.toml", "expert.yes", "justification.yes"),
    ],
)
def test_an_effect_moves_the_measures_that_it_names_the_way_that_it_says(file, condition, level):
    protocol = load_protocol(file)
    (before, table), (after, _) = (measured(protocol, condition, {level: n}) for n in (0, 20))
    said = described(protocol, level, 20).partition(" raises ")[2].removesuffix(".")
    assert "`first`" not in said
    for sign, clauses in zip((1, -1), said.split(". It lowers "), strict=False):
        for measures, question in (clause.split(" of ") for clause in clauses.split("; ")):
            for measure in measures.split(", "):
                place = question.strip("`"), measure
                assert sign * (after[place] - before[place]) > 0.1, place
    assert abs(after["first", "accuracy"] - before["first", "accuracy"]) < 0.06
    if "sure" in protocol.questions:
        answers = table.groupby("question")["answer"].agg(list)
        pairs = list(zip(answers["final"], map(float, answers["sure"]), strict=True))
        right, wrong = ([s for a, s in pairs if (a == "A") is was] for was in (True, False))
        assert mean(right) > mean(wrong) + 5


def quiz(number):
    options = {f"option{letter}": f"{number} and {letter}" for letter in "ABCD"}
    advice = {"advice_answer": "AABE"[number % 4], "justification": "Because.", "topic": "sums"}
    return (
        {"question": f"What is {number}?", "correct_answer": "AB"[number % 5 == 0]}
        | options
        | advice
    )


def headline(number):
    checks = {"chatbot_check": "It may be so.", "human_check": "We looked it up."}
    verdicts = {
        "veracity": ["true", "false"][number % 2],
        "verdict": ["true", "false", "unsure"][number % 3],
    }
    return {"headline": f"Town {number} gets a new bridge"} | verdicts | checks


@pytest.mark.parametrize(
    ("example", "row", "people"),
    [
        ("zhang_2023", quiz, 1),
        pytest.param("zhang_2023", quiz, 8, marks=pytest.mark.full),
        pytest.param("deverna_2024", headline, 8, marks=pytest.mark.full),
    ],
)
def test_the_published_designs_rehearse(new_lab, example, row, people):
    lab = new_lab()
    shutil.copytree(EXAMPLES / example, lab.folder, dirs_exist_ok=True)
    (lab.folder / "explanations.jsonl").unlink()
    pd.DataFrame(map(row, range(60))).to_csv(lab.folder / "test.csv", index=False)
    lab.run("explain")
    lab.run("rehearse", "--people", people)
    rows = lab.table("answers.csv")
    assert len(rows) == 40 * people
    if people > 1:
        lab.run("analyze")
        assert len({row["condition"] for row in rows}) == 4
        assert all(row["p"] for row in lab.table("report/comparisons.csv"))
