import re
import tomllib
from itertools import takewhile

import pandas as pd
import pytest

import analysis
from protocols import TYPES, Phase, Screen, protocol_from
from protocols.parts import Level
from studyapp.cli import COMMANDS
from studyapp.importing.column_map import load_map
from studyapp.results.rows import ANNOTATION_COLUMNS, ANSWER_COLUMNS, COUNT_COLUMNS, SCREEN_COLUMNS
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


def test_the_formats_page_names_every_column():
    text = read(ROOT / "docs/formats.md")
    between = {f"seconds_q{number}" for number in (2, 3, 4)}
    assert {
        name
        for name in ANNOTATION_COLUMNS + ANSWER_COLUMNS + SCREEN_COLUMNS + COUNT_COLUMNS
        if f"`{name}`" not in text
    } == between


def test_the_manuals_protocols_load_and_it_names_every_key_of_the_language():
    text = read(ROOT / "docs/experiments.md")
    for protocol in re.findall(r"```toml\n(.*?)```", text, re.S):
        assert protocol_from(tomllib.loads(protocol)).paid_trials
    keys = {key for part in (Level, Phase, Screen, *TYPES.values()) for key in part.model_fields}
    assert [key for key in keys if not re.search(rf"`{key}[` ]|\b{key} =", text)] == []


def test_the_map_of_an_older_study_loads(tmp_path):
    maps = re.findall(r"```toml\n(.*?)```", read(ROOT / "docs/importing.md"), re.S)
    (tmp_path / "map.toml").write_text(maps[-1])
    assert load_map(tmp_path / "map.toml").values == {"q3": {"higher": "yes", "lower": "no"}}


def test_a_page_points_to_the_glossary_by_the_paragraph_in_which_it_first_needs_it():
    unexplained = []
    for path in set(PAGES) - {ROOT / "docs/glossary.md"}:
        prose = re.sub(r"```.*?```|`.*?`|\*\*\w+\*\*", "", read(path), flags=re.S)
        before = " ".join(takewhile(lambda part: "glossary.md" not in part, prose.split("\n\n")))
        if word := re.search(r"\b(sitting|item|trial|attempt|lease|annotation)s?\b", before, re.I):
            unexplained.append((path.name, word[0]))
    assert unexplained == []


def test_the_worked_example_of_a_baseline_is_what_the_analysis_gives():
    rows = []
    for number in range(50):
        text, person = divmod(number, 5)
        labels = ["negative", "positive"][:: 1 if text < 5 else -1]
        keys = ["yes", "no"][:: 1 if text < 9 else -1]
        rows.append(
            {"participant": person, "dataset": "d", "model": "m", "method": "ss", "text_id": text}
            | {"predicted_label": labels[0], "confidence": 0.7}
            | {"confidence_after": 0.8 if text < 9 else 0.6}
            | {"q1": labels[number >= 35], "q2": 3, "q3": keys[number >= 40], "q4": 1, "q5": "both"}
        )
    answers = pd.DataFrame(rows)
    lines = read(ROOT / "docs/statistics.md").replace("\u2212", "-").splitlines()
    stated = [
        [int(figure) for figure in re.findall(r" ([+-]?\d+)", line)]
        for line in lines
        if re.match(r"\| Q\d(:| -)", line)
    ]
    found = [
        [a.correct, a.n, 100 * a.accuracy, 100 * a.baseline, 100 * (a.accuracy - a.baseline)]
        for a in analysis.accuracy(answers).itertuples()
    ]
    found.append(100 * analysis.contrasts(answers)["difference"])
    assert stated == [[round(figure) for figure in row] for row in found]
