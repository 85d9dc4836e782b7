import pytest

from hits import Cost, Refused, Status
from tests.hits.stage import bonus_for


def test_approving_twice_pays_once(stage):
    posting = stage.publish()
    done = stage.work(posting)
    stage.client.approve(done.submission_id)
    stage.client.approve(done.submission_id)
    assert stage.paid() == [("reward", "A1", 30)]
    assert stage.statuses(posting) == {"A1": Status.APPROVED}


def test_work_that_approved_itself_is_not_paid_again(stage):
    done = stage.work(stage.publish())
    stage.sandbox.advance(21 * 86_400)
    assert stage.paid() == [("reward", "A1", 30)]
    stage.client.approve(done.submission_id)
    assert len(stage.paid()) == 1


@pytest.mark.parametrize("timed_out", [False, True])
def test_work_that_never_reached_the_platform_is_not_reported_as_approved(stage, timed_out):
    arrival = stage.arrive(stage.publish())
    if timed_out:
        stage.sandbox.time_out(arrival.submission_id)
    with pytest.raises(Refused, match=r"does not exist|TIMED-OUT" if timed_out else "exist|ACTIVE"):
        stage.client.approve(arrival.submission_id)
    assert stage.paid() == []


def test_the_quoted_costs_are_what_leaves_the_balance(stage):
    before, done = stage.sandbox.balance, stage.work(stage.publish(1))
    stage.client.approve(done.submission_id)
    stage.client.send_bonus(bonus_for(done, 155))
    quoted = stage.client.cost(30, 1).total + stage.client.bonus_cost(155).total
    assert before - stage.sandbox.balance == quoted
    assert stage.paid()[1] == ("bonus", "A1", 155)
    assert stage.client.bonuses_paid(done.posting_id, done.submission_id) == [155]


def test_a_bonus_beyond_the_balance_is_refused(stage):
    done = stage.work(stage.publish(1))
    stage.sandbox.balance = 100
    with pytest.raises(Refused, match="insufficient funds"):
        stage.client.send_bonus(bonus_for(done))
    assert stage.paid() == []


def test_someone_who_stops_hands_back_the_stop_code(stage):
    posting = stage.publish()
    stage.work(posting, "A1")
    stage.hand_in(stage.arrive(posting, "A2"), finished=False)
    answers = [submission.answers for submission in stage.client.submissions(posting.id)]
    assert answers == [{"code": "DONE1234"}, {"code": "STOP1234"}]


@pytest.mark.parametrize("people", [21, 100, 101])
def test_every_submission_is_listed_whether_or_not_the_last_page_is_full(stage, people):
    posting = stage.publish(people)
    for number in range(people):
        stage.work(posting, f"A{number}")
    assert list(stage.statuses(posting)) == [f"A{number}" for number in range(people)]


@pytest.mark.parametrize(
    ("reward", "places", "fees"), [(30, 5, 30), (30, 9, 54), (30, 10, 120), (1, 5, 5), (13, 1, 3)]
)
def test_mturk_takes_a_fifth_or_two_from_ten_places_and_at_least_a_cent(
    mturk, reward, places, fees
):
    assert mturk.client.cost(reward, places) == Cost(reward * places, fees)


def test_prolific_takes_a_third_rounded_against_the_budget(prolific):
    assert prolific.client.cost(1000, 10) == Cost(10_000, 3330)
    assert prolific.client.cost(30, 900).fees == 9000
    assert prolific.client.cost(100, 900).fees == 29_970
