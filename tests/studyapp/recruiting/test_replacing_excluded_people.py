import re

import pytest

from studyapp.design.draft import draft_design
from studyapp.folder.study import load_study
from tests.studyapp import made_up

ONE_SITTING = {"records": made_up.records(1, methods=["loo"]), "design": {"attention_checks": 1}}


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_an_excluded_person_is_paid_and_replaced_once_the_budget_allows(new_lab, platform):
    pay = {"per_item": "1", "budget": "1.50"}
    lab = new_lab(platform, **ONE_SITTING, pay=pay, exclusions={"replace": True}).publish()
    tab = lab.arrive("careless").until("check")
    tab.send(str(int(tab.form()["check"]) % 5 + 1)).finish().hand_in()
    lab.run("pay", "--yes")

    status = lab.run("status")
    assert "reopened the place of 1 excluded sitting" in status and "0 of 1 filled" in status
    assert "The budget does not cover" in status
    if lab.sandbox:
        assert "over [pay] budget" in lab.fails("publish", "--yes")
        assert not lab.worker("early").available()
    else:
        assert lab.arrive("early").heading == "All places are taken"

    budget = re.search(r"raise \[pay\] budget to \$(\S+)", status)[1]
    lab.edit(pay={"budget": budget})
    lab.publish().complete("careful")
    lab.run("pay", "--yes")
    status = lab.run("status")
    assert "Others have filled every such place" in status and f"${budget} of ${budget}" in status
    assert [row["exclusion_reason"] for row in lab.exported()] == ["attention check", ""]
    if lab.sandbox:
        assert [amount for *_, amount in lab.payments()] == [100, 100]
    else:
        assert [row["amount"] for row in lab.table("payments.csv")] == ["1.00", "1.00"]


def test_it_is_frozen_and_enters_the_hash_only_when_true(new_lab):
    lab, hashes = new_lab(), []
    for chosen in (True, False, None):
        lab.edit(exclusions={"replace": chosen})
        hashes.append(draft_design(load_study(lab.folder)).hash)
    assert hashes[0] != hashes[1] == hashes[2]
    lab.publish().edit(exclusions={"replace": True})
    assert "[exclusions] replace was None and is now True" in lab.fails("publish", "--yes")
