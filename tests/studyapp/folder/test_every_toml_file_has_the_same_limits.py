import tomllib

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols import Protocol, builtin, load_protocol
from protocols.toml_files import TomlError, read_toml
from studyapp.design.consent import written_consent
from studyapp.folder.study import load_study
from studyapp.folder.trained import read_training
from studyapp.importing.column_map import load_map

LOADERS = {
    "protocol.toml": load_protocol,
    "study.toml": lambda path: load_study(path.parent),
    "map.toml": load_map,
}
FAULTS = {
    "line 2: brackets are nested too deeply": "\na = " + "[" * 5000 + "]" * 5000,
    "line 1: brackets are nested too deeply": "a = " + "{a=" * 5000,
    "line 3: a number has over 100 digits": 'a = """\n"""\npoints = ' + "9" * 5000,
    "line 1: a number has over 100 digits": "a = [1, 0x" + "f" * 5000 + "] # large",
    "line 1: a key has over 10 parts": "a." * 60_000 + "a = 1",
    "line 2: a key has over 10 parts": "# it's\n[" + "\"a\" . 'b'." * 12_000 + "a]",
    "`instructions` has `[` over 1,000 times": f'instructions = "{"[" * 100_000}"',
    "`phases.intro` has `[` over 1,000 times": '[[phases]]\nintro = "' + r"\u005b" * 1001 + '"',
    "`a` is over the limit of 100,000 characters": f"a = '{'x' * 100_001}'",
    "Give each key and each [table] once": f"[{'a' * 50_000}]\n" * 2,
    "Use straight quotes": "a = “b”",
}


@pytest.mark.parametrize("name", LOADERS)
@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_gets_one_short_refusal(tmp_path, name, message):
    (path := tmp_path / name).write_text(FAULTS[message], encoding="utf-8")
    with pytest.raises(ValueError) as refusal:
        LOADERS[name](path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)
    assert len(str(refusal.value)) < len(str(path)) + 500


def test_a_training_record_and_the_consent_form_have_limits_too(tmp_path):
    (tmp_path / "training.toml").write_text("a = " + "[" * 5000)
    with pytest.raises(ValueError, match="is damaged"):
        read_training(tmp_path)
    (tmp_path / "study.toml").touch()
    (tmp_path / "consent.md").write_text("[" * 100_000)
    with pytest.raises(ValueError, match=r"consent\.md: has `\[` over 1,000 times"):
        written_consent(load_study(tmp_path))


def test_a_frozen_protocol_is_not_held_to_the_limits_of_a_file():
    stored = builtin("decision").stored() | {"instructions": "[" * 2000}
    assert Protocol.from_stored(stored).instructions == "[" * 2000


PIECES = st.sampled_from(['"', '"""', "'", "'''", "\\", "#", "\n", "[" * 11, "." * 11, "9" * 101])
TEXTS = st.lists(PIECES, max_size=6).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dictionaries(TEXTS, TEXTS, max_size=3), TEXTS, st.booleans())
def test_strings_and_comments_count_for_nothing_and_hide_nothing(
    tmp_path_factory, table, literal, multiline
):
    text = tomli_w.dumps(table, multiline_strings=multiline) + f"# {literal!r}\n"
    if "'''" not in literal:
        text += f"literal = '''{literal}'''\n"
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(text, newline="\r\n")
    assert read_toml(path) == tomllib.loads(text)
    path.write_text(text + "a." * 10 + "a = 1")
    with pytest.raises(TomlError, match=f"line {text.count(chr(10)) + 1}: a key has over"):
        read_toml(path)
