"""On Prolific a finisher withdraws by returning the submission. Other returns are no withdrawal."""

import pytest

from studyapp.models import Participant
from tests.hits.stage import plain_http


@pytest.fixture
def lab(new_lab):
    """One sitting, at $0.30 with a bonus of $0.10."""
    return new_lab("prolific", texts=1, pay={"bonus": "0.10"}).publish()


def reasons(lab):
    return [row["exclusion_reason"] for row in lab.exported()]


def amounts(lab):
    return sorted((kind, amount) for _, kind, amount in lab.payments())


@pytest.mark.postgresql_too
def test_they_are_excluded_unpaid_named_and_replaced(database, lab):
    (tab,) = lab.complete("p1")
    lab.run("sync")
    tab.worker.give_back(tab.posting)
    forget = f"`secondguess forget {Participant.objects.get().pseudonym}`"
    assert forget in lab.run("pay", "--yes")
    assert (lab.payments(), reasons(lab)) == ([], ["withdrawn"])
    status = lab.run("status")
    assert all(text in status for text in (forget, "0 of 1 filled", "$0.00, to 0 people"))
    assert "earned" not in tab.open(tab.url).text

    assert "Resumed 1 study" in lab.run("sync")
    lab.complete("p2")
    lab.run("pay", "--yes")
    assert {worker for worker, *_ in lab.payments()} == {lab.worker("p2").id}
    assert reasons(lab) == ["withdrawn", ""]
    lab.run(*forget.strip("`").split()[1:], "--yes")
    status = lab.run("status")
    assert "1 of 1 filled" in status
    assert "withdrew" not in status


@pytest.mark.full
def test_the_next_arrival_gets_the_place_before_any_sync(lab):
    (tab,) = lab.complete("p1")
    tab.worker.give_back(tab.posting)
    lab.on_prolifics_site("START")
    lab.complete("p2")
    assert reasons(lab) == ["withdrawn", ""]


@pytest.mark.parametrize("code", ["NOCODE", None])
@pytest.mark.full
def test_without_the_code_it_takes_a_submission_seen_open_after_finishing(lab, code):
    tab = lab.arrive("p1").finish()
    if code:
        tab.worker.submit(f"{lab.sandbox.url}/submissions/complete?cc={code}")
    lab.run("sync")
    tab.worker.give_back(tab.posting)
    lab.run("pay", "--yes")
    assert (lab.payments(), reasons(lab)) == ([], ["withdrawn"])


@pytest.mark.parametrize("is_seen", [pytest.param(True, marks=pytest.mark.full), False])
@pytest.mark.parametrize("story", ["asked", "timed out", "returned first"])
def test_no_other_finisher_who_returns_loses_their_pay_or_their_answers(lab, story, is_seen):
    tab = lab.arrive("p1").until("q5")
    if story == "asked":
        tab.finish().hand_in()
        path = f"submissions/{tab.submission}/request-return/"
        plain_http(lab.sandbox, "POST", path, {"request_return_reasons": ["A fault of ours"]})
    elif story == "timed out":
        tab.finish()
        lab.run("sync")
        lab.wait(minutes=31)
    else:
        tab.worker.give_back(tab.posting)
    if is_seen:
        lab.run("sync")
    if story == "returned first":
        tab.finish()
    else:
        tab.worker.give_back(tab.posting)
    printed = lab.run("pay", "--yes")
    assert (amounts(lab), reasons(lab)) == ([("bonus", 40)], [""])
    is_unclear = story != "asked" and not is_seen
    assert ("secondguess forget" in printed) == is_unclear


@pytest.mark.full
def test_restoring_an_older_backup_does_not_undo_a_withdrawal(lab, tmp_path):
    (tab,) = lab.complete("p1")
    lab.run("backup", tmp_path / "before.zip")
    tab.worker.give_back(tab.posting)
    lab.run("sync")
    lab.run("restore", tmp_path / "before.zip", "--yes")
    assert reasons(lab) == ["withdrawn"]
    assert "0 of 1 filled" in lab.run("status")


@pytest.mark.full
def test_a_return_that_prolific_undoes_is_paid_and_analysed(lab):
    (tab,) = lab.complete("p1")
    tab.worker.give_back(tab.posting)
    lab.run("sync")
    panel = lab.sandbox._panel
    panel.move(panel.submission(tab.submission), "AWAITING REVIEW")
    lab.run("pay", "--yes")
    assert (amounts(lab), reasons(lab)) == ([("bonus", 10), ("reward", 30)], [""])
    assert "1 of 1 filled" in lab.run("status")
