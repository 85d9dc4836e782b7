import re

from studyapp.folder.study import load_study
from studyapp.folder.tables import limits
from studyapp.folder.text_columns import USUAL_NAMES
from tests.studyapp.folder.key_tables import PAGE, page


def test_the_key_tables_are_current():
    fix = "run: python -m tests.studyapp.folder.key_tables"
    assert PAGE.read_text(encoding="utf-8") == page(), fix


def test_the_example_study_file_loads(tmp_path):
    example = re.search(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]
    (tmp_path / "study.toml").write_text(example)
    file = load_study(tmp_path).file
    assert file.datasets["reviews"].labels == {"0": "negative", "1": "positive"}
    assert (file.pay.per_item, file.pay.budget) == (30, 40_000)


def test_the_manual_states_every_limit_and_usual_column_name():
    text = "".join(PAGE.with_name(n).read_text("utf-8") for n in ("your-data.md", "limits.md"))
    stated = [f"| {value:,} " for name, value in vars(limits).items() if name.startswith("MAX_")]
    stated += [f"`{name}`" for names in USUAL_NAMES.values() for name in names]
    assert [each for each in stated if each not in text] == []
