import pytest
from django.core.management import CommandError

from studyapp.models import Attempt, Payment

OLD_STUDY = """\
HITId,AssignmentId,WorkerId,AssignmentStatus,Input.text1,Input.text2,Input.method,Answer.up1,Answer.up2
H1,S1,AFIRST,Approved,Good film,Bad film,loo,Higher,Lower
H1,S2,ASECOND,Rejected,Good film,Bad film,loo,higher,
"""
MAP = """
items_per_row = 2
[columns]
text = "Input.text{n}"
method = "input.method"
q3 = "Answer.up{n}"
[constants]
dataset = "=films"
model = "bert"
predicted_label = "positive"
confidence = 0.7
confidence_after = 0.8
[values.q3]
Higher = "yes"
Lower = "no"
"""


@pytest.fixture
def old(new_lab):
    lab = new_lab()
    lab.results, lab.map = lab.folder / "batch.csv", lab.folder / "map.toml"
    lab.results.write_text(OLD_STUDY)
    lab.map.write_text(MAP)
    return lab


def test_an_older_study_becomes_annotations_and_twice_changes_nothing(old):
    old.run("import_results", old.results, "--map", old.map)
    written = (old.folder / "annotations.csv").read_bytes()
    old.run("import_results", old.results, "--map", old.map)
    assert (old.folder / "annotations.csv").read_bytes() == written
    assert b"AFIRST" not in written
    rows = old.table("annotations.csv")
    assert sorted((row["q3"], row["exclusion_reason"]) for row in rows) == [
        ("no", ""),
        ("yes", ""),
        ("yes", "rejected on the platform"),
    ]
    old.run("analyze")
    (q3,) = [row for row in old.table("report/accuracy.csv") if row["n"] == "2"]
    assert (q3["question"], q3["correct"], q3["dataset"]) == ("q3", "1", "'=films")


def test_a_second_batch_is_added_to_the_first(old):
    old.run("import_results", old.results, "--map", old.map)
    old.results.write_text(OLD_STUDY.replace(" film", " book").replace(",S", ",T"))
    old.run("import_results", old.results, "--map", old.map)
    rows = old.table("annotations.csv")
    assert (len(rows), len({row["participant"] for row in rows})) == (6, 2)


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("Answer.upp{n}", "Answer.up{n}", "no column Answer.upp1; the nearest is `Answer.up1`"),
        ('Down = "no"', 'Lower = "no"', "line 2: q3 is 'Lower'"),
        ("", 'model = "bert"', "give model under"),
        ("metod =", "method =", "unknown column `metod`; the nearest is `method`"),
    ],
)
def test_a_wrong_map_is_refused_with_its_cause(old, wrong, right, message):
    old.map.write_text(MAP.replace(right, wrong))
    with pytest.raises(CommandError, match=message):
        old.run("import_results", old.results, "--map", old.map)
    assert not (old.folder / "annotations.csv").exists()


@pytest.mark.parametrize(
    ("platform", "header", "submitted"),
    [
        ("mturk", "HITId,AssignmentId,WorkerId,AssignmentStatus", "Submitted"),
        ("prolific", "Study,Submission id,Participant id,Status", "AWAITING REVIEW"),
    ],
)
def test_our_own_study_is_reconciled_with_the_file(new_lab, platform, header, submitted):
    lab = new_lab(platform).publish()
    (tab,) = lab.complete("p1")
    path = lab.folder / "results.csv"
    stranger = f"{tab.posting},STRAY1,ASTRANGER,{submitted}"
    for status in ("Approved", "Approved", submitted):
        path.write_text(
            f"{header}\n{tab.posting},{tab.submission},{tab.worker.id},{status}\n{stranger}"
        )
        report = lab.run("import_results", path)
        assert "1 match an attempt here, 1 match none" in report
        assert "no finished work here (STRAY1)" in report
        assert (Attempt.objects.get().platform_status, Payment.objects.count()) == ("approved", 1)

    path.write_text(f"{header}\nOTHER,S9,A9,Approved")
    with pytest.raises(CommandError, match="None of these submissions"):
        lab.run("import_results", path)


def test_every_real_export_is_read_but_the_damaged_one(new_lab, outside_data):
    lab, folder = new_lab(), outside_data / "exports"
    expected = {
        "mturk_2019_Batch_3537650_batch_results.csv": ["51 submissions"],
        "mturk_2019_rejections.csv": ["50 submissions", "4 rejected"],
        "mturk_2019_spreadsheet_resaved.csv": ["30 submissions"],
        "prolific_export.csv": ["165 sub", "53 approved", "104 returned", "6 rejected", "2 timed"],
    }
    for path in folder.iterdir():
        if "shifted" in path.name:
            with pytest.raises(CommandError, match="columns have shifted"):
                lab.run("import_results", path)
        else:
            printed = lab.run("import_results", path)
            for words in ["Answer."] if path.suffix == ".xml" else expected.pop(path.name):
                assert words in printed
    assert expected == {}
