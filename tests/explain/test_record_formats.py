import json

import jsonschema
import pytest

from explain import Record, read_records, write_records
from tests.explain.test_records import SCHEMA

RELEASED = (
    '{"format":1,"dataset":"d","model":"m","method":"loo","text_id":"t","text":"é b",'
    '"spans":[[0,1],[2,3]],"labels":["no","yes"],"gold_label":"yes","predicted_label":"no",'
    '"confidence":0.7,"scores":[1.0,-1e-7],"std_errors":null,"important":[0],"uncertain":[1],'
    '"confidence_after":0.9,"provenance":{"seed":1,"temperature":1.0}}\n'
)
FIELDS = json.loads(RELEASED)
NO_METHOD = {"method": None, "scores": None, "important": [], "uncertain": []}


def parts(*bounds):
    return [{"name": f"part {start}", "start": start, "end": end} for start, end in bounds]


def read(tmp_path, **changes):
    (tmp_path / "in.jsonl").write_text(json.dumps(FIELDS | changes))
    return read_records(tmp_path / "in.jsonl")[0]


@pytest.mark.parametrize("changes", [{}, {"format": 2}, {"target": 1, "columns": ["my own"]}])
def test_a_line_that_needs_nothing_new_is_written_as_it_was_released(tmp_path, changes):
    record = read(tmp_path, **changes)
    write_records(tmp_path / "out.jsonl", [record])
    assert (tmp_path / "out.jsonl").read_bytes() == RELEASED.encode()
    assert list(record.model_dump(mode="json").items()) == list(FIELDS.items())


@pytest.mark.parametrize(
    "changes",
    [
        {"columns": {"why": "Because.", "empty": ""}},
        {"parts": parts([0, 1], [2, 3])},
        {"target": "yes"},
        {"scores": None},
        {"confidence_after": None},
        NO_METHOD,
    ],
)
def test_each_addition_makes_a_line_format_2(tmp_path, changes):
    record, path = Record(**FIELDS | changes), tmp_path / "out.jsonl"
    write_records(path, [record])
    line = json.loads(path.read_bytes())
    jsonschema.validate(line, SCHEMA)
    assert line == FIELDS | changes | {"format": 2}
    assert read_records(path) == [record]


NO_CONFIDENCE = {"confidence": None, "confidence_after": None}


@pytest.mark.parametrize(
    "changes",
    [
        {"options": {"no": "Paris", "yes": "Rome"}},
        {"as_typed": True},
        NO_CONFIDENCE,
        NO_METHOD | NO_CONFIDENCE | {"predicted_label": None},
    ],
)
def test_options_line_breaks_and_missing_advice_make_a_line_format_3(tmp_path, changes):
    record, path = Record(**FIELDS | changes), tmp_path / "out.jsonl"
    write_records(path, [record])
    line = json.loads(path.read_bytes())
    jsonschema.validate(line, SCHEMA)
    assert line == FIELDS | changes | {"format": 3}
    assert read_records(path) == [record]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (NO_CONFIDENCE, 'only in a line with "format": 3'),
        ({"format": 3, "predicted_label": None}, "confidence: must be null"),
        ({"format": 3, "options": {"A": "x", "B": "y"}}, "its keys must be the labels"),
        ({"format": 4}, "format: Input should be 1, 2 or 3"),
        ({"format": 1, "scores": None}, 'only in a line with "format": 2'),
        ({"method": None}, "method: is null, but"),
        ({"scores": None, "std_errors": [0, 0]}, "std_errors: must be null"),
        ({"scores": None, "uncertain": [0]}, "word 0 is also important"),
        ({"target": "maybe"}, "target: 'maybe' is not one of"),
        ({"parts": parts([2, 3], [0, 1])}, "in order"),
        ({"parts": parts([0, 1], [1, 2])}, "the word at 2 lies in neither"),
    ],
)
def test_a_line_that_contradicts_itself_is_refused(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, **{"format": 2} | changes)
