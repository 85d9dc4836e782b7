import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studyapp.folder.tables import read_table

HEADER = ["text", "label"]
ROWS = [
    ['Warm, "wise"; a | b', "1"],
    ["NA", "0"],
    ["007", "1"],
    ["two\nlines, é", "0"],
    ["null", ""],
]


def delimited(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def read(folder, data, **options):
    path = folder / "table"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_table(path, **{"expect": HEADER, **options})


def workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


CLEAN = delimited([HEADER, *ROWS])
OBJECTS = [{"Text": text, "label": int(label) if label else None} for text, label in ROWS]
FORMS = {
    "clean": CLEAN,
    "tabs": delimited([HEADER, *ROWS], delimiter="\t"),
    "semicolons": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "pipes": delimited([HEADER, *ROWS], delimiter="|", quoting=csv.QUOTE_ALL),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Reviews, March\n\nExported by: me\n" + CLEAN,
    "header spelling": delimited([[" TEXT ", "Label"], *ROWS]),
    "empty rows and columns": delimited(["", a, "", b, ""] for a, b in [HEADER, ["", ""], *ROWS]),
    "short row": CLEAN.replace("null,", "null"),
    "repeated header": delimited([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "backslash quotes": CLEAN.replace('""', '\\"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": "\n\n".join(map(json.dumps, OBJECTS)),
    "json array": json.dumps(OBJECTS, indent=2),
    "parquet": pd.DataFrame(OBJECTS).to_parquet(),
    "xlsx": workbook([["Notes"]], [["Title"], [], HEADER, *([*o.values()] for o in OBJECTS)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells(tmp_path, form):
    table = read(tmp_path, FORMS[form])
    assert list(table.columns) == HEADER
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("form", ["clean", "tabs", "semicolons", "pipes", "empty rows and columns"])
def test_the_header_is_found_without_a_hint(tmp_path, form):
    assert read(tmp_path, "A title\n" + FORMS[form], expect=()).to_numpy().tolist() == ROWS


def test_the_index_holds_the_line_where_each_row_starts(tmp_path):
    index = read(tmp_path, "Title\n\n" + CLEAN).index
    assert (index.name, list(index)) == ("line", [4, 5, 6, 7, 9])


def test_another_encoding_is_read_when_named(tmp_path):
    assert read(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16").to_numpy().tolist() == ROWS


def test_an_unnamed_column_with_values_is_kept(tmp_path):
    assert list(read(tmp_path, ",text,label\n0,a,1\n")) == ["column 1", "text", "label"]


@pytest.mark.parametrize("texts", [['"Good" film', "b", "c"], ['"Opens', "b", 'closes"']])
def test_stray_quotes_in_an_unquoted_tsv_stay_text(tmp_path, texts):
    data = "text\tlabel\n" + "".join(f"{text}\t1\n" for text in texts)
    assert read(tmp_path, data)["text"].tolist() == texts


CELLS = st.text('ab ,;|\t"\\\n=é{', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, rows, separator):
    data = delimited([HEADER, *rows], delimiter=separator)
    table = read(tmp_path_factory.getbasetemp(), data)
    assert list(table.itertuples(index=False, name=None)) == rows
