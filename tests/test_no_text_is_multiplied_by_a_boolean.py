"""`"s" * (count > 1)` makes the reader work out what an `if` would have said."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("analysis", "explain", "hits", "protocols", "studyapp")


def declared_booleans(tree):
    """Yield the names of the fields, arguments and functions that are annotated as `bool`."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.AnnAssign(target=ast.Name(id=name), annotation=ast.Name(id="bool"))
                | ast.arg(arg=name, annotation=ast.Name(id="bool"))
                | ast.FunctionDef(name=name, returns=ast.Name(id="bool"))
            ):
                yield name


def is_boolean(node, booleans):
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name in booleans or name.startswith(("is_", "has_"))
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id="bool" | "any" | "all" | "isinstance")):
            return True
        case ast.Call(func=function):
            return is_boolean(function, booleans)
        case ast.BoolOp(values=values):
            return any(is_boolean(value, booleans) for value in values)
    return False


def is_sequence(node):
    match node:
        case (
            ast.Constant(value=str()) | ast.JoinedStr() | ast.List() | ast.ListComp() | ast.Tuple()
        ):
            return True
        case ast.Name(id=name):
            return name.isupper()  # a message kept as a constant
    return False


def offending_lines(tree, booleans=()):
    return [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        for sequence, factor in ((node.left, node.right), (node.right, node.left))
        if is_sequence(sequence) and is_boolean(factor, booleans)
    ]


@pytest.mark.parametrize(
    "source", ['"s" * (n > 1)', 'f" and {x}" * bool(x)', "[x] * (not y)", "(a < b and c) * HINT"]
)
def test_the_idiom_is_recognised(source):
    assert offending_lines(ast.parse(source)) == [1]


def test_a_name_that_is_declared_a_boolean_is_recognised():
    tree = ast.parse('class Site:\n    pays: bool\n    size: int\n"a" * site.size\n"a" * site.pays')
    assert offending_lines(tree, set(declared_booleans(tree))) == [5]


@pytest.mark.parametrize("source", ['"-" * width', "[0] * len(x)", "scores * (scores > 0)"])
def test_repetition_and_masking_are_allowed(source):
    assert offending_lines(ast.parse(source)) == []


def test_no_string_or_list_is_multiplied_by_a_boolean():
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
    trees = {file: ast.parse(file.read_text(encoding="utf-8")) for file in files}
    booleans = {name for tree in trees.values() for name in declared_booleans(tree)}
    assert booleans
    found = [
        f"{file.relative_to(ROOT)}:{line}"
        for file, tree in trees.items()
        for line in offending_lines(tree, booleans)
    ]
    assert not found, f"Use an `if` at {', '.join(found)}"
