from dataclasses import replace

import pytest

from hits import Refused, Status
from tests.hits.stage import OFFER


def test_postings_are_found_again_by_study_and_key(stage):
    first, second = stage.publish(3, "a"), stage.publish(4, "b")
    stage.publish(5, "a", replace(OFFER, study_key="k1 a"))
    assert [(p.key, p.id, p.places, p.is_open) for p in stage.client.postings(OFFER)] == [
        ("a", first.id, 3, True),
        ("b", second.id, 4, True),
    ]


def test_publishing_again_makes_no_second_posting(stage):
    assert stage.publish().id == stage.publish().id
    assert len(stage.client.postings(OFFER)) == 1


def test_a_paused_posting_takes_nobody_until_it_is_opened(stage):
    posting = stage.publish()
    for _ in range(2):
        stage.client.pause(posting)
        stage.client.refill(posting)
        assert stage.worker("A1").available() == []
        stage.client.open(posting)
        assert stage.worker("A1").available() == [posting.id]


def test_closing_twice_stops_recruiting_but_lets_people_finish(stage):
    posting = stage.publish()
    at_work = stage.arrive(posting)
    stage.client.close(posting)
    stage.client.close(posting)
    assert stage.worker("A2").accept(posting.id) is None
    stage.hand_in(at_work)
    assert stage.statuses(posting) == {"A1": Status.SUBMITTED}
    assert not stage.client.postings(OFFER)[0].is_open


def test_places_are_raised_to_a_total_however_often_it_is_asked(stage):
    posting = stage.publish(1)
    stage.work(posting)
    for total in (3, 3, 2):
        stage.client.add_places(posting, total)
    assert stage.client.postings(OFFER)[0].places == 3
    assert [bool(stage.worker(f"A{n}").accept(posting.id)) for n in (2, 3, 4)] == [1, 1, 0]


def test_opening_a_full_posting_does_nothing(stage):
    posting = stage.publish(1)
    stage.client.approve(stage.work(posting).submission_id)
    stage.sandbox.advance(8 * 86_400)
    stage.sandbox.requests.clear()
    stage.client.open(posting)
    assert not any(request.is_write for request in stage.sandbox.requests)


def test_a_place_reopens_when_it_is_returned_or_its_time_runs_out(stage):
    posting = stage.publish(1)
    stage.arrive(posting, "A1")
    assert stage.worker("A2").accept(posting.id) is None
    stage.worker("A1").give_back(posting.id)
    stage.arrive(posting, "A2")
    stage.sandbox.advance(OFFER.lease_minutes * 60)
    stage.work(posting, "A3")
    assert stage.statuses(posting)["A3"] is Status.SUBMITTED


def test_running_out_of_funds_passes_on_the_platforms_own_reason(stage):
    stage.sandbox.balance = 200
    posting = stage.publish(3)
    assert stage.client.balance().amount == 200 - stage.client.cost(30, 3).total
    with pytest.raises(Refused, match="insufficient funds"):
        stage.client.add_places(posting, 9)
    assert stage.client.postings(OFFER)[0].places == 3


def test_an_entry_url_in_the_clear_is_refused_without_a_call(stage):
    with pytest.raises(Refused, match="https"):
        stage.client.create(replace(OFFER, entry_url="http://study.example/start/"), "a", 1)
    assert stage.sandbox.requests == []
