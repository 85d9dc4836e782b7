import pytest

from hits import Arrival, BadArrival, Cost, HandBack, Link, Refused
from tests.hits.stage import OFFER


def test_a_link_may_or_may_not_name_the_participant():
    assert Link().arrival({}) == Arrival("")
    assert Link().arrival({"participant": " zoë@uni.example "}) == Arrival("zoë@uni.example")


@pytest.mark.parametrize("name", ["%SURVEY_CODE%", "<b>", "a\nb", "x" * 65])
def test_an_unfilled_placeholder_or_an_odd_id_is_refused(name):
    with pytest.raises(BadArrival, match="participant ID"):
        Link().arrival({"participant": name})


def test_a_finisher_goes_back_with_their_id_quoted_and_a_stopper_gets_no_code():
    link = Link("https://panel.example/done?id={participant}&cc={code}")
    assert link.hand_back(OFFER, Arrival("a+b=c"), finished=True) == HandBack(
        "DONE1234", "https://panel.example/done?id=a%2Bb%3Dc&cc=DONE1234"
    )
    assert link.hand_back(OFFER, Arrival("a"), finished=False) == HandBack()


@pytest.mark.parametrize(
    "url", ["panel.example/done", "https://panel.example/?id={id}", "https://{participant}/"]
)
def test_a_mistyped_return_url_is_refused_before_anyone_is_sent_there(url):
    with pytest.raises(ValueError, match=r"return_url|not a web address"):
        Link(url)


def test_a_link_has_no_fees_and_never_claims_to_have_paid():
    assert Link().cost(30, 900) == Cost(27_000, 0)
    with pytest.raises(Refused, match="pay people yourself"):
        Link().approve("anything")
