import gzip
import sys

import pandas as pd
import pyreadstat
import pytest

from studyapp.errors import StudyError
from studyapp.folder.tables import limits, read_table

FRAME = pd.DataFrame(
    {
        "text": ["café", "NA", "007"],
        "label": [2.0, 1.0, 2.0],
        "sure": [1.0, 3.0, None],
        "alike": [1.0, 2.0, 1.0],
        "share": [0.7, -3.0, 1234567890123.0],
    }
)
LABELS = {
    "label": {1: "ham", 2: "spam", 3: "unused"},
    "sure": {1: "Guessing", 5: "Certain"},
    "alike": {1: "Other", 2: "Other"},
}
READ = [
    ["café", "spam", "1", "1", "0.7"],
    ["NA", "ham", "3", "2", "-3"],
    ["007", "spam", "", "1", "1234567890123"],
]
WRITERS = {
    "sav": pyreadstat.write_sav,
    "compressed sav": lambda *given, **keys: pyreadstat.write_sav(
        *given, row_compress=True, **keys
    ),
    "zsav": lambda *given, **keys: pyreadstat.write_sav(*given, compress=True, **keys),
    "dta": pyreadstat.write_dta,
    "dta of Stata 13": lambda *given, **keys: pyreadstat.write_dta(*given, version=13, **keys),
    "dta of Stata 12": lambda *given, **keys: pyreadstat.write_dta(*given, version=12, **keys),
}


def saved(folder, form, frame=FRAME, **keys):
    WRITERS[form](frame, str(path := folder / "table"), **keys)
    return path


@pytest.mark.parametrize("form", WRITERS)
def test_a_column_is_all_labels_or_all_codes(tmp_path, form):
    path = saved(tmp_path, form, variable_value_labels=LABELS)
    table = read_table(path, expect=["Text"])
    assert list(table) == ["Text", "label", "sure", "alike", "share"]
    assert (table.to_numpy().tolist(), list(table.index)) == (READ, [1, 2, 3])
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert read_table(path).to_numpy().tolist() == READ


def test_a_value_that_is_declared_missing_is_an_empty_cell(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b"], "age": [30.0, 99.0], "why": ["none", "so"]})
    keys = {"variable_value_labels": {"age": {99: "Refused"}}}
    missing = {"age": [{"lo": 98, "hi": 99}], "why": ["none"]}
    table = read_table(saved(tmp_path, "sav", frame, missing_ranges=missing, **keys))
    assert table.to_numpy().tolist() == [["a", "30", ""], ["b", "", "so"]]
    frame = frame.assign(age=pd.Series([30, "r"], dtype=object))
    table = read_table(saved(tmp_path, "dta", frame, missing_user_values={"age": ["r"]}))
    assert table["age"].tolist() == ["30", ""]


def test_statas_short_numbers_dates_and_long_texts_read_as_they_were_typed(tmp_path):
    frame = pd.DataFrame(
        {
            "share": pd.Series([0.7, 2**30, None], dtype="float32"),
            "day": pd.to_datetime(["2024-02-29", None, "2024-03-01"]),
            "text": ["語" * 3000, "", "b"],
        }
    )
    frame.to_stata(tmp_path / "table", version=118, write_index=False)
    assert read_table(tmp_path / "table").to_numpy().tolist() == [
        ["0.7", "2024-02-29 00:00:00", "語" * 3000],
        ["1073741824", "", ""],
        ["", "2024-03-01 00:00:00", "b"],
    ]


def test_an_old_stata_files_encoding_is_never_guessed(tmp_path):
    FRAME.to_stata(path := tmp_path / "table", version=114, write_index=False)
    with pytest.raises(StudyError, match=r"Stata 13 or older.*set `encoding`"):
        read_table(path)
    assert read_table(path, encoding="latin-1")["text"][1] == "café"


def test_a_missing_extra_says_what_to_install_and_stata_needs_none(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(StudyError, match=r"table: is an SPSS file.*the `spss` extra"):
        read_table(saved(tmp_path, "sav"))
    assert len(read_table(saved(tmp_path, "dta"))) == 3


@pytest.mark.parametrize("form", WRITERS)
def test_a_file_that_was_cut_short_is_refused(tmp_path, form):
    path = saved(tmp_path, form, variable_value_labels=LABELS)
    whole = path.read_bytes()
    for size in (20, len(whole) // 2, len(whole) - 30):
        path.write_bytes(whole[:size])
        with pytest.raises(StudyError, match="is a damaged"):
            read_table(path)


@pytest.mark.parametrize("form", ["zsav", "dta"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_CELL_CHARACTERS"])
def test_every_limit_holds(tmp_path, monkeypatch, form, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(StudyError, match="over the limit of 2 "):
        read_table(saved(tmp_path, form))


def test_an_spss_files_size_is_counted_uncompressed(tmp_path, monkeypatch):
    path = saved(tmp_path, "zsav", pd.DataFrame({"text": ["a" * 200] * 100}))
    monkeypatch.setattr(limits, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(StudyError, match="bytes, uncompressed"):
        read_table(path)
