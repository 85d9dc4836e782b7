import pytest

from hits import cents
from studyapp.design.published import load_published
from studyapp.models import Attempt
from studyapp.money.budget import promised_cost
from studyapp.results.flags import UNPAID_TEXT, Flag, flags
from tests.studyapp.sittings.samples import LABEL

THREE_TEXTS = {
    "conditions": {"everyone": {}},
    "phases": [{"name": "main", "items": 3, "screens": [{"show": ["text"], "ask": ["label"]}]}],
    "questions": {"label": LABEL},
}


@pytest.mark.parametrize(
    ("budget", "away", "earned"),
    [
        pytest.param("5.00", {"days": 2}, "$0.60", id="too late, with money to spare"),
        pytest.param("1.50", {"hours": 1}, "$0.60", id="money for the text but not a sitting"),
        pytest.param("1.49", {"hours": 1}, "$0.30", id="a cent short"),
    ],
)
def test_it_is_paid_where_the_budget_has_room(new_lab, database, budget, away, earned):
    pay = {"per_item": "0.30", "budget": budget}
    lab = new_lab(texts=3, protocol=THREE_TEXTS, pay=pay).publish()
    late = lab.arrive("late").until("label").send()
    lab.let_time_pass(**away)
    lab.complete("punctual")
    assert late.send().heading == "Your time ran out"
    assert f"you have earned {earned}" in late.text
    assert ("too late to be paid" in late.text) == (earned == "$0.30")
    attempt = Attempt.objects.get(participant__worker="late")
    is_flagged = Flag(UNPAID_TEXT, False) in flags(attempt, load_published().rules)
    is_named = f"no room for ({attempt.participant.pseudonym})" in lab.run("status")
    assert is_flagged == is_named == (earned == "$0.30")
    assert "away" not in late.text
    assert [row["excluded"] for row in lab.answers()] == ["true"] * 2 + ["false"] * 3
    assert f"late {earned}" in " ".join(lab.run("pay").split())
    assert promised_cost(load_published().terms) <= cents(budget)
