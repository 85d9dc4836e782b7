import bz2
import io
import lzma
import pickle

import pandas as pd
import pyarrow
import pytest

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.texts import read_texts
from tests.studyapp.folder.test_tables_as_people_save_them import workbook

ROWS = [["warm cast", "1"], ["slow, dull", "0"], ["fine", "1"]]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
TABS = "".join(f"{text}\t{label}\n" for text, label in ROWS)


def read(folder, data, **keys):
    path = folder / "table"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_texts(path, Dataset(**keys)).rows.to_numpy().tolist()


def arrow(writer):
    table, out = pyarrow.Table.from_pandas(FRAME), io.BytesIO()
    with writer(out, table.schema) as file:
        file.write_table(table)
    return out.getvalue()


FORMS = {
    **{each: FRAME.to_json(orient=each) for each in ("columns", "index", "split", "table")},
    "indented": FRAME.to_json(orient="table", indent=2),
    "feather": arrow(pyarrow.ipc.new_file),
    "arrow stream": arrow(pyarrow.ipc.new_stream),
    "bzip2": bz2.compress(FRAME.to_csv().encode()),
    "xz": lzma.compress(FRAME.to_csv().encode()),
    "errors of any Excel": FRAME.to_csv(index=False) + "#WERT!,1\n#¿NOMBRE?,0\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_texts(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == ROWS


def test_a_workbooks_carriage_return_and_a_hashtag_stay_what_they_are(tmp_path):
    book = workbook([["text", "label"], ["a_x000D_\nb", 1], ["#WINNING!", 0]])
    assert read(tmp_path, book) == [["a\r\nb", "1"], ["#WINNING!", "0"]]


@pytest.mark.parametrize("keys", [{}, {"text_column": "warm cast", "label_column": "1"}])
def test_a_first_row_of_data_is_never_lost_as_a_header(tmp_path, keys):
    with pytest.raises(StudyError, match=r"has no header.*header = false.*--no-header"):
        read(tmp_path, TABS, **keys)


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        (TABS, {}),
        (TABS.replace("\t", ";") + "  \n", {}),
        (FRAME[["label", "text"]].to_csv(header=False, index=False), {}),
        (FRAME.to_csv(header=False), {"text_column": 2, "label_column": 3}),
        (workbook(ROWS), {}),
    ],
)
def test_without_a_header_columns_go_by_number(tmp_path, data, keys):
    assert read(tmp_path, data, header=False, **keys) == ROWS


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    "data",
    ["warm\nslow, dull, long\nfine; I think\n", "text\nwarm, fine\nslow\n", '"So" good\nb\n'],
)
def test_one_text_a_line_lacks_labels(tmp_path, data, header):
    with pytest.raises(StudyError, match="one text a line, and no labels"):
        read(tmp_path, data, header=header)


def test_a_text_split_under_a_padded_header_is_rejoined_but_a_label_is_not(tmp_path, capsys):
    data = "v1,v2,,,\nham,ok,,,\nspam,win a prize, call now,,\n"
    found = read(tmp_path, data, text_column="v2", label_column="v1")
    assert found == [["ok", "ham"], ["win a prize, call now", "spam"]]
    assert "rejoined" in capsys.readouterr().err
    with pytest.raises(StudyError, match="cells lie beyond"):
        read(tmp_path, "text,label,,\nok,0,,\nwin, call,1,\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FORMS["bzip2"][:-9], "damaged bzip2"),
        (FORMS["feather"][:-9], "damaged Arrow"),
        (pickle.dumps(ROWS), "Python pickle"),
        (b"\x28\xb5\x2f\xfd", "Zstandard"),
    ],
)
def test_a_binary_file_is_refused_with_its_real_cause(tmp_path, data, cause):
    with pytest.raises(StudyError, match=cause):
        read(tmp_path, data)


def test_a_pair_needs_both_its_parts(tmp_path):
    data = "a,b,label\nx,y,1\nz,,0\n"
    assert read(tmp_path, data, text_column=["a", "b"]) == [[("x", "y"), "1"]]


@pytest.mark.parametrize("separator", "\t;|")
def test_a_comma_in_every_text_is_not_taken_for_the_separator(tmp_path, separator):
    data = f"warm, fine{separator}1\n \nslow, dull{separator}0\n"
    assert read(tmp_path, data, header=False) == [["warm, fine", "1"], ["slow, dull", "0"]]


@pytest.mark.parametrize(
    ("name", "keys"), [("text", {}), ("Email text", {"text_column": "email text"})]
)
def test_a_label_column_may_be_named_after_one_of_its_labels(tmp_path, name, keys):
    data = f"{name},spam\nwin a prize now,spam\nsee you at noon,ham\n"
    found = read(tmp_path, data, label_column="spam", **keys)
    assert found == [["win a prize now", "spam"], ["see you at noon", "ham"]]
    with pytest.raises(StudyError, match=r"has no column.*Name the right one"):
        read(tmp_path, data)


def test_a_sentence_beside_a_label_is_still_no_header(tmp_path):
    with pytest.raises(StudyError, match="has no header"):
        read(tmp_path, "spam\twin a prize now\nham\tsee you at noon\nspam\tcall us\n")
