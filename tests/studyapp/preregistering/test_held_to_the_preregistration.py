import shutil
import zipfile
from pathlib import Path

import pytest

from analysis.measuring.planned import expected, family, planned_tests
from protocols import Protocol, protocol_from
from studyapp.design.departures import departures
from studyapp.design.registration import Design, read_registrations
from studyapp.results.registered_plan import held_to
from tests.studyapp.preregistering.test_preregistering import HYPOTHESIS, report, text


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)


def comparing(first, second, conditions="abc", **keys):
    screens = [{"show": ["text"], "ask": ["label"]}]
    return {
        "conditions": {name: {} for name in conditions},
        "phases": [{"name": "main", "items": 4, "screens": screens}],
        "questions": {"label": {"prompt": "Which?", "type": "label", "key": "gold"}},
        "analysis": {"primary": {"question": "label", "first": first, "second": second}, **keys},
    }


def pairs(lab):
    rows = lab.table("report/comparisons.csv")
    return [(row["first"], row["second"], row["primary"]) for row in rows]


def test_a_changed_primary_joins_the_family_wherever_the_answers_are_analysed(new_lab):
    lab = new_lab(protocol=comparing("b", "a"), texts=4, study=HYPOTHESIS, design={"raters": 3})
    lab.run("preregister")
    lab.write_protocol(comparing("c", "b"))
    lab.publish().complete(*"pqrstu")
    lab.run("close")
    assert "interim look" in lab.publish("--reopen").printed
    lab.complete(*"vwx")
    held = [("b", "a", "true"), ("c", "a", "false"), ("c", "b", "false")]
    departure = (
        "The primary comparison was accuracy on “label”, “b” minus “a”, and is now accuracy on "
        "“label”, “c” minus “b”."
    )
    look = "interim look: the study was closed after 6 people had answered"
    written = report(lab)
    assert (pairs(lab), departure in written, look in written) == (held, True, True)

    laptop = new_lab()
    for path in lab.folder.iterdir():
        if path.suffix in (".toml", ".jsonl", ".json", ".csv"):
            shutil.copy(path, laptop.folder)
    laptop.run("analyze")
    assert look in text(laptop, "report/index.html")
    for name in ("plan.json", "explanations.jsonl"):
        (laptop.folder / name).unlink()
        laptop.run("analyze")
        assert pairs(laptop) == held
        assert departure in text(laptop, "report/index.html")


def test_the_five_questions_are_held_to_their_registered_primary(new_lab):
    lab = new_lab(texts=4, study=HYPOTHESIS)
    lab.run("preregister")
    lab.edit(analysis={"primary": {"question": "q1", "first": "ss", "second": "loo"}})
    lab.publish().complete(*"pqrs")
    assert "was accuracy on “q3” minus accuracy on “q1”" in report(lab)
    assert pairs(lab)[0] == ("q3", "q1", "true")


def planned(registered, run):
    protocol = held_to(protocol_from(registered).analysis, protocol_from(run))
    # An archive stores the protocol that its report used.
    protocol = Protocol.from_stored(protocol.stored())
    assert family(protocol, [], crossed=True)
    return [(t.first, t.second, t.primary) for t in planned_tests(protocol, expected(protocol, []))]


def test_narrowing_the_family_afterwards_does_not_narrow_the_correction():
    found = planned(comparing("b", "a"), comparing("c", "a", secondary=[]))
    assert found == [("b", "a", True), ("c", "a", False)]


def test_if_the_registered_primary_cannot_be_made_nothing_is_uncorrected():
    assert planned(comparing("c", "a"), comparing("b", "a", "ab")) == [("b", "a", False)]


def test_a_record_from_before_the_bonus_was_kept_does_not_depart_by_that(tmp_path):
    stored = Path(__file__).parents[1] / "storage/released/preregistered/backup.zip"
    with zipfile.ZipFile(stored) as backup:
        (name,) = [name for name in backup.namelist() if name.endswith("preregistration.json")]
        (tmp_path / "preregistration.json").write_bytes(backup.read(name))
    old = read_registrations(tmp_path)[0].design
    assert departures(old, Design(**dict(old) | {"bonus": "0.25"})) == []
