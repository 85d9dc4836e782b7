import pytest
from django.core.management import CommandError

from studyapp.models import Attempt, FrozenDesign
from tests.studyapp.tab import Tab


def test_the_bare_link_takes_no_place_until_someone_chooses_to_take_part(new_lab):
    lab = new_lab().publish()
    tab = Tab().open(lab.url + "/")
    assert Attempt.objects.count() == 0
    name = tab.hidden["participant"]
    assert name != Tab().open(lab.url + "/start/").hidden["participant"]
    assert name in lab.arrive(name).finish().text


def test_an_invitation_is_good_for_one_sitting(new_lab, database):
    lab = new_lab(recruit={"open": False}).publish()
    first, second = lab.table("invitations.csv")
    assert [lab.arrive(name).status for name in ("p1", "")] == [403, 403]
    tab = Tab().open(first["url"]).finish()
    assert "Do another" not in tab.text
    assert tab.open(tab.url + "another/").heading == "You have already taken part"
    assert Tab().open(first["url"]).heading == "This invitation has been used"

    assert lab.publish().table("invitations.csv") == [first, second]
    more = lab.publish("--invitations", 5).table("invitations.csv")
    assert (len(more), more[:2]) == (5, [first, second])


def test_the_return_url_is_the_studys_own_with_the_id_quoted(new_lab):
    lab = new_lab(recruit={"return_url": "https://panel.example/done?id={participant}&c={code}"})
    entry = f"{lab.url}/start/?participant=a%2Bb=c&return_url=https://forged.example"
    lab.publish()
    code = FrozenDesign.objects.get().completion_code
    tab = Tab().open(entry).finish()
    assert tab.page.a["href"] == f"https://panel.example/done?id=a%2Bb%3Dc&c={code}"
    assert "forged" not in tab.html


@pytest.mark.postgresql_too
def test_the_sheet_lists_each_debt_in_one_batch(new_lab, database):
    lab = new_lab(texts=4).publish()
    lab.arrive("=1").finish().follow("Do another").finish()
    assert "=1  $0.60" in lab.run("pay")
    assert not (lab.folder / "payments.csv").exists()
    lab.run("pay", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")
    lab.complete("p2")
    assert "Batch 2" in lab.run("pay", "--yes")
    assert [tuple(row.values()) for row in lab.table("payments.csv")] == [
        ("1", "'=1", "0.60", "USD"),
        ("2", "p2", "0.30", "USD"),
    ]


def test_a_batch_whose_sheet_could_not_be_written_is_not_passed_over(new_lab):
    lab = new_lab().publish()
    lab.complete("p1")
    (lab.folder / "payments.csv").mkdir()
    with pytest.raises(CommandError):
        lab.run("pay", "--yes")
    (lab.folder / "payments.csv").rmdir()
    assert "Batch 1" in lab.run("pay", "--yes")
