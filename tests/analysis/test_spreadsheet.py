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
    for cell in [*saved, *saved["'=text"]]:
        assert not cell.lstrip().startswith(tuple("=+-@")) or set(cell[1:]) == {"1"}
    assert restore_text(saved)["=text"].tolist() == texts


def test_negative_numbers_stay_numbers():
    assert as_strings(pd.DataFrame({"x": [-0.5]}))["x"].tolist() == ["-0.5"]
    numbers = ["-3", "-0.25", "-.5", "-1e-05", "-0"]
    assert as_strings(pd.DataFrame({"x": numbers}))["x"].tolist() == numbers


def test_what_only_begins_like_a_number_stays_text():
    texts = ["-3+A1", "-3-1", "-3\n=A1", "-e1", "-1e", "-inf", "-007", "+4915112345", "-", "'-3"]
    saved = as_strings(pd.DataFrame({"x": texts}))
    assert saved["x"].tolist() == [f"'{text}" for text in texts]
    assert restore_text(saved)["x"].tolist() == texts


def test_a_number_that_an_earlier_release_escaped_still_reads_as_that_number():
    assert restore_text(pd.DataFrame({"x": ["'-3", "-3"]}))["x"].tolist() == ["-3", "-3"]


def test_names_that_look_like_formulas_survive_the_checker():
    frame = table({"participant": "=1+1", "predicted_label": "-1", "q1": "-1", "note": "'@home"})
    row = check_annotations(as_strings(frame)).iloc[0]
    assert row[["participant", "q1", "note"]].tolist() == ["=1+1", "-1", "'@home"]


def test_importing_the_package_loads_no_plotting_or_modelling_library():
    code = "import sys, analysis; print({'matplotlib', 'statsmodels'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
