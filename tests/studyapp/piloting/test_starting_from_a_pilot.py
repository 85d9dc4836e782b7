import json
import zipfile

import pytest

from studyapp.design.published import require_published
from studyapp.models import Attempt
from studyapp.piloting.summing_up import sum_up
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.sittings.samples import advice


def main_study(pilot, name="main"):
    """Run `init --from`, and move the lab to the new folder. Return what it printed."""
    folder = pilot.folder.with_name(name)
    printed = pilot.run("init", folder, "--from", pilot.folder)
    pilot.copied = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    pilot.folder = folder
    pilot.database.create(folder)
    pilot.use()
    return printed


def test_a_main_study_and_the_one_after_it_keep_out_every_pilots_people(new_lab):
    study = {"protocol": "protocol.toml", "hypothesis": "It helps."}
    lab = new_lab(protocol=advice(1, bonus="0"), study=study, pay={"budget": "2.00"})
    pilot = lab.folder
    assert "has not been published" in lab.fails("init", pilot.with_name("x"), "--from", pilot)
    lab.publish("--places", 2).complete("ana-7731")
    Attempt.objects.update(seconds_per_item=300)
    assert "secondguess close" in lab.fails("init", pilot.with_name("x"), "--from", pilot)
    assert not pilot.with_name("x").exists()
    lab.run("close")
    lab.run("preregister")
    lab.run("export")

    assert "may still have to pay $0.30" in main_study(lab)
    design = {"study.toml", "protocol.toml", "consent.md", "explanations.jsonl"}
    assert set(lab.copied) == design | {"pilot.json", ".gitignore"}
    assert all(lab.copied[name] == (pilot / name).read_bytes() for name in design)
    assert b"ana-7731" not in lab.copied["pilot.json"]
    assert b"pilot.json" in lab.copied[".gitignore"]
    plan = lab.run("plan")
    assert "about 6 minutes" in plan and "$3.00 an hour" in plan
    assert "seconds_per_item = 300" in plan and "over [pay] budget" in plan
    assert "costs $2.10 with fees and piloting" in lab.fails("publish", "--yes")
    lab.run("preregister")
    assert "1 person and 1 finished" in (lab.folder / "preregistration.html").read_text("utf-8")

    lab.publish("--places", 2).complete("bo")
    assert lab.arrive("ana-7731").heading == "You have already taken part"
    lab.run("pay", "--yes")
    assert "$0.60 of $2.00, with $0.30 for piloting" in lab.run("status")
    lab.run("backup", lab.folder / "all.zip")
    assert "pilot.json" in zipfile.ZipFile(lab.folder / "all.zip").namelist()
    lab.run("close")

    main_study(lab, "third")
    assert [each["cost"] for each in json.loads(lab.copied["pilot.json"])["pilots"]] == [30, 30]
    lab.edit(pay={"currency": "GBP"})
    assert "cannot count against a budget in GBP" in lab.fails("publish")
    lab.edit(pay={"currency": "USD"})
    lab.publish("--places", 1)
    (lab.folder / "pilot.json").unlink()
    assert {lab.arrive(name).heading for name in ("ana-7731", "bo")} == {
        "You have already taken part"
    }
    assert "step" in lab.arrive("cy").hidden


def test_the_pace_leaves_out_people_who_were_too_fast(new_lab):
    lab = new_lab(design=FOUR_SITTINGS, exclusions={"min_seconds_per_item": 5})
    lab.edit(recruit={"open": True})
    lab.publish().complete("ana", "bo", "cy")
    Attempt.objects.filter(participant__worker="ana").update(seconds_per_item=40)
    lab.run("close")
    pilot, _ = sum_up(require_published())
    assert (pilot.finished, pilot.seconds_per_item) == (3, 40)


@pytest.mark.parametrize("platform", ["prolific", pytest.param("mturk", marks=pytest.mark.full)])
def test_on_a_platform_both_studies_fit_one_budget(new_lab, platform):
    lab = new_lab(platform, design=FOUR_SITTINGS).publish("--places", 1)
    lab.complete("ana")
    lab.run("close")
    lab.run("pay", "--yes")
    assert "Warning" not in main_study(lab)
    lab.publish()
    if platform == "prolific":
        assert not lab.worker("ana").available()
    else:
        tab = lab.arrive("ana")
        assert tab.heading == "You have already taken part"
        tab.worker.give_back(tab.posting)
    lab.complete("bo", "cy", "di", "ed")
    lab.run("pay", "--yes")
    assert f"Spent ${lab.charged / 100:.2f} of" in " ".join(lab.run("status").split())
