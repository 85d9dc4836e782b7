import pytest


@pytest.mark.full
@pytest.mark.long
def test_a_rehearsals_effect_is_found_in_its_own_condition_alone(new_lab):
    lab = new_lab(protocol="decision", texts=20, design={"raters": 10})
    lab.run("rehearse", "--effect", "advice=25")
    lab.run("analyze")
    found = {
        row["first"] if float(row["difference"]) > 0 else row["second"]
        for row in lab.table("report/comparisons.csv")
        if (row["measure"], row["question"]) == ("accuracy", "final")
        and float(row["p_holm"]) < 0.05
    }
    assert found == {"advice"}
