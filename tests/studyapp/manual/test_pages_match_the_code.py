import re

import pytest

from studyapp.cli import COMMANDS
from studyapp.importing.column_map import load_map
from studyapp.results.rows import ANNOTATION_COLUMNS, ANSWER_COLUMNS, COUNT_COLUMNS
from tests.studyapp.manual.command_list import PAGE, page

ROOT = PAGE.parents[1]
PAGES = [ROOT / "README.md", *sorted(PAGE.parent.glob("*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_list_of_commands_is_current():
    assert read(PAGE) == page(), "run: python -m tests.studyapp.manual.command_list"
    modules = (ROOT / "studyapp/management/commands").glob("[a-z]*.py")
    assert {module.stem for module in modules} == set(COMMANDS)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(path)):
        target = path.parent / name if name else path
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_to_every_page():
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in read(PAGES[0])] == []


def test_the_formats_page_names_every_column_and_its_map_loads(tmp_path):
    text = read(ROOT / "docs/formats.md")
    between = {f"seconds_q{number}" for number in (2, 3, 4)}
    assert {
        name
        for name in ANNOTATION_COLUMNS + ANSWER_COLUMNS + COUNT_COLUMNS
        if f"`{name}`" not in text
    } == between
    (tmp_path / "map.toml").write_text(re.search(r"```toml\n(.*?)```", text, re.S)[1])
    assert load_map(tmp_path / "map.toml").values == {"q3": {"higher": "yes", "lower": "no"}}
