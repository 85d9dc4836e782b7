import pytest
from django.core.management import CommandError
from django.db import connection

from studyapp.models import Participant
from tests.studyapp.sittings.samples import advice
from tests.studyapp.tab import Tab

pytestmark = pytest.mark.usefixtures("database")


@pytest.mark.postgresql_too
def test_nothing_in_the_folder_names_a_forgotten_person(new_lab):
    lab = new_lab().publish()
    leaver, _ = lab.complete("leaver@example.org", "stayer")
    leaver.open(leaver.url, {"feedback": "A private remark"})
    assert "owed $0.30" in lab.run("forget", "leaver@example.org")
    lab.run("pay", "--yes")
    erased, kept = lab.exported()

    lab.run("forget", erased["participant"], "--yes")
    assert lab.table("annotations.csv") == lab.exported() == [kept]
    everything = b"".join(path.read_bytes() for path in lab.folder.iterdir())
    for private in ("leaver", "private remark", erased["participant"]):
        assert private.encode() not in everything
    assert "$0.60 of" in lab.run("status")
    assert Tab().open(leaver.url).status == 403
    lab.complete("newcomer")
    with pytest.raises(CommandError, match="No participant"):
        lab.run("forget", "leaver@example.org", "--yes")


def test_a_sync_does_not_bring_a_forgotten_person_back_or_pay_them_again(new_lab):
    lab = new_lab("prolific").publish()
    (tab,) = lab.complete("p1")
    lab.run("pay", "--yes")
    lab.run("forget", tab.worker.id, "--yes")
    assert lab.run("pay", "--yes").splitlines()[:-1] == ["Nothing is due."]
    assert (Participant.objects.count(), len(lab.payments())) == (0, 1)
    assert "$0.40 of" in lab.run("status")


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.postgresql_too
def test_postgresqls_table_files_keep_nothing_either(new_lab, database):
    lab = new_lab().publish()
    _, leaver = lab.complete("stayer", "leaver@example.org")
    leaver.open(leaver.url, {"feedback": "A private remark"})
    lab.run("forget", "leaver@example.org", "--yes")
    with connection.cursor() as cursor:
        cursor.execute("CHECKPOINT")
        cursor.execute(
            "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
            "WHERE relkind IN ('r', 'i') AND relnamespace = 'public'::regnamespace"
        )
        stored = b"".join(content for (content,) in cursor.fetchall())
    assert [word in stored for word in (b"stayer", b"leaver", b"remark")] == [True, False, False]


def test_the_report_keeps_nothing_that_a_forgotten_person_typed(new_lab, monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)
    survey = {"name": "survey", "screens": [{"ask": ["why"]}]}
    lab = new_lab(protocol=advice(after=[survey], why={"prompt": "Why?", "type": "text"})).publish()
    tab = lab.arrive("leaver")
    while "step" in tab.hidden:
        tab.open(tab.url, tab.form() | {"why": "A private remark"})
    lab.run("export")
    lab.run("analyze")
    (lab.folder / "report/calibration.csv").write_text("Not of people")
    lab.complete("latecomer")
    lab.run("forget", "latecomer", "--yes")
    assert "A private remark" in (lab.folder / "report/index.html").read_text()
    lab.run("forget", "leaver", "--yes")
    assert [path.name for path in (lab.folder / "report").iterdir()] == ["calibration.csv"]
