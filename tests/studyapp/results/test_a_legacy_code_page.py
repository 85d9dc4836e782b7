import os
import subprocess
import sys

import pytest


@pytest.mark.full
def test_the_summary_is_written_to_a_stream_that_lacks_its_characters(tmp_path):
    header = "participant,dataset,model,method,text_id,predicted_label,confidence,confidence_after"
    rows = [f"p{n % 3},酒店,m,loo,t{n // 3},a,0.7,0.8,{'ab'[n % 2]},3,yes,1,both" for n in range(9)]
    file = tmp_path / "annotations.csv"
    file.write_text("\n".join([f"{header},q1,q2,q3,q4,q5", *rows]), encoding="utf-8")
    command = ["-m", "studyapp", "analyze", file, "--out", tmp_path / "out", "--study", tmp_path]
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    summary = subprocess.check_output([sys.executable, *command], env=legacy).decode("cp1252")
    assert "9 annotations" in summary
    assert "\\u" in summary
