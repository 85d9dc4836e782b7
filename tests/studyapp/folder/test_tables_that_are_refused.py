import gzip

import pytest

from studyapp.errors import StudyError
from studyapp.folder.tables import limits, read_table
from tests.studyapp.folder.test_tables_as_people_save_them import FORMS, HEADER, read, workbook

FAULTS = {
    "is empty": "\n,,\n",
    "on line 3. A separator inside a value": "text,label\na,1\nb, c,0\n",
    "line 3 has a quoted cell": 'text,label\na,1\n"cut sho',
    "line 2 has a quoted cell": 'text\tlabel\n"a"b"\t1\n"b"\t1\n"c"\t0\n',
    "2 columns named `text`": "text,Text,label\na,b,1\n",
    "line 2 is not utf-8 text. Save it as UTF-8, or set `encoding`": b"text,label\n\xe9,1\n",
    "is not utf-8 text": "text,label\n".encode("utf-16-le"),
    "line 2 is not valid JSON": '{"text": "a"}\n{"text": \n',
    "line 1 is not valid JSON": '# Reviews\n{"text": "a", "label": 1}\n',
    "line 2 is not an object": '{"text": "a"}\n[1]\n',
    "half of a \\u pair": '{"text": "\\ud83d"}',
    "nested too deeply": '{"text":' + "[" * 100_000,
    "damaged gzip": FORMS["gzip"][:-9],
    "damaged Parquet": FORMS["parquet"][:-9],
    "not a whole xlsx": FORMS["xlsx"][:-99],
    "several sheets": workbook([HEADER, ["a", 1]], [HEADER, ["b", 0]]),
    "Save it as xlsx or CSV": b"\xd0\xcf\x11\xe0",
    "limit of 1,000,000 characters": "text,label\n" + "a" * 1_100_000 + ",1\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_file(tmp_path, message):
    with pytest.raises(StudyError) as caught:
        read(tmp_path, FAULTS[message])
    assert str(caught.value).startswith(str(tmp_path / "table"))
    assert message in str(caught.value)


@pytest.mark.parametrize("form", ["clean", "gzip", "json lines", "parquet", "xlsx"])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_CELLS", "MAX_CELL_CHARACTERS"])
def test_every_limit_holds_in_every_format(tmp_path, monkeypatch, form, limit):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(StudyError, match="over the limit of 4 "):
        read(tmp_path, FORMS[form])


def test_size_is_counted_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(StudyError, match="bytes, uncompressed"):
        read(tmp_path, gzip.compress(b"text,label\n" + b" " * 1000))


def test_rows_are_limited_and_not_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    assert len(read(tmp_path, FORMS["clean"])) == 5


def test_a_missing_file_and_an_unknown_encoding_are_named(tmp_path):
    with pytest.raises(StudyError, match=r"absent\.csv: cannot be read"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(StudyError, match="no encoding named 'ansi-ish'"):
        read(tmp_path, "text,label\n", encoding="ansi-ish")
