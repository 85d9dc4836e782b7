import json
import re
import tomllib
from pathlib import Path

import pytest

from protocols import Protocol, ProtocolError, builtin, check_records, protocol_from

TABLE = tomllib.loads((Path(__file__).parents[1] / "studyapp" / "advice_protocol.toml").read_text())
FINAL = {"question": "final"}


def declaring(**keys):
    return protocol_from(TABLE | {"analysis": {"reliance": TABLE["analysis"]["reliance"], **keys}})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (FINAL | {"effect": "reasn"}, "unknown factor or split `reasn`; the nearest is"),
        (FINAL | {"effect": "forcing"}, 'add two, such as first = "wait", second = "none"'),
        (FINAL | {"first": "wait", "second": "none"}, 'not a condition; add effect = "forcing"'),
        (FINAL | {"effect": "reason", "first": "gvn", "second": "none"}, "unknown level `gvn`"),
        (FINAL | {"effect": "reason", "first": "given"}, "give `first` and `second`"),
        (FINAL | {"effect": ["reason", "gold"], "first": "given", "second": "none"}, "a colon"),
        (FINAL | {"effect": "reason", "margin": 5}, "write 5 points as 0.05"),
        (FINAL | {"effect": "reason", "measure": "brier"}, "`final` has no measure `brier`"),
        (FINAL | {"effect": "forcing", "measure": "revealed"}, "only at its level `demand`"),
        ({"effect": "reason"}, "add the `question`"),
        ({"effect": "advice_right", "measure": "over_reliance"}, "at only one value"),
        ({"question": "trust", "measure": "mean", "effect": "reason"}, "under none of its levels"),
        ({"question": "trust", "measure": "mean", "effect": "gold"}, "`survey` have no `gold`"),
        ({"question": "used", "measure": "share:yes", "effect": "forcing"}, "never tested"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused_with_its_fix(entry, message):
    with pytest.raises(ProtocolError, match=rf"\[analysis\] primary.*{re.escape(message)}"):
        declaring(primary=entry)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"by": "advise_right"}, "unknown split; the nearest is"),
        ({"by": "answer:trust"}, "by: an answer to `trust` is not one value"),
        ({"secondary": [FINAL, {"question": "fnal"}]}, "secondary, entry 2: unknown question"),
        ({"secondary": [FINAL | {"margin": 0}]}, "secondary, entry 1, margin"),
    ],
)
def test_a_fault_names_its_place(keys, message):
    with pytest.raises(ProtocolError, match=re.escape(message)):
        declaring(**keys)


def test_the_new_keys_are_stored_only_when_set_and_come_back_whole():
    assert set(builtin("simulation").stored()["analysis"]) <= {"primary", "gain", "secondary"}
    entry = FINAL | {"effect": "Column:topic", "first": "a:b", "second": "c"}
    protocol = declaring(secondary=[entry], columns="column:source")
    assert protocol.analysis.by == ("column:topic",)
    assert {"topic", "source"} <= set(protocol.columns) & set(protocol.exported_columns)
    assert Protocol.from_stored(json.loads(json.dumps(protocol.stored()))) == protocol
    assert declaring(secondary=[]).stored() != declaring().stored()


def test_only_a_study_that_is_to_run_needs_a_screen_for_its_split():
    screens = [{"show": ["text"], "ask": ["final"]}]
    protocol = protocol_from(
        {
            "phases": [{"name": "main", "items": 2, "screens": screens}],
            "questions": {"final": {"prompt": "Which?", "type": "label"}},
            "analysis": {"by": "revealed"},
        }
    )
    with pytest.raises(ProtocolError, match="no screen has a `reveal` button"):
        check_records(protocol, [])
