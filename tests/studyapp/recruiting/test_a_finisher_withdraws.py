"""On Prolific a finisher withdraws by returning the submission. Other returns are no withdrawal."""

import re
from zipfile import ZipFile

import pytest

from hits import Bonus, Status, Submission, cents
from studyapp.design.published import load_published
from studyapp.models import Attempt, Participant, Payment
from studyapp.recruiting.sync import reconcile
from tests.hits.stage import plain_http
from tests.studyapp.lab import FOUR_SITTINGS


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


@pytest.mark.parametrize("is_seen", [pytest.param(True, marks=pytest.mark.full), False])
@pytest.mark.parametrize("code", [pytest.param("NOCODE", marks=pytest.mark.full), None])
def test_they_need_not_have_entered_the_code(lab, code, is_seen):
    tab = lab.arrive("p1").finish()
    if code:
        tab.worker.submit(f"{lab.sandbox.url}/submissions/complete?cc={code}")
    if is_seen:
        lab.run("sync")
    tab.worker.give_back(tab.posting)
    lab.wait(minutes=60)
    lab.run("pay", "--yes")
    assert (lab.payments(), reasons(lab)) == ([], ["withdrawn"])


@pytest.mark.parametrize(
    "story",
    [
        "asked",
        "timed out",
        "returned first",
        pytest.param("timed out, and in a results file", marks=pytest.mark.full),
        pytest.param("finished late", marks=pytest.mark.full),
        pytest.param("finished late, under an older version", marks=pytest.mark.full),
        pytest.param("returned first, under an older version", marks=pytest.mark.full),
    ],
)
def test_no_other_finisher_who_returns_loses_their_pay_or_their_answers(lab, story):
    tab = lab.arrive("p1").until("q5")
    if story == "asked":
        tab.finish().hand_in()
        path = f"submissions/{tab.submission}/request-return/"
        plain_http(lab.sandbox, "POST", path, {"request_return_reasons": ["A fault of ours"]})
    elif story.startswith("timed out"):
        tab.finish()
        lab.wait(minutes=31)
        lab.run("sync")
    elif story.startswith("finished late"):
        lab.wait(minutes=31)
        assert "as a bonus instead" in tab.finish().text
    tab.worker.give_back(tab.posting)
    if story.startswith("returned first"):
        lab.run("sync")
        assert "as a bonus instead" in tab.finish().text
    if story.endswith("results file"):
        row = Submission(tab.submission, "", tab.worker.id, Status.RETURNED)
        reconcile(load_published(), [row])
    if story.endswith("older version"):
        Attempt.objects.update(returned="", platform_status="returned")
    assert "secondguess forget" not in lab.run("pay", "--yes")
    assert (amounts(lab), reasons(lab)) == ([("bonus", 40)], [""])


def test_the_researcher_can_pay_them_once_within_the_budget(lab):
    (tab,) = lab.complete("p1")
    tab.worker.give_back(tab.posting)
    lab.publish().complete("p2")
    lab.edit(pay={"budget": "0.60"})
    pay = ("pay", "--withdrawn", tab.worker.id)
    assert "No finisher who withdrew" in lab.fails("pay", "--withdrawn", lab.worker("p2").id)
    needed = re.search(r"Raise it to \$(\d+\.\d\d)", lab.fails(*pay, "--yes"))[1]
    lab.edit(pay={"budget": needed})
    assert "comes to $0.40" in lab.run(*pay)
    lab.run("pay", "--yes")
    assert tab.worker.id not in {worker for worker, *_ in lab.payments()}
    for _ in range(2):
        lab.run(*pay, "--yes")
        assert amounts(lab) == [("bonus", 10), ("bonus", 40), ("reward", 30)]
    assert reasons(lab) == ["withdrawn", ""]
    assert lab.charged <= cents(needed)


def test_the_plan_to_pay_several_is_what_is_then_charged(new_lab):
    """With VAT the fee on $0.68 is $0.28, where one rate gives $0.27."""
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"bonus": "0.08", "budget": "3.84"})
    lab.sandbox.set_fees(33.3, 20)
    *gone, _ = lab.publish().complete("p1", "p2", "p3")
    pay = ["pay"]
    for tab in gone:
        tab.worker.give_back(tab.posting)
        pay += ["--withdrawn", tab.worker.id]
    assert "Raise it to $5.40. $2.52 is kept for unused places" in lab.fails(*pay)
    lab.run("close", "--pause")
    summed = "1 reward and 3 bonuses: $2.04 plus $0.84 in fees, $2.88 in all"
    assert f"Due for {summed}" in lab.run(*pay)
    status = lab.run("status")
    assert all(text in status for text in ("$0.68, to 1 person", "--withdrawn"))
    assert f"Paid {summed}" in lab.run(*pay, "--yes")
    assert lab.charged == 288
    assert "Nothing is due" in lab.run(*pay)
    assert "--withdrawn" not in lab.run("status")


@pytest.mark.full
def test_one_who_was_paid_on_prolifics_site_is_not_paid_again(lab):
    (tab,) = lab.complete("p1")
    tab.worker.give_back(tab.posting)
    load_published().platform.send_bonus(Bonus("", tab.posting, tab.submission, "", 40, ""))
    for flags in ([], ["--yes"]):
        assert "Nothing is due" in lab.run("pay", "--withdrawn", tab.worker.id, *flags)
    assert amounts(lab) == [("bonus", 40)]


@pytest.mark.full
def test_their_answers_stay_out_of_the_archive(lab, tmp_path):
    (tab,) = lab.complete("p1")
    tab.worker.give_back(tab.posting)
    lab.run("sync")
    assert "has withdrawn" in lab.fails("archive", tmp_path / "archive.zip")
    lab.publish().complete("p2")
    lab.run("archive", tmp_path / "archive.zip")
    gone, stays = (row["participant"].encode() for row in lab.exported())
    with ZipFile(tmp_path / "archive.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert (gone in content, stays in content) == (False, True)


def test_forget_warns_of_a_bonus_in_doubt(lab):
    (tab,) = lab.complete("p1")
    lab.run("pay", "--yes")
    assert "owed" not in lab.run("forget", tab.worker.id)
    Payment.objects.filter(kind="bonus").update(state="unknown")
    assert "a bonus of $0.10 to them is in doubt" in lab.run("forget", tab.worker.id)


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
