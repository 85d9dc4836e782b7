import pytest
from bs4 import BeautifulSoup

from studyapp.models import FrozenDesign


def test_the_appendix_is_filled_in_from_the_frozen_design(new_lab):
    lab = new_lab(texts=3, wording={"q3": "Up or down?"}, exclusions={"min_seconds_per_item": 2})
    lab.publish()
    for name in ("p1", "p2", "p3"):
        tab = lab.arrive(name).until("q2")
        lab.let_time_pass(minutes=3)
        tab.finish()
    lab.edit(wording={"q3": "Changed afterwards?"})
    lab.run("export")
    assert "simulated" not in lab.run("analyze").lower()
    page = BeautifulSoup((lab.folder / "report/index.html").read_text(), "html.parser").get_text()
    design = FrozenDesign.objects.get()
    for fact in ("Up or down?", design.hash, design.consent_id, "You may stop at any time."):
        assert fact in page
    assert "under 2 seconds" in page
    assert "$5.9" in page
    assert "Changed afterwards" not in page


@pytest.mark.full
def test_a_file_is_analyzed_with_no_study_and_a_users_module_shadows_nothing(new_lab, tmp_path):
    lab = new_lab(texts=3).publish()
    lab.complete("p1", "p2", "p3")
    lab.run("export", "--out", tmp_path / "theirs.csv")
    lab.folder = tmp_path / "empty"
    lab.folder.mkdir()
    (lab.folder / "analysis.py").write_text("raise SystemExit(3)")
    assert lab.start("analyze", tmp_path / "theirs.csv", cwd=lab.folder).wait() == 0
    assert (tmp_path / "report/index.html").exists()
    assert [path.name for path in lab.folder.iterdir()] == ["analysis.py"]
