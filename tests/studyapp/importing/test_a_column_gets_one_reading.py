import json
import re
import tomllib
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.studyapp.importing.importer import SIGNED, Importer, protocol_asking

MANUAL = (Path(__file__).parents[3] / "docs" / "importing.md").read_text()
SURVEY_MAP, JSPSYCH_MAP = map(tomllib.loads, re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[:2])
CONSTANTS = {"participant": "{row}", "condition": "a", "text_id": "t{row}", "phase": "main"}
MAP = {"constants": CONSTANTS, "answers": {"q": "said"}}
TEXT, LABEL = {"type": "text"}, {"type": "label", "key": "gold"}
FRUIT = {"a": "Apples, red", "b": "Pears", "c": "Figs; dried, whole"}
SEVERAL = {"type": "choice", "options": FRUIT, "several": True}


@pytest.fixture
def imported(tmp_path):
    return Importer(tmp_path)


def answers(imported, question, cells, **keys):
    table = {"n": range(len(cells)), "said": cells}
    return imported(table, MAP | keys, protocol_asking(question))["answer"].tolist()


@pytest.mark.parametrize(
    ("question", "cells", "keys", "meant"),
    [
        (SIGNED, ["-2", "-1", "0", "1", "2"], {}, ["1", "2", "3", "4", "5"]),
        (SIGNED, ["1", "2", "5"], {}, ["1", "2", "5"]),
        (SIGNED, ["1", "2"], {"written_as": {"q": "wording"}}, ["4", "5"]),
        (SIGNED, ["1", "2"], {"written_as": {"Q": "value"}}, ["1", "2"]),
        (SIGNED | {"labels": ["−1", "0", "+1"]}, ["-1", "1"], {}, ["1", "3"]),
        (SEVERAL, ["Apples, red,Pears", "Figs; dried, whole"], {}, ['["a", "b"]', '["c"]']),
        (
            SEVERAL,
            ["1,2", "1,0", "2", "[0, 2]"],
            {"values": {"q": {"0": "c", "1": "a", "2": "b"}}},
            ['["a", "b"]', '["a", "c"]', '["b"]', '["b", "c"]'],
        ),
        ({"type": "number"}, ["0.7142857142857143"], {}, ["0.7142857142857143"]),
        ({"type": "number"}, ["1,234", "3,5"], {}, ["1.234", "3.5"]),
        (TEXT, ["NA", "#NAME?", "N/A", "null"], {}, ["N/A", "null"]),
        ({"type": "choice", "options": ["EU", "NA"]}, ["NA", "#N/A", "EU"], {}, ["NA", "EU"]),
    ],
)
def test_answers_are_read_as_they_were_meant(imported, question, cells, keys, meant):
    assert answers(imported, question, cells, **keys) == meant
    assert "Warning" not in imported.printed


@pytest.mark.parametrize(
    ("question", "cells", "keys", "message"),
    [
        (SIGNED, ["1", "2"], {}, r'line 2: .* under \[written_as\] in the map, give q = "wording"'),
        (SIGNED, ["0", "1", "4"], {}, r"line 4: .* is '4', .* line 2 it is '0'.*\[values.q\]"),
        (SIGNED, ["1", "5"], {"written_as": {"q": "wording"}}, "line 3: .* is '5'; give '-2'"),
        (SIGNED, ["0", "2-"], {}, "line 3: .* is '2-'; give '-2', '-1'"),
        (SIGNED, ["1"], {"written_as": {"qq": "value"}}, "the nearest is `q`"),
        (SIGNED, ["0", "1"], {"values": {"q": {"0": "1"}}}, r"line 3: \[values.q\] lacks '1'"),
        (SEVERAL | {"options": ["a", "b", "a, b"]}, ["a, b"], {}, "which may be"),
        ({"type": "number"}, ["1.200", "3,5"], {}, "line 2: .* without thousands separators"),
    ],
)
def test_a_column_with_no_reading_or_two_is_refused(imported, question, cells, keys, message):
    with pytest.raises(CommandError, match=message):
        answers(imported, question, cells, **keys)
    assert not imported.out.exists()


def test_a_value_that_the_map_lacks_is_named(imported):
    assert answers(imported, SEVERAL, ["1,b"], values={"q": {"1": "a"}}) == ['["a", "b"]']
    assert "line 2: [values.q] lacks 'b'" in imported.printed


def test_a_key_is_stored_in_the_terms_of_its_answers(imported):
    table, columns = {"said": ["-2", "2"], "right": ["0", "2"]}, {"columns": {"key": "right"}}
    found = imported(table, MAP | columns, protocol_asking(SIGNED | {"key": "column:right"}))
    assert found[["answer", "key"]].to_numpy().tolist() == [["1", "3"], ["5", "5"]]


def test_analyze_warns_of_two_readings_only_if_the_import_did_not_settle_them(imported):
    protocol, table = protocol_asking(SIGNED), {"n": [1, 2], "said": ["1", "2"]}
    imported(table, MAP | {"written_as": {"q": "value"}}, protocol)
    imported.run("analyze", imported.out)
    assert "Warning" not in imported.printed
    imported.out.unlink()
    imported(table, MAP, None)
    imported.run("analyze", imported.out)
    assert imported.printed.count("It is read as a value") == 1


def test_an_exact_name_wins_and_unused_columns_never_clash(imported):
    names = [*(f"Q1_{n}" for n in range(1, 13)), "Q11_1", "Q11_2", "Q11", "q1_2", "Note", "Note"]
    table = f"{','.join(names)}\n{','.join(f'from {name}' for name in names)}\n"
    columns = {"items_per_row": 12, "answers": {"q": "Q1_{n}"}}
    columns["constants"] = CONSTANTS | {"text_id": "{n}"}
    found = imported(table, columns, protocol_asking(TEXT)).set_index("text_id")["answer"]
    assert found.to_dict() == {str(n): f"from Q1_{n}" for n in range(1, 13)}
    with pytest.raises(CommandError, match="there is no column Q1_11"):
        imported(table.replace("Q1_11", "Other"), columns, protocol_asking(TEXT))
    with pytest.raises(CommandError, match="2 columns could be Note"):
        imported(table, columns | {"answers": {"q": "Note"}}, protocol_asking(TEXT))


def test_two_files_that_number_their_people_alike_are_not_merged(imported):
    first, second = ({"n": [1, 2], "said": said} for said in (["x", "y"], ["x", "z"]))
    protocol = protocol_asking(TEXT)
    imported(first, MAP, protocol)
    before = imported.out.read_bytes()
    with pytest.raises(CommandError, match=r"line 3: answer is 'z', .* 'y'.*--prefix.*--replace"):
        imported(second, MAP, protocol)
    with pytest.raises(CommandError, match="line 2: condition is 'b'"):
        imported(first, MAP | {"constants": CONSTANTS | {"condition": "b"}}, protocol)
    assert imported.out.read_bytes() == before
    found = imported(second, MAP, protocol, "--prefix", "b-").set_index("participant")["answer"]
    assert found.to_dict() == {"1": "x", "2": "y", "b-1": "x", "b-2": "z"}
    assert imported(second, MAP, protocol, "--replace")["answer"].tolist() == ["x", "z", "x", "z"]
    assert "Warning" not in imported.printed
    imported(second, MAP | {"constants": CONSTANTS | {"text_id": "other"}}, protocol)
    assert "has other answers under 2 of these ids" in imported.printed


def test_an_item_that_r_filled_with_na_was_never_met(imported):
    table = "t1,g1,q1,t2,g2,q2\nx,ham,ham,NA,NA,NA\nNA,NA,NA,y,spam,ham\n"
    columns = {"items_per_row": 2, "columns": {"text": "t{n}", "gold_label": "g{n}"}}
    columns |= {"answers": {"q": "q{n}"}, "constants": {"participant": "{row}", "condition": "a"}}
    assert imported(table, columns, protocol_asking(LABEL))["gold_label"].tolist() == [
        "ham",
        "spam",
    ]
    for cell, column in [("y", "text_id"), ("spam", "gold_label")]:
        with pytest.raises(CommandError, match=f"line 3: {column} is empty or NA"):
            imported(table.replace(cell, "NA"), columns, protocol_asking(LABEL))


def test_advice_that_is_no_label_is_named(imported):
    table = {"said": ["ham", "spam"], "gold": ["ham", "spam"], "advice": ["ham", "unsure"]}
    columns = MAP | {"columns": {"gold_label": "gold", "predicted_label": "advice"}}
    reliance = {"reliance": {"phase": "main", "final": "q"}}
    imported(table, columns, protocol_asking(LABEL, analysis=reliance))
    assert "line 3: predicted_label is 'unsure'" in imported.printed


def qualtrics(header, *rows, wording=()):
    """With the columns of the manual's map. A row is its id, status and `Finished`."""
    names = [name.format(n) for n in range(1, 21) for name in ("gold{}", "advice{}")]
    names += [f"Q{n}_{when}" for n in range(1, 21) for when in ("first", "final")]
    lines = [[header, "Group", "Age", "Comments", *names]]
    lines += [[row, *["Some wording"] * 83] for row in wording]
    lines += [[row, "a", "30", "", *["ham"] * 80] for row in rows]
    return "\n".join(map(",".join, lines))


NEWER = "ResponseId,Status,Finished"


@pytest.mark.parametrize(
    ("table", "renamed"),
    [
        (qualtrics(NEWER, "R_a,0,1", "R_b,0,0", "R_c,1,1"), {}),
        (qualtrics(NEWER, "R_a,IP Address,1", "R_b,Spam,0", "R_c,Survey Preview Spam,1"), {}),
        (
            qualtrics(
                NEWER, "R_a,IP Address,True", "R_b,IP Address,False", "R_c,Survey Preview,True"
            ),
            {},
        ),
        (
            qualtrics(
                "V1,V7,V10", "R_a,0,1", "R_b,0,0", "R_c,1,1", wording=["ResponseID,Status,Finished"]
            ),
            {"participant": "V1", "exclusion_reason": "V10"},
        ),
    ],
    ids=["codes", "flagged", "words", "older"],
)
def test_the_manuals_map_reads_each_of_qualtrics_exports(imported, table, renamed):
    columns = {k: v for k, v in SURVEY_MAP.items() if k != "protocol"}
    found = imported(table, columns | {"columns": columns["columns"] | renamed}, None)
    reasons = found.set_index("participant")["exclusion_reason"].to_dict()
    assert reasons == {"R_a": "", "R_b": "unfinished sitting"}
    assert "left out 1 preview" in imported.printed


def test_another_tools_status_of_1_is_no_preview(imported):
    table = {"ResponseId": [7, 8], "Status": [1, 2], "said": ["x", "y"]}
    assert len(imported(table, MAP, protocol_asking(TEXT))) == 2


@pytest.mark.parametrize(
    ("cells", "values", "message"),
    [
        (["Wahr", "Falsch"], SURVEY_MAP["values"], "lacks 'Wahr', which would exclude"),
        (["1", "0"], {}, r"line 3: exclusion_reason is '0'.*\[values.exclusion_reason\]"),
    ],
)
def test_a_code_is_no_reason_to_exclude(imported, cells, values, message):
    columns = MAP | {"columns": {"exclusion_reason": "Finished"}, "values": values}
    with pytest.raises(CommandError, match=message):
        imported({"Finished": cells, "said": ["x", "y"]}, columns, protocol_asking(TEXT))


def test_the_manuals_map_reads_jspsychs_table(imported):
    protocol = protocol_asking(LABEL)
    protocol["questions"] = {
        "label": {"prompt": "Which?", **LABEL},
        "trust": {"prompt": "Trust?", "type": "scale", "ends": ["No", "Yes"]},
    }
    protocol["phases"][0]["screens"][0]["ask"] = ["label"]
    protocol["phases"].append({"name": "survey", "screens": [{"ask": ["trust"]}]})
    button = "html-button-response"
    table = {
        "trial_type": ["instructions", button, button, button, "survey-likert"],
        "trial_index": range(5),
        "task": ["", "consent", "judge", "judge", ""],
        "item": ["", "", "t1", "t2", ""],
        "truth": ["", "", "good", "bad", ""],
        "response": ["null", "0", "1", "0", json.dumps({"Q0": 3, "Q1": 0})],
        "subject": "s1",
        "group": "a",
    }
    found = imported(table, JSPSYCH_MAP, protocol)
    assert list(found["text_id"] + " " + found["answer"]) == ["t1 bad", "t2 good", " 4"]
    assert "Warning" not in imported.printed

    trials, survey = JSPSYCH_MAP["parts"]
    for part, message in [
        (survey | {"answers": {"trust": "response.q0"}}, "has `q0`; the nearest is `Q0`"),
        (survey | {"where": {}}, r"line 3: response is '0'.*\[where\]"),
    ]:
        with pytest.raises(CommandError, match=message):
            imported(table, JSPSYCH_MAP | {"parts": [trials, part]}, protocol)
    imported(
        table, JSPSYCH_MAP | {"parts": [trials | {"where": {"task": "juge"}}, survey]}, protocol
    )
    assert "no row has task = juge" in imported.printed
    imported(table, JSPSYCH_MAP | {"parts": [survey], "values": {}}, protocol, "--replace")
    assert "jsPsych numbers a scale's buttons from 0" in imported.printed


def test_a_filter_changes_nobodys_row_number(imported):
    table = {"Agreed": ["FALSE", "TRUE"], "said": ["x", "y"]}
    found = imported(table, MAP | {"where": {"Agreed": True}}, protocol_asking(TEXT))
    assert found[["participant", "answer"]].to_numpy().tolist() == [["2", "y"]]


def test_an_unscored_phase_gets_the_same_reading(imported):
    protocol = protocol_asking(SIGNED)
    protocol["phases"].insert(0, protocol["phases"][0] | {"name": "practice", "scored": False})
    constants = {name: text for name, text in CONSTANTS.items() if name != "phase"}
    columns = MAP | {"constants": constants, "columns": {"phase": "when"}}
    found = imported({"when": ["practice", "main"], "said": ["0", "1"]}, columns, protocol)
    assert found["answer"].tolist() == ["3", "4"]
