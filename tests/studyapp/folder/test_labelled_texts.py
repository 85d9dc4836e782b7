import pytest

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.tables import read_table
from studyapp.folder.texts import read_texts

LABELS = {"0": "Not toxic", "1": "Toxic"}


def read(folder, data, **keys):
    (folder / "texts.csv").write_text(data)
    return read_texts(folder / "texts.csv", Dataset(**keys))


def test_a_label_matches_by_value_or_name_however_it_is_spelled(tmp_path):
    texts = read(tmp_path, "text,label\na,1.0\nb, 0\nc,not  TOXIC\nd,1.00E+00\n", labels=LABELS)
    assert texts.rows["label"].tolist() == ["Toxic", "Not toxic", "Not toxic", "Toxic"]


def test_the_default_columns_win_over_their_usual_names(tmp_path):
    texts = read(tmp_path, "review,text,Sentiment\na,b,POS\n")
    assert texts.rows.to_numpy().tolist() == [["b", "pos"]]


def test_a_row_without_text_is_left_out_and_counted(tmp_path):
    texts = read(tmp_path, "text,label\n,1\na,0\n#NAME?,1\n")
    assert (texts.rows["text"].tolist(), texts.lines_without_text) == (["a"], [2, 4])


def test_backslashes_go_only_where_every_quote_has_one(tmp_path):
    escaped = 'text,label\n"a \\""b\\""",1\n'
    assert read(tmp_path, escaped).rows["text"][2] == 'a "b"'
    assert read(tmp_path, escaped + '"""c""",0\n').rows["text"][2] == 'a \\"b\\"'


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("body,label\na,1\n", "no column `text`; its header has `body`, `label`"),
        ("text,class,target\na,1,0\n", "no column `label`"),
        ("text,label\n", "no texts"),
        ("text,label\na,1\nb,\n", "line 3 has no label"),
        ("text,label\na,1\nb,NaN\n", "line 3 has no label"),
        ("text,label\na,1\nb,1\nTotal,2\n", "line 4 is a total"),
        ("text,label\na,1\nb,2\nc,2\n", "line 3 has the label '2'"),
    ],
)
def test_a_fault_names_its_place(tmp_path, data, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path, data, labels=LABELS)


def test_kaggles_layout_is_read_as_downloaded(outside_data):
    rows = read_texts(outside_data / "imdb/labeledTrainData.rebuilt.tsv", Dataset()).rows
    assert len(rows) == 199
    assert rows["text"][3].startswith('"The Classic War of the Worlds" by')


def test_reviews_that_a_spreadsheet_split_are_rejoined_with_a_warning(outside_data, capsys):
    resaved, downloaded = (
        read_texts(outside_data / f"imdb/labeledTrainData.{name}.tsv", Dataset()).rows
        for name in ("spreadsheet_resaved", "rebuilt")
    )
    split = [6, 11, 15, 16, 22, 39, 68, 76, 78, 86]
    assert ", ".join(map(str, split)) in capsys.readouterr().err
    assert len(resaved) == 100
    assert resaved.drop(index=split).equals(downloaded.loc[resaved.index].drop(index=split))
    mended, whole = (rows["text"][split].str.replace(";", ",") for rows in (resaved, downloaded))
    assert mended.equals(whole)


def test_a_split_is_rejoined_and_a_note_beside_the_text_is_not(tmp_path):
    split = 'label,text,,\n1,"Like \\""Up\\", it cost 1,"000 dollars."""\n'
    assert read(tmp_path, split).rows["text"][2] == 'Like "Up", it cost 1,000 dollars.'
    with pytest.raises(StudyError, match="on line 2"):
        read(tmp_path, "label,text,,\n1,A fine film,check this one\n")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("mturk_2019_Batch_3537650_batch_results", 51),
        ("mturk_2019_rejections", 50),
        ("mturk_2019_spreadsheet_resaved", 30),
        ("prolific_export", 165),
    ],
)
def test_real_exports_have_their_published_counts(outside_data, name, rows):
    assert len(read_table(outside_data / "exports" / f"{name}.csv")) == rows
