import csv
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomli_w

from hits.prolific.draft import HOURLY_FLOORS
from protocols import BUILTIN, builtin
from studyapp.errors import StudyError
from studyapp.folder.presets import PRESETS, write_preset
from studyapp.folder.study import StudyFile, load_study
from studyapp.folder.texts import read_texts
from studyapp.jobs.explaining import check_protocol, load_explanations

MANAGE = Path(__file__).parents[3] / "manage.py"


def command(*arguments):
    return subprocess.run([sys.executable, MANAGE, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "count"), [("demo", 300), ("controlled", 450), ("paper", 900), ("lime", 300)]
)
def test_a_preset_plans_its_number_of_annotations(tmp_path, name, count):
    write_preset(tmp_path, name)
    file = load_study(tmp_path).file
    pairs = sum(model.reads(each) for model in file.models.values() for each in file.datasets)
    arms = len(file.explain.methods) if file.design.methods == "crossed" else 1
    assert pairs * file.explain.examples * arms * file.design.raters == count


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_being_written_out_again(tmp_path, name):
    write_preset(tmp_path, name)
    file = load_study(tmp_path).file
    written = tomli_w.dumps(
        file.model_dump(mode="json", exclude_none=True, exclude_unset=bool(file.study.protocol))
    )
    assert StudyFile.model_validate(tomllib.loads(written)) == file


@pytest.mark.parametrize("name", PRESETS)
def test_only_the_demos_consent_form_is_ready_to_use(tmp_path, name):
    write_preset(tmp_path, name)
    assert ("[FILL IN:" in (tmp_path / "consent.md").read_text()) == (name != "demo")


def test_the_sample_is_short_and_shares_no_text_between_tables(tmp_path):
    write_preset(tmp_path, "demo")
    dataset = load_study(tmp_path).file.datasets["reviews"]
    dev, test = (read_texts(tmp_path / name, dataset).rows for name in (dataset.dev, dataset.test))
    texts = [*dev["text"], *test["text"]]
    assert len(set(texts)) == len(texts) > 150
    assert all(12 <= len(text.split()) <= 25 for text in texts)


def test_your_own_files_are_kept_and_not_mixed_with_the_sample(tmp_path):
    for name in ("test.csv", "consent.md", ".gitignore"):
        (tmp_path / name).write_text("mine")
    write_preset(tmp_path, "controlled")
    assert (tmp_path / "test.csv").read_text() == (tmp_path / "consent.md").read_text() == "mine"
    assert not (tmp_path / "dev.csv").exists()
    assert {"mine", ".secret"} <= set((tmp_path / ".gitignore").read_text().splitlines())
    assert write_preset(tmp_path, "controlled") == []


def test_another_study_is_refused_and_nothing_is_written(tmp_path):
    (tmp_path / "study.toml").write_text("")
    with pytest.raises(StudyError, match="already holds"):
        write_preset(tmp_path, "demo")
    assert [path.name for path in tmp_path.iterdir()] == ["study.toml"]


@pytest.mark.full
def test_init_and_peek_work_from_the_command_line(tmp_path):
    assert command("init", tmp_path / "a", "--preset", "Demo").returncode == 0
    assert "Rows:    60," in command("peek", tmp_path / "a/dev.csv").stdout
    (tmp_path / "own.csv").write_bytes(b"Body;Stars\ncaf\xe9;1,0\n")
    options = ["--text-column", "body", "--label-column", "stars", "--json"]
    refused = command("peek", tmp_path / "own.csv", *options)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    read = command("peek", tmp_path / "own.csv", *options, "--encoding", "cp1252")
    assert json.loads(read.stdout) == {"text": "café", "label": "1"}


@pytest.mark.parametrize("name", BUILTIN)
def test_a_preset_fits_its_protocol_and_pays_above_prolifics_floor(tmp_path, name):
    write_preset(tmp_path, name)
    study = load_study(tmp_path)
    check_protocol(study)
    assert study.protocol.phases == builtin(name).phases
    assert study.file.explain.examples == study.protocol.texts_per_sitting
    assert (
        study.file.pay.per_item * 3600 / study.file.design.seconds_per_item > HOURLY_FLOORS["USD"]
    )


def test_the_advice_preset_plans_and_explains_without_torch(tmp_path):
    write_preset(tmp_path, "advice")
    for name in ("plan", "explain"):
        line = [sys.executable, "-X", "importtime", MANAGE, name, "--study", tmp_path]
        done = subprocess.run(line, capture_output=True, text=True, check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert imported & {"pandas", "torch", "transformers"} == {"pandas"}
    records = load_explanations(load_study(tmp_path))
    wrong = [each.predicted_label != each.gold_label for each in records]
    assert (wrong[:2], len(wrong[2:]), sum(wrong[2:])) == ([False, True], 48, 16)


def test_each_justification_of_the_quiz_names_the_advised_option(tmp_path):
    write_preset(tmp_path, "advice")
    with (tmp_path / "quiz.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 52
    for row in rows:
        in_bold = row["justification"].split("**")[1]
        assert in_bold.lower() in row[f"option_{row['advice'].lower()}"].lower()


@pytest.mark.parametrize("name", ["decision", "simulation"])
def test_a_presets_copy_declares_its_comparisons_and_the_built_in_protocol_does_not(tmp_path, name):
    write_preset(tmp_path, name)
    copy = load_study(tmp_path).protocol
    assert all(condition.title for condition in copy.conditions.values())
    assert copy.analysis.secondary
    assert [key for key, q in copy.questions.items() if q.describe] == [
        key for key in copy.questions if key == "age"
    ]
    assert (builtin(name).analysis.secondary, builtin(name).phases) == (None, copy.phases)
