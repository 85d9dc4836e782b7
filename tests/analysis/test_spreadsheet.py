import subprocess
import sys

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import check_annotations, restore_text
from tests.analysis.tables import as_strings, table


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("=+-@'\" \t\r\n,a1é", max_size=5), min_size=1, max_size=6))
def test_no_cell_is_a_formula_and_every_cell_reads_back(texts):
    saved = as_strings(pd.DataFrame({"n": 1, "=text": texts}))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in [*saved, *saved["'=text"]])
    assert restore_text(saved)["=text"].tolist() == texts


def test_negative_numbers_stay_numbers():
    assert as_strings(pd.DataFrame({"x": [-0.5]}))["x"].tolist() == ["-0.5"]


def test_names_that_look_like_formulas_survive_the_checker():
    frame = table({"participant": "=1+1", "predicted_label": "-1", "q1": "-1", "note": "'@home"})
    row = check_annotations(as_strings(frame)).iloc[0]
    assert row[["participant", "q1", "note"]].tolist() == ["=1+1", "-1", "'@home"]


def test_importing_the_package_loads_no_plotting_or_modelling_library():
    code = "import sys, analysis; print({'matplotlib', 'statsmodels'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
