import json
import shutil

import pytest
from bs4 import BeautifulSoup
from django.conf import settings

from explain import write_records
from protocols import builtin_text
from tests.studyapp import made_up

AGAINST_LOO = {"primary": {"question": "q1", "first": "ss", "second": "loo"}}
ONE_QUESTION = {
    "conditions": {"plain": {}, "told": {"hide": ["gold"]}},
    "phases": [{"name": "main", "items": 2, "screens": [{"show": ["text"], "ask": ["label"]}]}],
    "questions": {"label": {"prompt": "Which?", "type": "label", "key": "gold"}},
    "analysis": {"primary": {"question": "label", "first": "told", "second": "plain"}},
}


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)


def primary(lab, folder="report"):
    (row,) = [r for r in lab.table(f"{folder}/comparisons.csv") if r["primary"] == "true"]
    return row["question"], row["first"], row["second"]


def leave(lab, folder):
    """Work from a folder that has no study and no database."""
    folder.mkdir()
    lab.folder = settings.STUDY_FOLDER = folder


@pytest.fixture
def five(new_lab):
    lab = new_lab(texts=4, analysis=AGAINST_LOO).publish()
    lab.complete("p1", "p2", "p3", "p4")
    lab.run("export")
    return lab


@pytest.mark.parametrize("layout", ["annotations.csv", "answers.csv"])
def test_a_download_is_analysed_under_the_frozen_plan_whatever_its_name(five, tmp_path, layout):
    five.edit(analysis={"primary": None})
    shutil.copy(five.folder / layout, tmp_path / "download (1).csv")
    printed = five.run("analyze", tmp_path / "download (1).csv", "--out", five.folder / "report")
    assert primary(five) == ("q1", "ss", "loo")
    assert "[primary]" in printed
    assert "stale" not in printed


def test_plan_json_beside_the_answers_needs_no_study_and_without_it_none_is_declared(
    five, tmp_path
):
    study = five.folder
    leave(five, tmp_path / "elsewhere")
    file = shutil.copy(study / "annotations.csv", five.folder / "mine.csv")
    printed = five.run("analyze", file)
    assert "No primary comparison was declared" in printed
    assert "[primary]" not in printed
    shutil.copy(study / "plan.json", five.folder)
    assert "[primary]" in five.run("analyze", file)
    assert primary(five) == ("q1", "ss", "loo")


def test_a_primary_from_the_command_line_is_declared_only_if_it_is_the_plans(five):
    file = five.folder / "annotations.csv"
    assert "[primary]" in five.run("analyze", file, "--primary", "q1", "SS", "LOO")
    assert "[not declared in advance]" in five.run("analyze", file, "--primary", "q3", "ss", "loo")
    assert primary(five) == ("q3", "ss", "loo")


def test_another_studys_people_do_not_inherit_the_declaration(five):
    file = five.folder / "annotations.csv"
    file.write_text(file.read_text().replace("\np", "\nstranger"))
    assert "[not declared in advance]" in five.run("analyze", file)


def test_an_export_from_before_someone_finished_is_called_stale(new_lab):
    lab = new_lab().publish()
    lab.complete("p1")
    tab = lab.arrive("p2").until("q5")
    lab.run("export")
    assert "stale" not in lab.run("analyze")
    tab.finish()
    for name in ("annotations.csv", "answers.csv"):
        assert "the file is stale" in lab.run("analyze", lab.folder / name)


@pytest.fixture
def experiment(new_lab):
    lab = new_lab(protocol=ONE_QUESTION, design={"raters": 2}).publish()
    lab.complete("p1", "p2")
    lab.arrive("p3").until("label")
    lab.run("export")
    return lab


def test_drop_out_counts_those_who_left_before_a_first_answer_and_the_flow_goes_down(experiment):
    experiment.run("analyze")
    rows = experiment.table("report/attrition.csv")
    assert sorted((row["started"], row["dropped_out"]) for row in rows) == [("1", "0"), ("2", "1")]
    flow = [(row["stage"], row["count"]) for row in experiment.table("report/flow.csv")]
    assert [count for _, count in flow] == [*"33222"]
    assert sum("analysis" in stage for stage, _ in flow) == 1


def test_a_protocol_edited_afterwards_does_not_replace_the_frozen_primary(experiment):
    swapped = {"primary": {"question": "label", "first": "plain", "second": "told"}}
    experiment.write_protocol(ONE_QUESTION | {"analysis": swapped})
    printed = experiment.run("analyze", "--protocol", experiment.folder / "protocol.toml")
    assert "[analysis] has changed since `publish`" in printed
    assert primary(experiment) == ("label", "told", "plain")


def test_answers_and_a_protocol_need_nothing_else(experiment, tmp_path):
    study = experiment.folder
    leave(experiment, tmp_path / "elsewhere")
    file = shutil.copy(study / "answers.csv", experiment.folder)
    assert "Give --protocol FILE" in experiment.fails("analyze", file)
    experiment.run("analyze", file, "--protocol", study / "protocol.toml")
    assert primary(experiment) == ("label", "told", "plain")


@pytest.mark.parametrize(
    ("text", "message"), [("[]", "is not a plan"), (json.dumps({"format": 2}), "A newer")]
)
def test_a_plan_that_cannot_be_read_is_never_passed_over(new_lab, text, message):
    lab = new_lab()
    (lab.folder / "plan.json").write_text(text)
    (lab.folder / "answers.csv").write_text("participant,question,answer\n")
    assert message in lab.fails("analyze")


def test_the_appendix_gives_the_versions_that_made_the_explanations(new_lab):
    lab, libraries = new_lab(), {"libraries": {"torch": "2.9.1", "transformers": "5.0.2"}}
    records = [r.model_copy(update={"provenance": libraries}) for r in made_up.records(2)]
    write_records(lab.folder / "explanations.jsonl", records)
    lab.publish().complete("p1")
    lab.run("export")
    lab.run("analyze")
    page = BeautifulSoup((lab.folder / "report/index.html").read_text(), "html.parser").get_text()
    assert "torch 2.9.1, transformers 5.0.2" in page


@pytest.mark.full
def test_the_five_questions_with_reliance_get_the_same_tests_from_either_file(five, tmp_path):
    study = five.folder
    leave(five, tmp_path / "elsewhere")
    copied = builtin_text("uncertainty") + 'reliance = { final = "q1" }\n'
    (five.folder / "protocol.toml").write_text(copied, encoding="utf-8")
    found = []
    for layout in ("annotations.csv", "answers.csv"):
        five.run("analyze", shutil.copy(study / layout, five.folder))
        found.append(five.table("report/comparisons.csv"))
    assert found[0] == found[1]
    assert {"net", "agreement"} <= {row["measure"] for row in found[0]}
