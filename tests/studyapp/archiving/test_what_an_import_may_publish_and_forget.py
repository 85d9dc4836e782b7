import pandas as pd
import pyreadstat
import pytest

from analysis import check_answers
from tests.studyapp.archiving.test_archive import found_in, members, no_figures  # noqa: F401
from tests.studyapp.sittings.samples import advice

ADDRESS = "ann@example.org"
QUESTIONS = {
    "heard": {"prompt": "Where?", "type": "choice", "options": {"web": "Online", "tv": "On TV"}},
    "change": {"prompt": "How much?", "type": "number"},
    "why": {"prompt": "Why?", "type": "text"},
}
SURVEY = {"name": "survey", "scored": False, "screens": [{"ask": list(QUESTIONS)}]}
MAP = """
[columns]
participant = "id"
condition = "arm"
[[parts]]
constants = { phase = "main", text_id = "t1", gold_label = "gloomy", predicted_label = "cheerful" }
answers = { first = "first", final = "final" }
[[parts]]
constants = { phase = "survey" }
answers = { heard = "heard", change = "change", why = "why" }
"""
TABLE = pd.DataFrame(
    {"id": ["R_ann", "R_bob", "R_cy"], "arm": ["alone", "advised", "explained"]}
).assign(first="gloomy", final="cheerful", heard="Online", change=-3.0, why=ADDRESS)

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def lab(new_lab):
    return new_lab(protocol=advice(after=[SURVEY], **QUESTIONS))


def importing(lab, table=TABLE, settings=""):
    table.to_csv(lab.folder / "download.csv", index=False)
    (lab.folder / "map.toml").write_text(settings + MAP)
    return "import_results", lab.folder / "download.csv", "--map", lab.folder / "map.toml"


def people(path):
    return set(pd.read_csv(path)["participant"])


def test_a_write_in_outside_the_scored_phases_is_neither_imported_nor_published(lab):
    refusal = lab.fails(*importing(lab, TABLE.assign(heard=["On TV", ADDRESS, ""])))
    assert "line 3" in refusal and ADDRESS in refusal
    lab.run(*importing(lab))
    path = lab.folder / "answers.csv"
    path.write_text(path.read_text().replace(",web,", f",{ADDRESS},", 1))
    assert len(check_answers(pd.read_csv(path, dtype=str), lab.folder / "protocol.toml")) == 15
    assert f"the answer to `heard` is '{ADDRESS}'" in lab.fails("archive")
    assert not (lab.folder / "archive.zip").exists()


@pytest.mark.full
def test_numbers_are_published_as_numbers_and_a_column_of_the_other_layout_is_not(lab):
    lab.run(*importing(lab))
    path = lab.folder / "answers.csv"
    # As an earlier release wrote it.
    path.write_text(path.read_text().replace(",-3,", ",'-3,", 1))
    pd.read_csv(path, dtype=str).assign(q1=ADDRESS).to_csv(path, index=False)
    lab.run("archive")
    assert found_in(lab.folder / "archive.zip", [ADDRESS]) == []
    assert members(lab.folder / "archive.zip")["answers.csv"].count(b",change,-3,") == 3


def test_a_write_in_is_not_published_as_the_label_that_the_table_does_not_name(lab):
    rows = ["participant,condition,phase,question,answer,text_id,gold_label,predicted_label"]
    rows += [f"a,alone,main,first,{ADDRESS},t1,gloomy,gloomy"]
    (lab.folder / "answers.csv").write_text("\n".join(rows))
    assert f"line 2: the answer '{ADDRESS}' is no label" in lab.fails("archive")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_files_give_the_answers_of_the_same_table_as_csv(lab, write):
    command, _, *options = importing(lab)
    lab.run(*importing(lab))
    coded = TABLE.assign(arm=[3.0, 1.0, 2.0])
    labels = {"arm": {1: "advised", 2: "explained", 3: "alone"}}
    write(coded, str(file := lab.folder / "survey"), variable_value_labels=labels)
    lab.run(command, file, *options, "--out", lab.folder / "other.csv")
    assert (lab.folder / "other.csv").read_text() == (lab.folder / "answers.csv").read_text()
    assert "'cheerful' (3)" in lab.run("peek", file, "--text-column=why", "--label-column=final")


@pytest.mark.parametrize(
    "settings", ["", pytest.param("pseudonyms = false", marks=pytest.mark.full)]
)
def test_an_imported_person_is_erased_where_nothing_was_published(lab, settings):
    lab.run(*importing(lab, settings=settings))
    lab.run("analyze")
    path, download = lab.folder / "answers.csv", (lab.folder / "download.csv").read_bytes()
    before = pd.read_csv(path, dtype=str)
    assert "has 5 rows" in lab.run("forget", "R_bob")
    assert len(people(path)) == 3
    assert "No participant" in lab.fails("forget", "R_bo", "--yes")

    lab.run("forget", "R_bob", "--yes")
    others = before[before["condition"] != "advised"].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(path, dtype=str), others)
    assert not (lab.folder / "report/index.html").exists()
    lab.run("forget", others["participant"][0], "--yes")
    assert people(path) == {others["participant"].iloc[-1]}
    assert (lab.folder / "download.csv").read_bytes() == download


def test_a_published_study_erases_them_from_the_files_that_it_imported_into(lab, tmp_path):
    lab.publish().arrive("R_ann")
    here, elsewhere = lab.folder / "wave2.csv", tmp_path / "elsewhere/wave2.csv"
    for path in (here, elsewhere):
        lab.run(*importing(lab), "--out", path)
    assert "places are open" in lab.run("forget", "R_ann", "--yes")
    assert "places are open" not in lab.run("forget", "R_bob", "--file", elsewhere, "--yes")
    assert set(pd.read_csv(here)["condition"]) == {"explained"}
    assert set(pd.read_csv(elsewhere)["condition"]) == {"alone", "explained"}
    assert "--file" in lab.fails("forget", "R_ann", "--yes")
