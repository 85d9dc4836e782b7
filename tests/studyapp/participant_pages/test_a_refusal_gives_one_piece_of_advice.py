import pytest
from django.template.loader import render_to_string

from hits.link.client import Link
from hits.mturk.client import MTurk
from hits.prolific.client import Prolific
from studyapp.sittings import refusals


def drawn(refusal, platform):
    facts = {"refusal": refusal, "platform": platform, "title": "A study"}
    return render_to_string("participant_pages/refusal.html", facts)


@pytest.mark.parametrize("platform", [Prolific, MTurk])
def test_nobody_is_told_both_to_come_back_and_to_return_the_study(platform):
    every = [each for each in vars(refusals).values() if isinstance(each, refusals.Refusal)]
    for refusal in every:
        page = drawn(refusal, platform)
        assert (platform.give_back_advice in page) == refusal.give_back
        assert not (refusal.give_back and any(word in page for word in ("again", "reload")))


@pytest.mark.parametrize("refusal", [refusals.PAUSED, refusals.FULL])
def test_someone_with_no_place_to_return_is_asked_to_come_back(refusal):
    assert "try again later" in drawn(refusal, Link)
