import pytest

from hits.sandbox import Fault
from tests.hits.stage import plain_http
from tests.studyapp.lab import FOUR_SITTINGS


@pytest.fixture
def lab(new_lab):
    return new_lab("prolific", design=FOUR_SITTINGS)


def test_a_renamed_study_is_paused_resumed_paid_and_closed(lab):
    lab.publish().complete("p1")
    lab.rename_on_prolifics_site()
    lab.run("close", "--pause")
    assert lab.prolific_study["status"] == "PAUSED"
    lab.publish().complete("p2")
    assert lab.prolific_study["total_available_places"] == 4
    lab.run("pay", "--yes")
    lab.run("close")
    assert (lab.prolific_study["status"], lab.charged) == ("COMPLETED", 160)


@pytest.mark.parametrize("command", ["close", "sync", "pay --yes", "publish --yes"])
@pytest.mark.full
def test_a_study_that_cannot_be_found_is_an_error(lab, command):
    id_ = lab.publish().prolific_study["id"]
    lab.sandbox.requests.clear()
    lab.sandbox.on_request = lambda request: id_ in request.path and Fault(status=404)
    assert f"cannot find 1 study published from here ({id_})" in lab.fails(*command.split())
    assert not any(request.is_write for request in lab.sandbox.requests)
    assert "cannot find 1 study" in lab.run("status")


@pytest.mark.full
def test_a_draft_deleted_on_the_site_is_made_again_and_its_copy_is_left_alone(lab):
    lab.sandbox.on_request = lambda request: "transition" in request.path and Fault(status=400)
    lab.fails("publish", "--yes")
    lab.sandbox.on_request = None
    draft = next(r.body for r in lab.sandbox.requests if r.operation == "POST studies/")
    lab.sandbox._panel.studies.clear()
    copy = draft | {"internal_name": f"{draft['internal_name']} Copy"}
    plain_http(lab.sandbox, "POST", "studies/", copy).raise_for_status()
    assert lab.publish().complete("p1")
    studies = plain_http(lab.sandbox, "GET", "studies/").json()["results"]
    assert [study["status"] for study in studies] == ["UNPUBLISHED", "ACTIVE"]


def test_the_reason_sent_with_the_stop_code_is_in_the_studys_language(new_lab):
    lab = new_lab("prolific", study={"language": "de"}).publish()
    draft = next(r.body for r in lab.sandbox.requests if r.operation == "POST studies/")
    (action,) = draft["completion_codes"][1]["actions"]
    assert action["return_reason"].startswith("Sie haben die Studie nicht abgeschlossen.")


@pytest.mark.full
def test_the_reason_sent_by_pay_is_in_the_studys_language(new_lab):
    lab = new_lab("prolific", study={"language": "de"}).publish()
    lab.arrive("p1").worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")
    lab.run("pay", "--yes", "--request-returns")
    (body,) = (r.body for r in lab.sandbox.requests if "request-return" in r.path)
    assert body["request_return_reasons"][0].startswith("Zu dieser Einreichung liegt uns keine")
