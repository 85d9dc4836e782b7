import ast
import pickle
import re
from pathlib import Path

import pytest

from protocols import TYPES, Condition, Question
from protocols.displays import DISPLAYS

ROOT = Path(__file__).parents[2]
TEMPLATES = ROOT / "studyapp/templates"
NAMES = {"type": set(TYPES), "display": set(DISPLAYS)}
OWN_FILE = re.compile(r"protocols\.(question_types|displays)\.\w")


def strings_in(node):
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}


def name_tests(source):
    """Yield each line that compares a type's or display's name, looks it up, or imports one."""
    tree = ast.parse(source)
    constants = {
        target.id: strings_in(node.value)
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and OWN_FILE.match(node.module or ""):
            yield node.lineno
        is_get = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get"
        if is_get or isinstance(node, ast.Compare | ast.Subscript | ast.Match):
            words = {getattr(x, "attr", "") or getattr(x, "id", "") for x in ast.walk(node)}
            strings = strings_in(node).union(*(constants.get(word, ()) for word in words))
            if any(key in words and strings & names for key, names in NAMES.items()):
                yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        'q.type == "side"',
        'display not in ("heatmap", "bars")',
        'HIDDEN = ("side", "words")\nq.type in HIDDEN',
        'WORDS = {"top": "Top words"}\nWORDS[c.display]',
        'VALUES = {"number": "A number"}\nVALUES.get(q.type)',
        "from protocols.question_types.side import Side",
    ],
)
def test_each_way_of_testing_a_name_is_noticed(source):
    assert list(name_tests(source)) == [source.count("\n") + 1]


@pytest.mark.parametrize("package", ["protocols", "studyapp", "analysis"])
def test_no_code_tests_the_name_of_a_type_or_display(package):
    assert [
        f"{path.relative_to(ROOT)}:{line}"
        for path in (ROOT / package).rglob("*.py")
        if path.parent not in (ROOT / "protocols/question_types", ROOT / "protocols/displays")
        for line in name_tests(path.read_text("utf-8"))
    ] == []


def test_no_template_tests_one():
    compared = re.compile(r"\.(type|macro|display) (==|!=|in|not in) ")
    assert [
        p.name for p in TEMPLATES.rglob("*.html") if compared.search(p.read_text("utf-8"))
    ] == []


@pytest.mark.parametrize(("folder", "names"), [("question_types", TYPES), ("displays", DISPLAYS)])
def test_each_has_a_template_of_its_name(folder, names):
    assert {path.stem for path in (TEMPLATES / "participant_pages" / folder).iterdir()} == {*names}


def test_a_question_is_of_its_types_class_however_it_is_made():
    table = {"prompt": "How many?", " Type": "NUMBER ", "min": 1}
    made = [Question(**table), Question.model_validate(table)]
    made += [pickle.loads(pickle.dumps(made[0])), made[0].model_copy(deep=True)]
    assert [(type(q), q.type, q.min) for q in made] == [(TYPES["number"], "number", 1)] * 4
    assert Condition(explanation="loo", display=" Bars").drawing is DISPLAYS["bars"]
