import pytest

from studyapp.models import Participant, Payment
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.sittings.samples import advice


@pytest.mark.postgresql_too
def test_a_person_is_found_by_whatever_their_message_holds(new_lab, database, dashboard):
    lab = new_lab("prolific", design=FOUR_SITTINGS).publish()
    ann, _ = lab.complete("ann", "anna")
    worker, pages = ann.worker.id, dashboard()
    pseudonym = Participant.objects.get(worker=worker).pseudonym
    as_pasted = [f" “{worker.upper()}”. ", f"<{worker}@email.prolific.com>"]
    for typed in (worker, pseudonym, ann.submission, *as_pasted):
        assert pages.open("participants/", q=typed).words("h1") == [f"Participant {pseudonym}"]
        assert worker in pages.words("code")
    assert len(pages.open("participants/", q=worker[-6:]).words("tbody tr")) == 2
    for typed in ("<b>nobody</b>", "%", "_", "...", "x\0y"):
        assert pages.open("participants/", q=typed).words("tbody tr, b") == []
        assert pages.words(".notice")[0].startswith("Nobody here matches")

    lab.run("pay", "--yes")
    lab.run("forget", worker, "--yes")
    assert pages.open(f"participants/{pseudonym}/").reply.status_code == 404
    assert "erased" in pages.words(".notice")[0]


def test_a_persons_page_follows_what_they_are_owed_and_were_paid(new_lab, dashboard):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"bonus": "0.25"}).publish()
    lab.complete("other")
    tab, pages = lab.arrive("ann").finish(), dashboard()

    def account():
        pages.open("participants/", q=tab.worker.id)
        return pages.words(".figures dd"), pages.words(".warning")

    assert account()[1][0].startswith("$0.85: not looked up on the platform since")
    lab.run("sync")
    assert account() == (["$0.85", "$0.00", "$0.85"], ["$0.85: not yet handed in on the platform."])
    tab.hand_in()
    lab.run("sync")
    assert account()[1] == ["$0.85: due at the next secondguess pay --yes ."]
    lab.run("pay", "--yes")
    assert account() == (["$0.85", "$0.85", "$0.00"], [])
    received = [(kind, cents) for who, kind, cents in lab.payments() if who == tab.worker.id]
    assert received == [("bonus", 25), ("reward", 60)]
    assert pages.words("tbody td + td") == ["$0.60", "reward", "$0.25", "bonus"]

    Payment.objects.filter(kind="bonus").update(state="unknown")
    assert account()[0] == ["$0.85", "$0.60", "$0.00", "$0.25"]
    assert "bonus, sent but not confirmed" in pages.words("tbody td")


def test_a_persons_page_has_their_flags_and_comment(new_lab, dashboard):
    keys = {"design": {"attention_checks": 1}, "exclusions": {"min_seconds_per_item": 5}}
    lab = new_lab(**keys).publish()
    tab = lab.arrive("ann").until("check")
    tab.send(next(value for value in tab.options if value != tab.form()["check"])).finish()
    tab.open(tab.url, {"feedback": "<b>Where</b> is my money?"})
    lab.run("pay", "--yes")
    facts = dashboard().open("participants/", q="ANN").facts
    assert facts["Flags"] == "excluded: attention check excluded: too fast 1 failed attention check"
    assert (facts["Analysis"], facts["Comment"]) == ("not usable", "<b>Where</b> is my money?")
    assert facts["Listed in payments.csv, for you to pay"] == "$0.30"


def test_a_persons_condition_is_hidden_until_the_study_closes(new_lab, dashboard):
    lab = new_lab(protocol=advice()).publish()
    lab.complete("ann")
    condition, pages = lab.answers()[0]["condition"], dashboard()
    assert condition not in pages.open("participants/", q="ann").reply.text
    lab.run("close")
    assert pages.open("participants/", q="ann").facts["Condition"] == condition
