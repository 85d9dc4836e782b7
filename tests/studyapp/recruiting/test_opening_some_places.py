from collections import Counter

import pytest

from studyapp.design.draft import draft_design
from studyapp.folder.study import load_study
from studyapp.models import Attempt
from studyapp.money.budget import spent
from tests.studyapp import made_up
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.sittings.samples import advice


def willing_people(lab, prefix):
    """Send people until the platform or the server has no place, and count the finishers."""
    for number in range(30):
        name = f"{prefix}{number}"
        if lab.sandbox and not lab.worker(name).available():
            return number
        if "step" not in (tab := lab.arrive(name)).hidden:
            assert not lab.sandbox, "The platform sent someone who was turned away."
            return number
        tab.finish().hand_in()


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_a_later_publish_opens_the_rest(new_lab, platform):
    lab = new_lab(platform, protocol=advice(1), design={"raters": 1}, pay={"per_item": "1"})
    lab.publish("--places", 4)
    assert willing_people(lab, "a") == 4
    conditions = Counter(Attempt.objects.values_list("sitting__condition", flat=True))
    assert sorted(conditions.values()) == [1, 1, 2]
    status = lab.run("status")
    assert "4 of 6 filled" in status and "2 places are held back" in status
    lab.run("backup", backup := lab.folder / "early.zip")

    assert "with the 2 that were held back" in lab.says("publish")
    lab.publish("--places", 4)
    assert willing_people(lab, "b") == 0
    assert "4 places have been opened" in lab.fails("publish", "--places", 3)
    assert "1 to 6" in lab.fails("publish", "--places", 7)
    lab.publish()
    lab.run("restore", backup, "--yes")
    assert willing_people(lab, "c") == 2
    assert "6 of 6 filled" in lab.run("status")


@pytest.mark.parametrize(
    "keys",
    [
        {"protocol": advice(1), "texts": 4},
        {"protocol": advice(3, assign="within"), "texts": 6},
        {"records": made_up.records(6, methods=("loo", "ss", "random"))},
    ],
    ids=["between", "within", "methods"],
)
def test_any_number_of_places_is_as_even_as_it_can_be(new_lab, keys):
    draft = draft_design(load_study(new_lab(design={"raters": 2}, **keys).folder))
    for places in range(1, len(draft.sittings) + 1):
        held_back = draft.held_back(places)
        opened = [s for index, s in enumerate(draft.sittings) if index not in held_back]
        first = Counter(next(t.condition for t in s.trials if t.records) for s in opened)
        assert sorted([*first.values(), 0, 0])[-3:] == [(places + n) // 3 for n in range(3)]


def test_the_budget_need_cover_only_the_open_places(new_lab):
    lab = new_lab(design=FOUR_SITTINGS, pay={"budget": "1.20"}).publish("--places", 2)
    lab.run("close", "--pause")
    assert "To go on, run `secondguess publish --places 2 --yes`" in lab.run("status")
    lab.publish("--places", 2)
    assert "costs $2.40" in lab.fails("publish", "--yes")
    assert willing_people(lab, "a") == 2


def test_invitations_grow_with_the_places(new_lab):
    lab = new_lab(design=FOUR_SITTINGS, recruit={"open": False}).publish("--places", 1)
    assert len(lab.table("invitations.csv")) == 1
    assert len(lab.publish().table("invitations.csv")) == 4


def test_the_ledger_has_the_lower_fee_of_a_small_hit(new_lab):
    lab = new_lab("mturk", design={"raters": 10}).publish("--places", 2)
    assert willing_people(lab, "a") == 2
    lab.run("pay", "--yes")
    assert spent() == lab.charged == 72
