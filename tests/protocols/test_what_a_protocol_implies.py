import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import protocols
from protocols import (
    BUILTIN,
    Protocol,
    Screen,
    builtin,
    builtin_text,
    check_study,
    five_questions,
    protocol_from,
    shown_facts,
)
from studyapp.folder.participant_settings import Wording
from tests.protocols.samples import everything


@pytest.mark.parametrize("protocol", [everything(), *map(builtin, BUILTIN)])
def test_storing_keeps_every_order_though_keys_are_sorted(protocol):
    restored = Protocol.from_stored(json.loads(json.dumps(protocol.stored(), sort_keys=True)))
    assert restored.model_dump_json() == protocol.model_dump_json()
    assert restored.stored() == protocol.stored()


def test_defaults_are_not_stored_even_if_written_out():
    stored = builtin("rationales").stored()
    assert set(stored) == {"instructions", "conditions", "phases", "questions"}
    assert stored["conditions"] == [["everyone", {}]]


@pytest.mark.parametrize(
    ("name", "texts", "trials", "bonus", "scores", "needed"),
    [
        ("uncertainty", 10, 10, 0, False, {"important", "uncertain"}),
        ("simulation", 20, 40, 0, False, {"important"}),
        ("decision", 20, 20, 90, True, set()),
        ("comparison", 10, 10, 0, False, {"important"}),
        ("rationales", 10, 10, 0, False, set()),
    ],
)
def test_what_each_built_in_protocol_needs(name, texts, trials, bonus, scores, needed):
    protocol = builtin(name)
    check_study(protocol, methods=["loo", "ss"], models=["m"], columns=[], texts={"sample": 40})
    counts = protocol.texts_per_sitting, protocol.paid_trials, protocol.largest_bonus
    assert counts == (texts, trials, bonus)
    assert (protocol.uses_scores, protocol.words_needed("ss")) == (scores, needed)


def test_pay_follows_the_longest_condition_and_needs_follow_each_method():
    protocol = everything()
    assert (protocol.texts_per_sitting, protocol.paid_trials, protocol.largest_bonus) == (4, 8, 20)
    assert protocol.columns == ("rationale", "source", "stars")
    assert protocol.words_needed("lime") == set()


def test_within_people_a_repeat_may_take_only_some_blocks():
    table = tomllib.loads(builtin_text("simulation")) | {"assign": "within"}
    table["phases"][0]["items"] = 9
    table["phases"][2]["conditions"] = ["ss"]
    assert protocol_from(table).paid_trials == 9 + 12 + 3 + 12


@pytest.mark.parametrize(
    ("condition", "show", "shown"),
    [
        ("alone", "text prediction explanation important gold", "text gold"),
        ("top", "explanation prediction", "text explanation prediction"),
        ("heatmap", "explanation", "text explanation"),
        ("bars", "explanation", "explanation"),
        ("words", "text explanation", "explanation"),
        ("words", "text prediction", "text prediction"),
        ("prose", "explanation uncertain", "explanation"),
    ],
)
def test_a_condition_decides_which_facts_are_shown(condition, show, shown):
    assert shown_facts(everything(), Screen(show=show.split()), condition) == tuple(shown.split())


def test_the_built_in_five_questions_have_the_study_files_default_wording():
    adjusted = five_questions(Wording().model_dump(), items=10, practice=True)
    assert adjusted.stored() == builtin("uncertainty").stored()


def test_the_study_file_adjusts_the_five_questions():
    wording = {"q1": "Which?", "q3_options": ("Ja", "Nein"), "q4_options": ["a", "b", "c"]}
    primary = {"question": "q1", "first": "ss", "second": "loo"}
    protocol = five_questions(wording, items=3, practice=False, primary=primary)
    assert [(phase.name, phase.items) for phase in protocol.phases] == [("main", 3)]
    assert protocol.questions["q1"].prompt == "Which?"
    assert protocol.questions["q3"].options == {"yes": "Ja", "no": "Nein"}
    assert protocol.questions["q4"].labels == ("a", "b", "c")
    assert protocol.analysis.primary.model_dump(include=set(primary)) == primary


def test_a_primary_comparison_need_not_repeat_what_can_be_only_one():
    primary = {"measure": "RAIR", "first": "top", "second": "bars"}
    analysis = {"reliance": {"initial": "first", "final": "final"}, "primary": primary}
    primary = everything(analysis=analysis).analysis.primary
    assert (primary.measure, primary.phase, primary.question) == ("rair", "main", "final")


def test_importing_loads_nothing_slow():
    code = "import sys, protocols; print({'django', 'numpy', 'pandas'} & set(sys.modules))"
    root = Path(protocols.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root) == "set()\n"
