import subprocess
from types import SimpleNamespace

import pytest

from analysis import StudyFacts, write_report
from tests.analysis.tables import study

AWKWARD = "=<b>$x_1$ & 5%\\"
TEXT = "A <script>alert(1)</script> warm but dull film"


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """A report with everything in it, on simulated answers with awkward names."""
    frame = study(effect=0.2, texts=60, methods=3, datasets=2).assign(simulated=True, model=AWKWARD)
    frame["dataset"] = frame["dataset"].replace({"imdb": "[影评] é~^#{", "politics": "*\x1b[2J--"})
    frame["excluded"] = frame["participant"] == "p020"
    frame["exclusion_reason"] = frame["excluded"].map({True: "too fast"})
    frame.loc[0, "q2"] = None
    words = {"text": TEXT, "spans": [[2, 27], [28, 32], [37, 41]]}
    explanations = [
        item | words | {"important": [1], "uncertain": [2, 0]}
        for item in frame[["model", "dataset", "method", "text_id"]].to_dict("records")
    ]
    facts = StudyFacts(
        title="Why <i>unsure</i>?",
        instructions="# Read\n\n**Carefully** <script>alert(2)</script> ![x](http://127.0.0.1:9/x)",
        questions={"q1": "Which label?"},
        consent="You may stop.",
        pay_per_hour="$14.20",
        design_hash="ab12" * 16,
        flow={"Arrived": 50, "Consented": 44},
    )
    folder = tmp_path_factory.mktemp("report")
    summary = write_report(frame, folder, study=facts, explanations=explanations)
    return SimpleNamespace(frame=frame, folder=folder, summary=summary, text=TEXT, model=AWKWARD)


@pytest.fixture
def pdflatex(program, tmp_path):
    """Compile a body into paper.pdf, and return the log."""

    def run(body, preamble=""):
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}"
            rf"\begin{{document}}{body}\end{{document}}"
        )
        command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert ran.returncode == 0, ran.stdout[-1500:]
        return ran.stdout

    return run
