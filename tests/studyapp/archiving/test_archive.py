import base64
import csv
import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from django.conf import settings

from analysis import write_csv
from analysis.diagnostics.faithfulness import ITEMS_TABLE, MEASURES
from analysis.vocabulary import ITEM
from explain import read_records, write_records
from protocols import BUILTIN, builtin, conversation, load_protocol
from studyapp.archiving.codebook import COLUMNS, codebook
from studyapp.folder.study import load_study
from studyapp.jobs.diagnosing.measuring import scores_id
from studyapp.models import Attempt, FrozenDesign, Invitation, Participant, Posting
from studyapp.results.export import KNOWN_COLUMNS
from studyapp.results.rows import COUNT_COLUMNS, SCREEN_COLUMNS
from tests.studyapp import made_up
from tests.studyapp.sittings.samples import advice

WHY = {"prompt": "Why?", "type": "text"}
SURVEY = {"name": "survey", "screens": [{"ask": ["why"]}]}
HYPOTHESIS = {"hypothesis": "Shapley helps."}
WITHOUT_MODELS = """
import runpy, sys
class Absent:
    def find_spec(name, *_):
        if name in ("torch", "transformers", "captum", "sklearn"):
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent)
runpy.run_module("studyapp", run_name="__main__")
"""


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def found_in(path, secrets):
    """Each secret with the members that hold it, the page's embedded figures included."""
    contents = members(path)
    for number, image in enumerate(re.findall(rb"base64,([^\"]+)", contents["report/index.html"])):
        contents[f"figure {number}"] = base64.b64decode(image)
    assert all(secrets)
    return [
        (secret, name)
        for secret in secrets
        for name, content in contents.items()
        if str(secret).encode() in content + name.encode()
    ]


def private_facts(lab):
    design = FrozenDesign.objects.get()
    return [
        *Participant.objects.values_list("worker", flat=True),
        *Attempt.objects.exclude(submission_id="").values_list("submission_id", flat=True),
        *Attempt.objects.values_list("key", flat=True),
        *Invitation.objects.values_list("code", flat=True),
        *Posting.objects.values_list("platform_id", flat=True),
        *(design.completion_code, design.stop_code, design.key, lab.url, lab.folder.parent),
        (lab.folder / ".secret").read_text(),
    ]


def tables(report):
    found = {p.name: p.read_bytes() for p in report.iterdir() if p.suffix in (".csv", ".tex")}
    assert "comparisons.csv" in found
    return found


@contextmanager
def unpacked(lab, path):
    """In a folder of its own, with no database and none of the archive's report."""
    home, folder = lab.folder, path.with_suffix("")
    with zipfile.ZipFile(path) as zipped:
        zipped.extractall(folder)
    (folder / "report").rename(folder / "published")
    lab.folder = settings.STUDY_FOLDER = folder
    yield folder
    lab.folder = settings.STUDY_FOLDER = home


def take_part(lab, name, typed):
    tab = lab.arrive(name)
    while "step" in tab.hidden:
        tab.open(tab.url, tab.form() | {"why": typed})
    return tab


@pytest.mark.usefixtures("no_figures", "database")
def test_a_platform_study_names_nobody_and_gives_the_same_tables_elsewhere(new_lab, tmp_path):
    lab = new_lab("prolific", texts=4, study=HYPOTHESIS, ethics={"board": "Board of Examples"})
    lab.edit(recruit={"filters": {"previous_studies_blocklist": ["5e1f00dd00dd"]}})
    (lab.folder / "consent.md").write_text(f"To withdraw, go to {lab.url}/withdraw.")
    lab.run("preregister")
    lab.publish()
    for number, tab in enumerate(lab.complete("p1", "p2", "p3")):
        tab.open(tab.url, {"feedback": f"A private remark, number {number}"})
    lab.arrive("p4").until("q3").stop()
    lab.run("pay", "--yes")
    with (lab.folder / "study.toml").open("a") as file:
        file.write(f"# {lab.worker('p1').id} wrote in about a private remark\n")
    lab.run("export")
    lab.run("analyze")

    path = tmp_path / "public.zip"
    assert "still open" in lab.run("archive", path)
    assert Attempt.objects.filter(feedback__contains="private remark").count() == 3
    secrets = [*private_facts(lab), "private remark", lab.sandbox.url, "5e1f00dd00dd"]
    assert found_in(path, secrets) == []
    original = tables(lab.folder / "report")
    with unpacked(lab, path) as folder:
        assert "Warning" not in lab.run("analyze")
    assert tables(folder / "report") == tables(folder / "published") == original
    page = (folder / "report/index.html").read_text()
    for fact in ("Board of Examples", "Shapley helps.", "Only 3 of the 4", "warm", "/withdraw"):
        assert fact in page
    assert read_records(folder / "explanations.jsonl") == made_up.records(4)
    assert not list(folder.glob("study.sqlite3*"))


@pytest.mark.usefixtures("no_figures")
def test_free_text_is_withheld_and_the_texts_are_on_request(new_lab, tmp_path):
    records = [
        record.changed(columns={"author": "Unused Column"})
        for record in (
            made_up.record(f"Zebra{n} quagga okapi tapir civet genet oryx", method="ss", number=n)
            for n in range(2)
        )
    ]
    lab = new_lab(protocol=advice(after=[SURVEY], why=WHY), records=records).publish()
    for number in range(3):
        take_part(lab, f"person{number}@example.org", f"I live at {number} Secret Street")
    lab.run("export")
    lab.run("analyze")
    original = tables(lab.folder / "report")
    assert b"Secret Street" in original.pop("free_text.csv")

    lab.run("archive", whole := tmp_path / "whole.zip")
    lab.run("archive", bare := tmp_path / "bare.zip", "--without-texts")
    secrets = [*private_facts(lab), "Secret Street", "Unused Column"]
    assert found_in(whole, [*secrets, "quagga"]) == [("quagga", "explanations.jsonl")]
    assert found_in(bare, [*secrets, *records[0].words]) == []
    with unpacked(lab, bare) as folder:
        lab.run("analyze")
    assert tables(folder / "report") == tables(folder / "published") == original
    assert "Withheld for privacy: 3 free-text" in (folder / "report/index.html").read_text()
    assert load_study(folder).protocol == load_protocol(lab.folder / "protocol.toml")
    scores = [json.loads(line) for line in (folder / "scores.jsonl").read_text().splitlines()]
    assert [line["scores"] for line in scores] == [record.scores for record in records]


@pytest.mark.usefixtures("no_figures")
def test_paths_invitations_and_an_edited_study_file_stay_out(new_lab, tmp_path):
    provenance = {"model": {"name": "/srv/alice/best"}, "note": "warm", "temperature": 2.5}
    records = made_up.records(2, models=["/srv/alice/runs/final"])
    lab = new_lab(
        records=[record.changed(provenance=provenance) for record in records],
        recruit={"open": False, "return_url": "https://panel.example.org/back?c={code}"},
        datasets={"reviews": {"test": "/srv/alice/test.csv", "dev": "../alice/dev.csv"}},
        models={
            "own": {"function": "~/alice/model.py:predict"},
            "saved": {"checkpoints": {"reviews": "C:/Users/alice/saved"}},
        },
    ).publish()
    lab.complete(*Invitation.objects.values_list("code", flat=True)[:2])
    lab.edit(design={"raters": 9})
    lab.run("archive", "--without-texts")
    path = lab.folder / "archive.zip"
    assert found_in(path, [*private_facts(lab), "alice", "panel.example", "warm", "funny"]) == []
    line = json.loads(members(path)["scores.jsonl"].splitlines()[0])
    assert line["model"] == "final"
    assert line["provenance"] == {"model": {"name": "best"}, "temperature": 2.5}
    with unpacked(lab, path) as folder:
        assert load_study(folder).file.design.raters == 1


@pytest.mark.usefixtures("no_figures")
def test_a_file_of_answers_keeps_its_simulated_mark_but_not_its_ids_or_extra_columns(new_lab):
    lab = new_lab()
    with (lab.folder / "annotations.csv").open("w", newline="") as file:
        names = ["dataset", "model", "method", "text_id", "predicted_label", "confidence"]
        names.append("confidence_after")
        out = csv.writer(file)
        out.writerow(["Participant", *names, "q1", "q2", "q3", "q4", "q5", "simulated", "Notes"])
        for number, record in enumerate(made_up.records(2)):
            answers = ["gloomy", 3, "yes", 2, "both", "true", "Call me on 555"]
            out.writerow([f"A2WORKER{number}", *(getattr(record, n) for n in names), *answers])
    assert "simulated answers" in lab.run("archive")
    path = lab.folder / "archive.zip"
    assert found_in(path, ["A2WORKER", "Call me"]) == []
    contents = members(path)
    rows = list(csv.DictReader(StringIO(contents["annotations.csv"].decode())))
    assert len({row["participant"] for row in rows}) == 4
    assert {row["simulated"] for row in rows} == {"true"}
    for name in ("README.md", "report/index.html", "report/table1.tex"):
        assert b"SIMULATED" in contents[name]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.full
def test_translations_counts_and_faithfulness_are_carried(new_lab, tmp_path):
    lab = new_lab(study=HYPOTHESIS | {"language": "en"}, wording={"q3": "Up or down?"})
    lab.edit(design={"assistance": ["count"]}, exclusions={"copies": 3})
    entry = 'msgid "Up or down?"\nmsgstr "Omhoog of omlaag?"\n'
    (lab.folder / "mine.po").write_text(f"#: /srv/alice/study.toml:3\n{entry}")
    (lab.folder / "report").mkdir()
    measured = [
        {name: getattr(record, name) for name in ITEM}
        | {"scores_id": scores_id(record), **dict.fromkeys(MEASURES, n / 7 if n else None)}
        for n, record in enumerate(made_up.records(2))
    ]
    write_csv(pd.DataFrame(measured), lab.folder / f"report/{ITEMS_TABLE}.csv")
    lab.run("preregister")
    assert "how often they copied text" in (lab.folder / "ethics.html").read_text()
    lab.publish().complete("p1", "p2")
    lab.run("export")
    lab.run("analyze")
    lab.run("archive", path := tmp_path / "public.zip")

    assert {name for _, name in found_in(path, ["Omhoog of omlaag?"])} == {
        *("en.po", "codebook.csv", "archive.json", "report/index.html"),
        *("preregistration/preregistration.html", "preregistration/preregistration.json"),
    }
    assert found_in(path, ["alice"]) == []
    contents = members(path)
    for name in ("annotations.csv", "answers.csv"):
        assert contents[name] == (lab.folder / name).read_bytes()
    assert b"copied text 3 or more" in contents["preregistration/preregistration.html"]
    name = "report/faithfulness_people.csv"
    assert contents[name] == (lab.folder / name).read_bytes()


def test_a_study_with_no_answers_gets_one_message_and_nothing_is_overwritten(new_lab, tmp_path):
    lab = new_lab()
    assert "nothing to archive" in lab.fails("archive")
    lab.publish().arrive("p1")
    before = set(lab.folder.iterdir())
    assert "Nobody has answered" in lab.fails("archive")
    assert set(lab.folder.iterdir()) == before
    lab.complete("p2")
    (mine := tmp_path / "mine.zip").write_text("Mine")
    assert "exists already" in lab.fails("archive", mine)
    assert mine.read_text() == "Mine"


@pytest.mark.full
@pytest.mark.usefixtures("no_figures")
def test_a_new_study_in_an_unpacked_archive_inherits_none_of_its_facts(new_lab, tmp_path):
    lab = new_lab(study=HYPOTHESIS)
    lab.run("preregister")
    lab.publish().complete("p1", "p2")
    lab.run("archive", path := tmp_path / "public.zip")
    again = new_lab()
    with zipfile.ZipFile(path) as zipped:
        zipped.extractall(again.folder)
    again.publish().complete("other")
    assert "holds people's answers" in again.fails("export")
    again.run("export", "--out", again.folder / "ours.csv")
    again.run("analyze", again.folder / "ours.csv")
    assert again.table("report/flow.csv")[0]["count"] == "1"
    assert "Shapley helps." not in (again.folder / "report/index.html").read_text()


def test_the_codebook_explains_every_column_and_every_question():
    added = [*COUNT_COLUMNS, *SCREEN_COLUMNS, *conversation.COLUMNS]
    assert COLUMNS.keys() == {*KNOWN_COLUMNS, *added}
    for name in BUILTIN:
        book = codebook({}, protocol := builtin(name), str).set_index("name")
        assert dict(book["meaning"]) == {n: q.prompt for n, q in protocol.questions.items()}
        assert book["values"].ne("").all()
    values = codebook({}, builtin("decision"), str).set_index("name")["values"]
    assert values["sure"] == "1 = Guessing; 2; 3; 4; 5 = Certain"


@pytest.mark.full
@pytest.mark.parametrize("preset", BUILTIN)
def test_every_protocol_goes_from_preregistration_to_archive_with_no_model_library(
    new_lab, tmp_path, preset
):
    def run(*arguments, folder):
        command = [sys.executable, "-c", WITHOUT_MODELS, *arguments, "--study", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr

    protocol = builtin(preset)
    lab = new_lab(protocol=preset, study=HYPOTHESIS)
    records = made_up.records(max(protocol.texts_per_sitting, 4), methods=made_up.METHODS)
    write_records(lab.folder / "explanations.jsonl", records)
    run("preregister", folder=lab.folder)
    lab.run("rehearse")
    lab.run("analyze")
    run("archive", "--without-texts", folder=lab.folder)
    path = lab.folder / "archive.zip"
    assert found_in(path, ["funny", "overall tone", lab.url, tmp_path]) == []
    original = tables(lab.folder / "report")
    original.pop("free_text.csv", None)
    with unpacked(lab, path) as folder:
        run("analyze", folder=folder)
    assert tables(folder / "report") == tables(folder / "published") == original
    assert load_study(folder).protocol == protocol


@pytest.mark.usefixtures("no_figures")
def test_a_stored_archive_and_preregistration_go_on_opening(new_lab, tmp_path):
    stored = Path(__file__).parents[1] / "storage/released/preregistered"
    lab = new_lab()
    lab.run("restore", stored / "backup.zip", "--yes")
    assert "[design] raters was 2 and is now 1" in lab.fails("preregister")
    with unpacked(lab, Path(shutil.copy(stored / "archive.zip", tmp_path))) as folder:
        assert "departs from its preregistration in 1 way" in lab.run("analyze")
    for name in ("flow.csv", "attrition.csv"):
        assert tables(folder / "report")[name] == tables(folder / "published")[name]


def test_an_imported_tables_texts_and_ids_are_left_out_of_any_column(new_lab, no_figures):
    lab = new_lab(protocol=advice())
    rows = ["participant,condition,phase,question,answer,text_id,gold_label,predicted_label,list"]
    rows += [
        f"A2WORKER{n},{condition},main,{question},gloomy,{text},gloomy,cheerful,3HITID{n}"
        for n, condition in enumerate(["alone", "advised", "explained"] * 2)
        for text in ("The quagga film", "Okapi")
        for question in ("first", "final")
    ]
    (lab.folder / "answers.csv").write_text("\n".join(rows))
    lab.run("archive", "--without-texts")
    assert found_in(lab.folder / "archive.zip", ["quagga", "Okapi", "A2WORKER", "3HITID"]) == []


def test_an_address_is_withheld_from_a_page_that_escapes_it(new_lab, no_figures):
    url = "https://panel.example.org/back?study=77&token=PRIVATE99"
    lab = new_lab(study=HYPOTHESIS, recruit={"return_url": url}, wording={"instructions": url})
    lab.run("preregister")
    lab.publish().complete("p1")
    lab.run("archive")
    assert found_in(lab.folder / "archive.zip", ["PRIVATE99"]) == []
