"""`status` and `sync` agree with the platform, and name the command that mends a difference."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from hits import retry
from hits.sandbox import Fault
from studyapp.models import Attempt
from studyapp.sittings.platform_gate import CALLS_AT_ONCE
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab


@pytest.fixture
def lab(new_lab):
    return new_lab("prolific", design=FOUR_SITTINGS).publish()


def refuse(lab, words, status=400):
    lab.sandbox.on_request = lambda request: words in request.operation and Fault(status=status)


@pytest.mark.parametrize("seen_full", [True, False])
def test_a_return_that_pauses_a_full_study_is_resumed_or_reported(lab, seen_full):
    lab.complete("p1", "p2", "p3")
    stopper = lab.arrive("p4").stop().hand_in()
    if seen_full:
        lab.run("sync")
    stopper.worker.give_back(stopper.posting)
    assert lab.prolific_study["status"] == "PAUSED"
    synced = lab.run("sync")
    if seen_full:
        assert "Resumed 1 study on Prolific" in synced
    else:
        advice = "shows 1 study as paused. To go on, run `secondguess publish --yes`"
        assert advice in synced
        assert advice in lab.run("status")
        lab.publish()
    assert lab.complete("p5")
    assert lab.prolific_study["total_available_places"] == 4


def test_a_pause_made_on_prolifics_site_is_not_undone(lab):
    lab.on_prolifics_site("PAUSE")
    assert "as paused" in lab.run("sync")
    assert lab.prolific_study["status"] == "PAUSED"


@pytest.mark.parametrize("finishers", [[], ["p1"]])
def test_a_study_stopped_on_prolifics_site_is_closed_here(lab, finishers):
    lab.complete(*finishers)
    lab.on_prolifics_site("STOP")
    lab.sandbox.requests.clear()
    assert "is now closed here" in lab.run("sync")
    assert not any(request.is_write for request in lab.sandbox.requests)
    assert lab.run("status").split()[:2] == ["State", "closed"]
    assert "--reopen" in lab.fails("publish", "--yes")


def test_a_requested_return_frees_no_place(lab):
    lab.arrive("declines").stop().hand_in()
    lab.arrive("stops").answer(1).stop().hand_in()
    lab.complete("p1", "p2")
    assert "needs 2 more places, for $1.60 with fees" in lab.run("sync")
    assert "needs 2 more places" in lab.run("status")
    lab.publish().complete("p3", "p4")
    assert "4 of 4 filled" in lab.run("status")


def test_a_refused_pause_shows_in_status_and_is_repaired(lab):
    refuse(lab, "transition")
    assert "may still be sending people" in lab.fails("close", "--pause")
    status = lab.run("status")
    assert "open, as of " in status
    assert "paused here, but Prolific was still sending people" in status
    lab.sandbox.on_request = None
    assert "Paused 1 study" in lab.run("sync")
    assert "paused, as of " in lab.run("status")


def test_a_refused_resume_leaves_the_study_paused(lab):
    lab.run("close", "--pause")
    refuse(lab, "transition")
    lab.fails("publish", "--yes")
    assert lab.run("status").split()[:2] == ["State", "paused"]


def test_expired_hits_are_reported_and_offered_again(new_lab):
    lab = new_lab("mturk", design=FOUR_SITTINGS).publish()
    lab.wait(days=8)
    assert "shows 2 HITs as expired" in lab.run("sync")
    assert "2 HITs expired, as of " in lab.run("status")
    assert lab.publish().complete("p1")


def test_when_the_budget_ends_recruiting_the_platform_stops_sending_people(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "3.20"}).publish()
    stopper = lab.arrive("stops").answer(1).stop().hand_in()
    stopper.worker.give_back(stopper.posting)
    lab.complete("p1", "p2", "p3")
    assert "raise [pay] budget to $3.60" in lab.run("sync")
    assert lab.worker("p4").available() == []
    assert "1 bonus" in lab.run("pay", "--yes")
    lab.edit(pay={"budget": "3.60"})
    lab.publish().complete("p4")
    lab.run("pay", "--yes")
    assert lab.charged == 360


def test_an_approval_that_is_processing_is_pending(lab):
    lab.sandbox.approval_delay = 120
    lab.complete("p1")
    lab.edit(pay={"bonus": "0.10"})
    for _ in range(2):
        assert "pending on the platform" in lab.run("pay", "--yes")
    assert "$0.80 of" in lab.run("status")
    lab.sandbox.advance(121)
    lab.run("pay", "--yes")
    assert [payment[1:] for payment in lab.payments()] == [("bonus", 10), ("reward", 60)]


def test_a_403_during_an_arrival_is_our_fault(lab, monkeypatch):
    logged = []
    monkeypatch.setattr(
        "logging.Logger.error", lambda _, text, *values, **__: logged.append(text % values)
    )
    refuse(lab, "GET submissions/{id}/", 403)
    tab = lab.arrive("p1")
    assert (tab.status, tab.heading) == (503, "We could not check your place")
    assert logged[0] == "An arrival could not be checked. `secondguess status` says why."
    assert "HTTP 403" in lab.run("status")
    lab.sandbox.on_request = None
    assert "step" in tab.open(tab.entry).hidden
    assert "HTTP 403" not in lab.run("status")


def test_publish_checks_the_servers_own_token(new_lab):
    lab = new_lab("prolific").serve()
    refuse(lab, "users/me", 401)
    assert "The server could not check arrivals" in lab.run("publish")
    lab.sandbox.on_request = None
    assert "The study is open" in lab.run("publish", "--yes")


def test_people_at_work_do_not_wait_for_a_platform_that_hangs(new_lab):
    crowd = 3 * CALLS_AT_ONCE
    lab = new_lab("prolific", texts=crowd + 1).publish().serve("--workers", 1)
    at_work = lab.arrive("p0").until("q1")
    entries = [lab.worker(f"p{n}").accept(at_work.posting) for n in range(1, crowd + 1)]
    hanging, answers = threading.Semaphore(0), threading.Event()

    def hang(request):
        hanging.release()
        answers.wait(60)

    lab.sandbox.on_request = hang
    with ThreadPoolExecutor(crowd) as pool:
        arrivals = [pool.submit(Tab(over_http=True).open, entry) for entry in entries]
        try:
            assert all(hanging.acquire(timeout=30) for _ in range(CALLS_AT_ONCE))
            at_work.finish()
            assert next(as_completed(arrivals, timeout=30)).result().status == 503
            # Any further call would mean that an earlier one had been waited out.
            assert not hanging.acquire(blocking=False)
        finally:
            answers.set()
        waiting = [each.result() for each in arrivals if each.result().status == 503]
    assert waiting[0].headers["Refresh"] == "3"
    assert all("step" in tab.open(tab.entry).hidden for tab in waiting)


def test_pay_gives_up_early_on_a_platform_that_hangs(lab, monkeypatch):
    lab.complete("p1", "p2", "p3", "p4")
    monkeypatch.setattr(retry, "TIMEOUT", 0.5)
    tried, over = [], threading.Event()

    def hang(request):
        if request.operation == "POST submissions/{id}/transition/":
            tried.append(request.path)
            over.wait(30)
            return Fault(drop=True)

    lab.sandbox.on_request = hang
    assert "the rest were not tried" in lab.fails("pay", "--yes")
    over.set()
    assert (len(set(tried)), len(tried)) == (2, 4)


def test_a_hit_of_nine_with_a_stopper_resumes_and_gets_its_tenth_place(new_lab):
    design = {"raters": 9, "items_per_sitting": 2, "practice": False}
    lab = new_lab("mturk", design=design).publish()
    lab.arrive("stops").answer(1).stop().hand_in()
    lab.run("close", "--pause")
    assert "1 place, in 1 new HIT" in lab.publish().printed
    lab.complete(*(f"p{number}" for number in range(9)))
    assert "10 rewards: $6.00 plus $1.20" in lab.run("pay", "--yes")
    assert lab.charged == 720


def test_a_late_finisher_on_prolific_is_told_of_the_bonus_and_takes_no_live_lease(new_lab):
    lab = new_lab("prolific", texts=1).publish()
    late = lab.arrive("late").until("q3")
    lab.wait(minutes=31)
    punctual = lab.arrive("punctual").until("q2")
    assert "paid to you as a bonus" in late.finish().text
    assert late.page.select(".code, a.button") == []
    punctual.finish().hand_in()
    assert [row["exclusion_reason"] for row in lab.exported()] == ["place already filled", ""]
    lab.run("pay", "--yes")
    assert sorted(payment[1:] for payment in lab.payments()) == [("bonus", 30), ("reward", 30)]


def test_a_late_finisher_on_mturk_is_told_that_it_cannot_pay(new_lab):
    lab = new_lab("mturk", texts=1).publish()
    late = lab.arrive("late").until("q3")
    lab.wait(minutes=31)
    assert "cannot pay you" in late.send().text
    assert "cannot pay you" in late.finish().text
    assert "externalSubmit" not in late.html
    assert "you have earned" not in late.text
    assert "so it cannot pay them" in lab.run("pay", "--yes")

    lab.arrive("late").hand_in()
    lab.run("pay", "--yes")
    assert lab.payments() == [("ALATE", "reward", 30)]


def test_request_returns_says_what_it_asked(lab):
    tab = lab.arrive("p1")
    tab.worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")
    one = f"the return of 1 submission: {tab.submission}"
    assert f"To ask for {one}" in lab.run("pay", "--request-returns")
    assert f"Asked for {one}" in lab.run("pay", "--yes", "--request-returns")
    assert "no submission whose return" in lab.run("pay", "--yes", "--request-returns")


def test_prolifics_preview_button_gets_a_page_that_explains_itself(lab):
    entry = lab.worker("p1").accept(lab.prolific_study["id"])
    unfilled = f"{lab.url}/start/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
    for url in (entry.replace("SESSION_ID=", "SESSION_ID=0"), unfilled):
        assert "pressed Preview: this is expected" in Tab().open(url).text
    assert Attempt.objects.count() == 0


def test_the_pay_floor_is_met_on_prolifics_site(lab):
    tab = lab.arrive("p1").until("q3")
    lab.let_time_pass(minutes=20)
    tab.finish()
    assert "adjustment payment, made on its site" in lab.run("status")


def test_someone_who_returned_does_not_take_the_place_back_by_reloading(new_lab):
    lab = new_lab("prolific", texts=1).publish()
    gone = lab.arrive("gone").until("q3")
    gone.worker.give_back(gone.posting)
    lab.run("sync")
    gone.open(gone.url)
    assert lab.complete("replacement")
