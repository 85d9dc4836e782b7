from urllib.parse import quote

import pytest

from studyapp.models import Attempt, FrozenDesign, Participant
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab


def test_the_bare_link_knows_someone_who_reloads_goes_back_or_returns(new_lab):
    lab = new_lab(design=FOUR_SITTINGS).publish()
    tab = Tab().open(f"{lab.url}/start/")
    name = tab.hidden["participant"]
    assert tab.open(tab.entry).hidden["participant"] == name
    assert tab.take_part().open(tab.entry).hidden["participant"] == name
    tab.take_part().until("q3")
    assert "Welcome back" in tab.open(tab.entry).text
    assert tab.take_part().field == "q3"
    assert Attempt.objects.count() == 1
    assert tab.open(tab.entry).follow("someone else").hidden["participant"] != name


def test_an_id_can_be_typed_and_a_slip_in_it_takes_no_place(new_lab):
    lab = new_lab(design=FOUR_SITTINGS).publish()
    lab.arrive("ann7").until("q3")
    field = Tab().open(f"{lab.url}/start/").page.select_one("input.field")["name"]
    assert Tab().open(f"{lab.url}/start/?{field}=Ann7+").field == "q3"
    slip = Tab().open(f"{lab.url}/start/?{field}=an7")
    assert "Nobody has taken part with this ID yet" in slip.text
    assert "not valid" in Tab().open(f"{lab.url}/start/?{field}=%3Cb%3E").text
    assert Attempt.objects.count() == 1
    assert "step" in slip.take_part().hidden


@pytest.mark.parametrize(
    "name", ["प्रिया", "สมศักดิ์", "Zoe\u0308 O’Neil", "علی\u200cرضا", "山田 太郎"]
)
def test_names_in_any_script_and_prolifics_parameter_count_as_ids(new_lab, name):
    lab = new_lab().publish()
    Tab().open(f"{lab.url}/start/?PROLIFIC_PID={quote(name)}").until("q2")
    assert lab.arrive(quote(Participant.objects.get().worker)).field == "q2"


def test_a_used_invitation_says_so_and_when(new_lab):
    lab = new_lab(recruit={"open": False}).publish()
    url = lab.table("invitations.csv")[0]["url"]
    Tab().open(url).finish()
    other = Tab().open(url)
    assert other.heading == "This invitation has been used"
    assert f"{Attempt.objects.get().ended_at:%Y-%m-%d at %H:%M} UTC" in other.text
    assert "earned" not in other.text
    assert "completion code" in other.follow("open your last page").text


def test_an_invitation_holds_no_place_and_counts_no_time_before_consent(new_lab):
    lab = new_lab(texts=1, recruit={"open": False}).publish("--invitations", 3)
    tabs = [Tab().open(row["url"]) for row in lab.table("invitations.csv")]
    assert all("step" in tab.hidden for tab in tabs)
    lab.let_time_pass(hours=5)
    tabs[2].until("q1")
    assert tabs[0].send().heading == "All places are taken"
    lab.let_time_pass(minutes=2)
    tabs[2].finish()
    hourly = lab.run("status").split("Hourly pay")[1].split()[0]
    assert 8 < float(hourly.lstrip("$")) <= 9


def test_spent_invitations_are_pointed_out(new_lab):
    lab = new_lab(recruit={"open": False}).publish()
    first, second = (Tab().open(row["url"]) for row in lab.table("invitations.csv"))
    assert "--invitations" not in lab.run("status")
    first.finish()
    second.until("q2").stop()
    assert "`secondguess publish --yes --invitations 3`" in lab.run("status")
    assert Tab().open(lab.publish("--invitations", 3).table("invitations.csv")[2]["url"]).finish()


def test_the_time_limit_is_stated_and_a_late_answer_is_kept(new_lab):
    lab = new_lab(design={"items_per_sitting": 2}).publish()
    late = lab.arrive("p1")
    assert "You have 30 minutes" in late.text
    late.answer(1)
    lab.let_time_pass(days=2)
    lab.complete("p2")
    assert late.send("cheerful").heading == "Your time ran out"
    assert [row["q1"] for row in lab.exported()][1] == "cheerful"


def test_backing_out_of_another_sitting_keeps_the_earnings_and_the_code(new_lab):
    lab = new_lab().publish()
    tab = lab.arrive("p1").finish().follow("Do another")
    assert "You keep the $0.30 that you earned earlier" in tab.follow("Stop").text
    assert "no pay" not in tab.text
    for page in (tab.open(tab.url, {}), lab.arrive("p1")):
        assert "$0.30 that you earned" in page.text
        assert FrozenDesign.objects.get().completion_code in page.text


def test_a_refusal_of_another_sitting_leads_back_to_the_code(new_lab):
    lab = new_lab().publish()
    tab = lab.arrive("p1").finish()
    lab.complete("p2")
    assert tab.follow("Do another").heading == "All places are taken"
    assert "completion code" in tab.follow("open your last page").text


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_declining_has_its_own_page_and_keeps_nothing_of_the_person(new_lab, platform):
    lab = new_lab(platform, texts=1).publish()
    tab = lab.arrive("p1").follow("I do not agree")
    assert "stop" not in tab.text.lower()
    declining = tab.url
    for _ in range(2):
        assert tab.open(declining, {}).heading == "You have chosen not to take part"
    assert (tab.page.textarea, "Do another" in tab.text) == (None, False)
    assert (Participant.objects.count(), Attempt.objects.count()) == (0, 0)
    if tab.worker:
        assert "return" in tab.text
        tab.worker.give_back(tab.posting)
    assert lab.complete("p2")


def test_comments_from_two_tabs_are_both_kept(new_lab, database):
    (tab,) = new_lab().publish().complete("p1")
    for comment in ("First", "First", "", "Second", "First"):
        assert "Thank you for your comment" in tab.open(tab.url, {"feedback": comment}).text
    assert Attempt.objects.get().feedback == "First\n\nSecond"


def test_a_clock_that_was_set_back_gives_a_missing_time(new_lab):
    lab = new_lab(exclusions={"min_seconds_per_item": 5}).publish()
    tab = lab.arrive("p1").until("q2")
    lab.let_time_pass(hours=-1)
    tab.finish()
    (row,) = lab.exported()
    assert (row["seconds_q2"], row["excluded"]) == ("", "false")
    assert "Hourly pay" not in lab.run("status")


@pytest.mark.parametrize(
    ("ending", "heading"), [("close", "This study has closed"), ("fill", "All places are taken")]
)
def test_a_study_that_takes_nobody_says_so_before_take_part(new_lab, ending, heading):
    lab = new_lab(texts=1).publish()
    lab.run("close") if ending == "close" else lab.complete("p1")
    tab = Tab().open(f"{lab.url}/start/")
    assert (tab.heading, "Take part" in tab.text) == (heading, False)
    assert tab.page.select("input.field")


def test_refusals_and_last_pages_name_the_study_and_link_to_the_consent_text(new_lab):
    lab = new_lab(texts=1, study={"title": "Reading <reviews>"}).publish()
    tabs = [lab.arrive("declines").stop(), *lab.complete("p1"), lab.arrive("p2")]
    tabs += [Tab().open(f"{lab.url}/{path}") for path in ("task/forged/", "nowhere/")]
    for tab in tabs:
        assert "Reading <reviews>" in tab.page.main.get_text()
        assert "You may stop at any time" in tab.follow("whom to contact").text


def test_the_text_under_study_is_not_to_be_translated(new_lab):
    tab = new_lab().publish().arrive("p1").until("q1")
    assert tab.page.select_one(".text")["translate"] == "no"
