import pytest

from studyapp.errors import StudyError
from studyapp.folder.study import load_study

CLEAN = """[datasets.Reviews]
test = "test.csv"
labels = { 0 = "Bad", 1 = "Good" }
[models.bert]
checkpoints = { Reviews = "Org/Name" }
[explain]
methods = ["loo", "ss"]
max_tokens = 64
[design]
methods = "crossed"
[analysis]
primary = { question = "q1", first = "ss", second = "loo" }
"""


def load(folder, text):
    (folder / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study(folder).file


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("[explain]", "[Explain]").replace("max_tokens", "Max-Tokens"),
        CLEAN.replace('["loo", "ss"]', '["LOO", " ss"]').replace("crossed", "Crossed"),
        CLEAN.replace('"q1"', '"Q1"').replace("64", '"64"'),
        CLEAN.replace("{ Reviews", "{ reviews"),
        CLEAN.replace('{ 0 = "Bad", 1 = "Good" }', '["Bad", "Good"]'),
    ],
)
def test_a_file_as_people_type_it_equals_the_clean_one(tmp_path, typed):
    assert load(tmp_path, typed) == load(tmp_path, CLEAN)


def test_names_and_free_text_keep_their_case(tmp_path):
    file = load(tmp_path, CLEAN)
    assert file.models["bert"].checkpoints == {"Reviews": "Org/Name"}
    assert file.datasets["Reviews"].labels == {"0": "Bad", "1": "Good"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[explain]\nexmples = 3", "[explain]: unknown key `exmples`; the nearest is `examples`"),
        ("[desing]", "unknown key `desing`; the nearest is `design`"),
        ("[explain]\nraters = 3", "it belongs under [design]"),
        ("[datasets.a]\ntset = 'x'", "[datasets.a]: unknown key `tset`; the nearest is `test`"),
        ("[datasets]\ntest = 'x'", "write [datasets.NAME] above `test`"),
        ("[explain]\nexamples = 0", "[explain] examples: should be greater than or equal to 1"),
        ("[explain]\nexamples = true", "`examples` takes a number"),
        ("[explain]\nexamples = 1\nExamples = 2", "`examples` is given twice"),
        ("[explain]\nmethods = ['shap']", "'counterfactual' or 'similar' (found 'shap')"),
        ("[explain]\nmethods = ['ss', 'SS']", "listed twice"),
        ("[explain]\nmethods = 'ss'", "should be a list"),
        ("[explain]\nword_pattern = '('", "not a regular expression"),
        ("[models.m]\ntemperature = nan", "[models.m] temperature: should be a finite number"),
        ("[datasets.abc]\n[models.m]\ncheckpoints = {abd = 'x'}", "the nearest is `abc`"),
        ("[datasets.a]\nlabels = {0 = 'x', 1 = 'X'}", "each with a name of its own"),
        ('[datasets.a]\ntest = "data\\test.csv"', "write the path with /"),
        ('[datasets.a]\ntest = "C:\\Users"', "Write a path with /"),
        ("[study]\n\ntitle = “Hi”", "line 3, column 9): `title = “Hi”`. Use straight quotes"),
        ("[recruit]\nopen = True", "in lower case"),
        ("[pay]\n[pay]", "each [table] once"),
        ("[pay]\nper_item = 'lots'", "[pay] per_item:"),
        ("[study]\ntitle = 'é'".encode("cp1252"), "Save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 1_000_001, "limit of 1 MB", id="large"),
    ],
)
def test_a_fault_is_named_with_its_place_and_fix(tmp_path, text, message):
    with pytest.raises(StudyError) as caught:
        load(tmp_path, text)
    assert str(caught.value).startswith(str(tmp_path / "study.toml"))
    assert message in str(caught.value)


def test_a_missing_file_says_how_to_start(tmp_path):
    with pytest.raises(StudyError, match="secondguess init"):
        load_study(tmp_path)
