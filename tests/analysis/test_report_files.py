import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import analysis
from analysis.rendering.latex_text import escaped
from tests.analysis.tables import as_strings, table

CONTRACT = {
    "accuracy": "model dataset method question correct n accuracy low high baseline",
    "ratings": "method option count share",
    "preference": "method option count share",
    "contrasts": "question first second difference low high p p_holm",
    "agreement": "question level alpha",
}


@pytest.mark.parametrize("name", CONTRACT)
def test_each_function_returns_the_file_of_its_name(report, name):
    saved = pd.read_csv(report.folder / f"{name}.csv", dtype=str, keep_default_na=False)
    assert set(CONTRACT[name].split()) <= set(saved)
    assert saved.ne("").all(axis=None)
    assert_frame_equal(saved, as_strings(getattr(analysis, name)(report.frame)))


def test_every_file_says_that_the_answers_are_simulated(report, program):
    assert report.summary.startswith("SIMULATED")
    for file in report.folder.glob("*.csv"):
        assert pd.read_csv(file)["simulated"].tolist()[:1] == [True], file
    for file in report.folder.glob("*.tex"):
        assert r"\caption{\textbf{SIMULATED" in file.read_text(), file
    figures = list(report.folder.glob("*.pdf"))
    assert len(figures) == 6
    for file in figures:
        assert "SIMULATED" in subprocess.check_output([program("pdftotext"), file, "-"], text=True)


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(report):
    saved = pd.read_csv(report.folder / "accuracy.csv")
    assert set(saved["model"]) == {f"'{report.model}"}
    assert set(analysis.restore_text(saved)["model"]) == {report.model}
    assert "\x1b" not in report.summary


def test_the_latex_tables_compile_and_keep_names_as_text(report, pdflatex, program, tmp_path):
    inputs = "".join(file.read_text() + "\\clearpage\n" for file in report.folder.glob("*.tex"))
    every_character = escaped(" ".join(map(chr, [*range(0x180), *range(0x2010, 0x2030)])))
    pdflatex(f"{every_character}\n{inputs}")
    text = subprocess.check_output([program("pdftotext"), tmp_path / "paper.pdf", "-"], text=True)
    assert "=<b>$x" in text
    assert "& 5%\\" in text
    assert "U+5F71" in text


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_new_report_removes_its_own_stale_files_and_no_others(tmp_path):
    for name in ("calibration.csv", "control.tex", "contrasts.pdf"):
        (tmp_path / name).write_text("old")
    analysis.write_report(table({"excluded": True}), tmp_path)
    assert [name for name, data in contents(tmp_path).items() if data == b"old"] == [
        "calibration.csv"
    ]


def test_a_failure_at_the_last_file_leaves_the_old_report_whole(tmp_path, monkeypatch):
    for name in ("index.html", "accuracy.csv", "control.tex"):
        (tmp_path / name).write_text("old")
    before, replace = contents(tmp_path), Path.replace

    def locked(source, target):
        if target.name == "index.html":
            raise PermissionError("in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(ValueError, match=r"cannot be written \(in use\)"):
        analysis.write_report(table({"excluded": True}), tmp_path)
    assert contents(tmp_path) == before
