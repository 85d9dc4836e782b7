"""The examples must need no download, no server and no file."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARIES = ("analysis", "explain", "hits", "protocols")
MODULES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for library in LIBRARIES
    for file in sorted((ROOT / library).rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_each_example_gives_what_it_shows(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.testmod(import_module(module), optionflags=flags, verbose=False)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_library_has_examples(library):
    assert any(module.partition(".")[0] == library for module in MODULES)
