import json

import pytest
from django.core.management import CommandError

from tests.studyapp.importing.importer import Importer, protocol_asking

SHARES = {"type": "probabilities", "key": "gold"}
GRID = {"type": "grid", "ends": ["No", "Yes"], "rows": {"easy": "Easy.", "dull": "Dull."}}
TABLE = {"id": ["1", "2", "3"], "x": ["70", "", ""], "y": ["30", "100", ""]}
CONSTANTS = {"condition": "a", "text_id": "t", "gold_label": "A", "labels": '["A", "B"]'}


def reading(parts, **more):
    return {
        "columns": {"participant": "id"},
        "constants": CONSTANTS,
        "answers": {"q": parts},
    } | more


def test_points_become_shares_and_a_blank_beside_others_is_none(tmp_path):
    rows = Importer(tmp_path)(TABLE, reading({"A": "x", "B": "y"}), protocol_asking(SHARES))
    assert list(map(json.loads, rows["answer"])) == [{"A": 0.7, "B": 0.3}, {"A": 0, "B": 1}]


def test_a_grids_rows_share_its_table_of_values(tmp_path):
    columns = reading({"easy": "x", "dull": "y"}, values={"q": {"70": "4", "30": "2", "100": "5"}})
    rows = Importer(tmp_path)(TABLE, columns, protocol_asking(GRID))
    assert rows[["participant", "question", "answer"]].to_numpy().tolist() == [
        ["1", "q.dull", "2"],
        ["1", "q.easy", "4"],
        ["2", "q.dull", "5"],
        ["2", "q.easy", ""],
    ]


@pytest.mark.parametrize(
    ("question", "parts", "cell", "message"),
    [
        (SHARES, {"A": "x", "B": "y"}, "most", "line 2: `q` for A is 'most'"),
        (SHARES, {"A": "x", "B": "y"}, "50", "line 2: .* adds up to 80"),
        (SHARES, {"C": "x", "B": "y"}, "70", "line 2: answer has a share for 'C'"),
        (SHARES, {"A": ["x"]}, "70", "answers q: takes a column's name, or a table"),
        (GRID, {"eazy": "x"}, "1", "unknown row `eazy`; .*easy"),
        ({"type": "label"}, {"A": "x"}, "A", "has one answer"),
        (None, {"A": "x"}, "1", "give `protocol`"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, question, parts, cell, message):
    table = TABLE | {"x": [cell, "", ""]}
    with pytest.raises(CommandError, match=message):
        Importer(tmp_path)(table, reading(parts), question and protocol_asking(question))


def test_factors_stand_for_the_condition_and_a_columns_name_keeps_its_case(tmp_path):
    protocol = protocol_asking({"type": "number"}, analysis={"by": ["column:Topic"]})
    del protocol["conditions"]
    protocol["factors"] = {name: {"levels": {"off": {}, "on": {}}} for name in ("Hint", "bell")}
    table = {"id": ["1", "2"], "h": ["0", "1"], "t": ["Art", "Law"], "s": ["TRUE", "FALSE"]}
    columns = {
        "columns": {"participant": "id", "factor:Hint": "h", "column:Topic": "t", "Revealed": "s"},
        "constants": {"text_id": "t", "factor:bell": "on"},
        "answers": {"q": "h"},
        "values": {"factor:Hint": {"0": "off", "1": "on"}},
    }
    rows = Importer(tmp_path)(table, columns, protocol)
    assert rows[["condition", "column:Topic", "revealed"]].to_numpy().tolist() == [
        ["off.on", "Art", "TRUE"],
        ["on.on", "Law", "FALSE"],
    ]
