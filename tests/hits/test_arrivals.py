from dataclasses import replace

import pytest

from hits import BadArrival, Refused
from hits.sandbox import Fault
from tests.hits.stage import OFFER, query_of

MTURK_QUERY = {"hitId": "3H", "assignmentId": "3A", "workerId": "A1"}


def test_an_arrival_keeps_our_own_parameters_and_is_confirmed(stage):
    posting = stage.publish()
    query = query_of(stage.worker("A1").accept(posting.id))
    arrival = stage.client.arrival(query)
    stage.client.confirm(arrival)
    assert (query["lang"], query["v"]) == ("en", "1")
    assert (arrival.worker, arrival.posting_id) == ("A1", posting.id)


def test_a_missing_or_odd_parameter_is_refused(stage):
    query = query_of(stage.worker("A1").accept(stage.publish().id))
    for name in query.keys() - {"lang", "v"}:
        for value in ("", "../x", "{{%SESSION_ID%}}", query[name] + "\n"):
            with pytest.raises(BadArrival):
                stage.client.arrival(query | {name: value})


@pytest.mark.parametrize("change", [{"posting_id": "3FOREIGN"}, {"worker": "A2"}])
def test_a_foreign_posting_or_someone_elses_submission_is_not_confirmed(stage, change):
    arrival = stage.work(stage.publish())
    with pytest.raises(BadArrival):
        stage.client.confirm(replace(arrival, **change))


def test_an_invented_or_returned_prolific_submission_is_not_confirmed(prolific):
    arrival = prolific.arrive(prolific.publish())
    with pytest.raises(BadArrival, match="does not know"):
        prolific.client.confirm(replace(arrival, submission_id="0" * 24))
    prolific.worker("A1").give_back(arrival.posting_id)
    with pytest.raises(BadArrival, match="returned"):
        prolific.client.confirm(arrival)


def test_a_preview_names_no_worker(mturk):
    arrival = mturk.client.arrival({"hitId": "3H", "assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"})
    assert (arrival.is_preview, arrival.worker, arrival.submission_id) == (True, "", "")


@pytest.mark.parametrize("ending", ["", "/"])
def test_work_goes_back_to_the_worker_site_with_or_without_its_slash(mturk, sandbox, ending):
    arrival = mturk.client.arrival(MTURK_QUERY | {"turkSubmitTo": sandbox.url + ending})
    back = mturk.client.hand_back(OFFER, arrival, finished=True)
    assert back.url == f"{sandbox.url}/mturk/externalSubmit"
    assert mturk.client.frame_ancestors == mturk.client.form_actions == (sandbox.url,)


@pytest.mark.parametrize("site", ["https://other.example", "{}.other.example", "{}@x", "{}/x"])
def test_any_other_place_to_submit_is_refused(mturk, sandbox, site):
    with pytest.raises(BadArrival, match="other than"):
        mturk.client.arrival(MTURK_QUERY | {"turkSubmitTo": site.format(sandbox.url)})


@pytest.mark.parametrize(
    ("status", "error"), [(400, BadArrival), (404, BadArrival), (403, Refused), (401, Refused)]
)
def test_only_a_bad_token_is_the_researchers_fault_on_arrival(prolific, status, error):
    arrival = prolific.arrive(prolific.publish())
    prolific.spoil("GET submissions/{id}/", Fault(status))
    with pytest.raises(error):
        prolific.client.confirm(arrival)
