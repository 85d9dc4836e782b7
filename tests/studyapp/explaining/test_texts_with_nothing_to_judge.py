import json
import random
from dataclasses import replace

import pytest
import tomli_w

from explain import write_records
from protocols import protocol_from
from protocols.pointless_trials import compares_identical_sides
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import (
    explain_study,
    job,
    load_explanations,
    replaced_texts,
    screening,
)
from studyapp.participant_pages.screens import screen_view
from tests.studyapp import made_up
from tests.studyapp.explaining.studies import edited, write_protocol
from tests.studyapp.explaining.test_predictions_from_a_table import ROWS, table_study  # noqa: F401
from tests.studyapp.explaining.test_resuming import interrupt

#: Two rows in three have no prose.
SPARSE = [[*row[:4], ["", " #NAME? ", row[4]][n % 3]] for n, row in enumerate(ROWS)]


def comparison(display="top", show=("explanation",), items=1, **condition):
    return {
        "conditions": {"pair": {"explanation": ["loo", "ss"], "display": display, **condition}},
        "phases": [{"name": "main", "items": items, "screens": [{"show": show, "ask": ["q"]}]}],
        "questions": {"q": {"prompt": "Which?", "type": "side"}},
    }


@pytest.mark.parametrize("display", ["top", "words", "heatmap", "bars"])
@pytest.mark.parametrize("show", [["explanation"], ["explanation", "uncertain"], ["important"]])
def test_sides_are_identical_just_where_the_page_draws_them_alike(display, show):
    protocol, rng = protocol_from(comparison(display, show)), random.Random(0)
    (phase,), base = protocol.phases, made_up.record("so so good a film").model_dump()
    changes = [
        {"important": [2, 0]},
        {"important": [1, 2]},
        {"uncertain": [3]},
        {"scores": [2, 0, 1.2, 0, -1]},
        {"scores": [1, 0, 0.5, 0.01, -0.5]},
        {"scores": [1, 0, 0.6, 0, 0.5]},
        {"scores": [0, 1, 0.6, 0, -0.5]},
        {},
    ]
    first = base | {"scores": [1, 0, 0.6, 0, -0.5], "important": [0, 2], "uncertain": [4]}
    verdicts = set()
    for _ in range(60):
        sides = [first, first | rng.choice(changes) | rng.choice(changes)]
        a, b = screen_view(protocol, phase.screens[0], "pair", sides, {}).panels
        verdicts.add(looks_alike := replace(a, side="B") == b)
        assert compares_identical_sides(protocol, phase, "pair", sides) == looks_alike
    assert verdicts == {True, False}


@pytest.fixture
def comparing(new_study):
    def make(name="study"):
        study = new_study(name, methods=["loo", "ss"], shown=1, examples=4)
        (study.folder / "protocol.toml").write_text(tomli_w.dumps(comparison()))
        return edited(study, "[study]", '[study]\nprotocol = "protocol.toml"')

    return make


def with_identical_sides(study):
    records = load_explanations(study)
    pairs = zip(records[::2], records[1::2], strict=True)
    return [loo.text_id for loo, ss in pairs if set(loo.important) == set(ss.important)]


def test_explain_replaces_and_counts_identical_sides_even_if_stopped(comparing, monkeypatch):
    study, stopped = comparing(), comparing("stopped")
    run = explain_study(study)
    assert (len(load_explanations(study)), with_identical_sides(study)) == (8, [])
    identical = list(run.reasons["reviews"].values()).count("identical sides")
    assert identical and f"sides of a comparison: {identical}." in run.describe_replaced()
    interrupt(stopped, monkeypatch, 3)
    assert explain_study(stopped).reasons == run.reasons
    assert stopped.explanations.read_bytes() == study.explanations.read_bytes()


def test_a_released_run_stays_as_it_is_and_a_skip_mends_it(comparing, monkeypatch):
    study = comparing()
    with monkeypatch.context() as released:
        released.setattr(screening, "compares_identical_sides", lambda *_: False)
        explain_study(study)
    run, lines = json.loads(study.explanations_run.read_text()), study.explanations.read_bytes()
    del run["reasons"]
    study.explanations_run.write_text(json.dumps(run))
    with monkeypatch.context() as patch:
        patch.setattr(job, "explain_text", pytest.fail)
        told = explain_study(study).describe_replaced()
    assert told == f"Replaced for lacking important or uncertain words: {replaced_texts(study)}."
    assert study.explanations.read_bytes() == lines
    identical = with_identical_sides(study)
    assert identical
    study = edited(study, "[explain]", f"[explain]\nskip = {identical}")
    explain_study(study)
    assert with_identical_sides(study) == []


@pytest.fixture
def with_prose(table_study):  # noqa: F811
    def make(show="explanation", **explain):
        folder = table_study(SPARSE, **explain).folder
        write_protocol(folder, show=[show], explanation="column:why_not")
        return load_study(folder)

    return make


def test_a_text_without_prose_is_replaced_before_it_is_explained(with_prose, monkeypatch):
    study, explained, explain_text = with_prose(), [], job.explain_text
    monkeypatch.setattr(job, "explain_text", lambda t: explained.append(t) or explain_text(t))
    run = explain_study(study)
    assert [each.columns["why_not"][:3] for each in load_explanations(study)] == ["why"] * 10
    assert len(explained) == 10
    assert run.describe_replaced().endswith(f"empty explanation in prose: {run.replaced_count}.")


def test_too_few_texts_with_prose_are_refused_with_that_reason(with_prose):
    with pytest.raises(StudyError, match=r"at most 13\..* empty explanation in prose: \d+\."):
        explain_study(with_prose(examples=14))


def test_a_skipped_texts_replacement_has_its_label_where_labels_are_balanced(table_study):  # noqa: F811
    study = table_study(examples=4, right_share=0.75)
    protocol = study.folder / "protocol.toml"
    protocol.write_text("balance_predictions = true\n" + protocol.read_text())
    explain_study(study)
    before = load_explanations(study)
    study = edited(study, "[explain]", f"[explain]\nskip = {[r.text_id for r in before[::-1]]}")
    explain_study(study)
    labels = [
        [(r.gold_label, r.predicted_label) for r in e] for e in (before, load_explanations(study))
    ]
    assert labels[0] == labels[1]


def test_publish_names_the_texts_with_nothing_to_judge(new_lab):
    protocol, made = comparison(items=3), made_up.records(3)
    protocol["conditions"]["prose"] = {"explanation": "column:why"}
    protocol["phases"][0]["conditions"] = ["pair"]
    protocol["questions"]["label"] = {"prompt": "Which label?", "type": "label"}
    screens = [{"show": ["text", "explanation"], "ask": ["label"]}]
    protocol["phases"].append({"name": "again", "repeat": "main", "screens": screens})
    made = [each.changed(columns={"why": "because"}) for each in made]
    lab = new_lab(protocol=protocol, records=made)
    assert "such texts" not in lab.run("publish")

    same, empty = made[0], made[1].text_id
    made[3] = same.changed(method="ss")
    made = [each.changed(columns={"why": " "}) if each.text_id == empty else each for each in made]
    write_records(lab.folder / "explanations.jsonl", made)
    for command in ("plan", "preview", "publish"):
        printed = lab.run(command)
        assert "A and B look the same on 1 text" in printed
        assert f"as a preference: {same.text_id}. " in printed
        assert f"no explanation to read: {empty}. " in printed
